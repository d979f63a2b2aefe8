// Ends without a ret.
ps_5_0
dcl_constantbuffer cb0[2], immediateIndexed
dcl_output o0.xyzw
mov o0.xyzw, cb0[0].xyzw
if_nz cb0[0].x
  mov o0.xy, cb0[1].xyzw
endif
