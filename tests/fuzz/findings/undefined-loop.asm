// Only the executor stays in this loop, whose exit is undefined, and verify must count that against its search.
// verdict: UNFINISHED; [0-9]{1,2} runs
ps_5_0
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 2
mov r0.xyzw, v0.xyzw
if_nz v0.x
  loop
    sincos r0.xyzw, null, r0.xyzw
    breakc_nz r1.x
  endloop
endif
mov o0.xyzw, r0.xyzw
ret
