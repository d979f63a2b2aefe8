// Has code after its final ret.
ps_5_0
dcl_constantbuffer cb0[2], immediateIndexed
dcl_output o0.xyzw
mov o0.xyzw, cb0[0].xyzw
ret
mov o0.xyzw, cb0[1].xyzw
discard_nz l(1)
ret
