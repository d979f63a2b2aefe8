// Names t6 through a range that ends at t5.
ps_5_1
dcl_sampler S0[0:0], mode_default, space=0
dcl_resource_texture2d (float,float,float,float) T0[4:5], space=0
dcl_output o0.xyzw
gather4 o0.xyzw, l(0.5, 0.5, 0, 0), T0[6].wzxy, S0[0].x
ret
