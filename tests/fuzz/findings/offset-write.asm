// A store and an atomic have no use for a texel offset.
cs_5_0
dcl_uav_typed_texture2d (uint,uint,uint,uint) u0
dcl_thread_group 1, 1, 1
store_uav_typed_aoffimmi(1,0,0) u0.xyzw, l(0, 0, 0, 0), l(7, 7, 7, 7)
atomic_iadd_aoffimmi(0,1,0) u0, l(1, 0, 0, 0), l(1)
ret
