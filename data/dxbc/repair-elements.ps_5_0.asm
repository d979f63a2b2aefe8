// Its signature has a second position, and an element that overlaps another.
//
// Input signature:
// SV_Position 0 xyzw 0 POS float xy
// SV_Position 1 xyzw 1 POS float zw
// COLOR 0 zw 1 NONE uint zw
//
ps_5_0
dcl_input_ps_siv linear noperspective v0.xy, position
dcl_input_ps linear v1.zw
dcl_output o0.xyzw
mov o0.xy, v0.xyxx
mov o0.zw, v1.zzzw
ret
