// Instructions that Microsoft's compiler seldom or never writes, and cases that fall through to the next.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[2], immediateIndexed
dcl_uav_structured u0, 32
dcl_input vThreadIDInGroupFlattened
dcl_temps 4
dcl_thread_group 8, 1, 1
umad r0.xy, vThreadIDInGroupFlattened.xxxx, l(0x3779b1a5, 0x6a09e667, 0, 0), cb0[0].xyxx
uaddc r1.x, r1.y, r0.x, r0.y
usubb r1.z, r1.w, r0.x, r0.y
nop
umul r2.x, r2.y, r0.x, r0.y
umul r2.z, null, r0.y, cb0[1].x
mov r2.w, l(1)
switch vThreadIDInGroupFlattened.x
  case l(0)
  iadd r2.w, r2.w, r1.x
  case l(1)
  case l(2)
  umad r2.w, r2.w, l(3), r1.y
  breakc_nz r1.w
  default
  xor r2.w, r2.w, r2.x
  case l(5)
  iadd r2.w, r2.w, l(7)
  break
  case l(6)
  mov r2.w, r2.y
  break
endswitch
store_structured u0.xyzw, vThreadIDInGroupFlattened.x, l(0), r1.xyzw
store_structured u0.xyzw, vThreadIDInGroupFlattened.x, l(16), r2.xyzw
ret
