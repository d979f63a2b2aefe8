// Negated comparisons, and conditions combined with constants: what the folder rewrites, and what
// Microsoft's compiler would have rewritten first.
vs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[2], immediateIndexed
dcl_output_siv o0.xyzw, position
dcl_output o1.xyzw
dcl_temps 3
ilt r0.x, cb0[0].x, cb0[1].x
ige r0.y, cb0[0].y, cb0[1].y
ult r0.z, cb0[0].z, cb0[1].z
uge r0.w, cb0[0].w, cb0[1].w
not r1.x, r0.x
not r1.y, r0.y
not r1.z, r0.z
not r1.w, r0.w
and o0.xyzw, r1.xyzw, l(0x3f800000, 0x3f800000, 0x3f800000, 0x3f800000)
ieq r1.x, l(1), l(1)
ieq r1.y, l(1), l(2)
and r2.x, r0.x, r1.x
and r2.y, r0.y, r1.y
or r2.z, r0.z, r1.x
or r2.w, r0.w, r1.y
and o1.xyzw, r2.xyzw, l(0x3f800000, 0x3f800000, 0x3f800000, 0x3f800000)
ret
