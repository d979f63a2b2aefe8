// Reads cb0 past its declared size, at a fixed and at a computed index.
ps_5_0
dcl_constantbuffer cb0[1], dynamicIndexed
dcl_output o0.xyzw
dcl_temps 1
ftou r0.x, cb0[0].x
mov o0.zw, cb0[r0.x + 2].xyzw
mov o0.xy, cb0[2].xyzw
ret
