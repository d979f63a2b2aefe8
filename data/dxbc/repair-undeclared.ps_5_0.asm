// Uses registers that only its signatures have, and indexes them without a range.
//
// Input signature:
// TEXCOORD 0 xyzw 0 NONE float xyzw
// TEXCOORD 1 xyzw 1 NONE float xyzw
// TEXCOORD 2 xyzw 2 NONE float xyzw
//
// Output signature:
// SV_Target 0 xyzw 0 TARGET float xyzw
//
ps_5_0
dcl_input_ps linear v0.xyzw
dcl_input_ps linear v1.xyzw
dcl_temps 1
ftou r0.x, v0.x
mov o0.xy, v[r0.x + 0].xyzw
mov o0.zw, v2.xyzw
ret
