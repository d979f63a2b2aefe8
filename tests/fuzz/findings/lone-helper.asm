// Only discarded pixels reach the endless loop, and nothing waits for them once their neighbours have returned.
ps_5_0
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 1
mov o0.xyzw, v0.xyzw
lt r0.x, v0.x, l(0.5)
discard_nz r0.x
retc_z r0.x
loop
endloop
ret
