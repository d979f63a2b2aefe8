// Reads a temp that nothing writes, and indexable temps out of range and where they were not written.
ps_5_0
dcl_constantbuffer cb0[2], immediateIndexed
dcl_output o0.xyzw
dcl_temps 2
dcl_indexableTemp x0[3], 1
dcl_indexableTemp x1[100], 1
add o0.x, r1.x, cb0[0].x
ftou r0.xyz, cb0[0].xyzw
mov x0[r0.x + 0].x, l(5.0)
mov x1[r0.x + 0].x, l(5.0)
add o0.y, x0[r0.y + 0].x, cb0[0].y
add o0.z, x0[r0.z + 0].x, cb0[0].z
add o0.w, x1[r0.z + 99].x, cb0[0].w
ret
