// One sampler filters a colour map and reads a shadow map's depths, so in WGSL it has a twin that does not filter.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_sampler s0, mode_default
dcl_sampler s1, mode_comparison
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_texture2d (float,float,float,float) t1
dcl_input_ps linear v0.xyz
dcl_output o0.xyzw
dcl_temps 2
sample_c_lz r0.x, v0.xyxx, t1.xxxx, s1, v0.z
sample r0.y, v0.xyxx, t1.xxxx, s0
sample r1.xyzw, v0.xyxx, t0.xyzw, s0
mad o0.xyzw, r1.xyzw, r0.xxxx, r0.yyyy
ret
