// A write to x and w must not make a construct forget its write to y.
vs_5_0
dcl_input v0.xyzw
dcl_output_siv o0.xyzw, position
dcl_temps 1
mov r0, v0
if_nz v0.x
  add r0.y, v0.y, l(1.0)
  add r0.xw, v0.zzzz, l(2.0)
endif
mov o0, r0
ret
