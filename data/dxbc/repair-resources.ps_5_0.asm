// Declares t0 twice and uses it as a third kind, leaves t1 and cb0 undeclared, and gives a cube an offset.
ps_5_0
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_buffer (float,float,float,float) t0
dcl_resource_texturecube (float,float,float,float) t2
dcl_output o0.xyzw
ld_indexable(texture1d)(float,float,float,float) o0.x, l(0, 1, 0, 0), t0.xxxx
ld_indexable(texture2d)(float,float,float,float) o0.y, l(1, 1, 0, 0), t1.xxxx
sample_l_aoffimmi(1,0,0) o0.z, l(-1.0, 0.0, 0.0, 0.0), t2.xxxx, s0, l(0.0)
mov o0.w, cb0[1].w
ret
