// Clip and cull distances can be evaluated, although SPIR-V keeps them in arrays.
ps_5_0
dcl_input_ps_siv linear v0.xy, clip_distance
dcl_input_ps_siv linear v1.x, clip_distance
dcl_input_ps_siv linear v2.xyz, cull_distance
dcl_output o0.xyzw
dcl_output o1.xyzw
eval_snapped o0.xy, v0.xyxx, l(-4, 7, 0, 0)
eval_sample_index o0.z, v1.x, l(0)
eval_centroid o0.w, v1.x
eval_sample_index o1.xyzw, v2.zyxx, l(1)
ret
