// Uses registers beyond dcl_temps, one of them across a branch.
ps_5_0
dcl_constantbuffer cb0[2], immediateIndexed
dcl_output o0.xyzw
dcl_temps 1
mov r3.xyzw, cb0[0].xyzw
if_nz r3.x
  add r9.xyzw, r3.xyzw, cb0[1].xyzw
else
  mov r9.xyzw, r3.xyzw
endif
mov o0.xyzw, r9.xyzw
ret
