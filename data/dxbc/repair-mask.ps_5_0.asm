// Has sources with a mask in place of a swizzle.
ps_5_0
dcl_constantbuffer cb0[2], immediateIndexed
dcl_output o0.xyzw
dcl_temps 2
mov r0.xyzw, cb0[1].xyzw
mov r1.xyzw, r0.yw {mask}
add o0.xyzw, cb0[0].z {mask}, r1.xyzw
ret
