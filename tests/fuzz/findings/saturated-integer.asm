// _sat does nothing to an integer.
vs_5_0
dcl_input v0.xyzw
dcl_output o0.xyzw
or_sat o0.xy, v0.xyxx, l(0x40000000, 0x40000000, 0, 0)
ine_sat o0.zw, v0.xxxx, v0.yyyy
ret
