// No phase declares an input.
//
// Patch Constant signature:
// SV_TessFactor 0 x 0 LINEDEN float x
// SV_TessFactor 1 x 1 LINEDET float x
// TEXCOORD 1 xy 2 NONE float xy
//
// Input signature:
// TEXCOORD 0 x 0 NONE float x
//
hs_5_0
hs_decls
dcl_input_control_point_count 2
dcl_output_control_point_count 2
dcl_tessellator_domain domain_isoline
dcl_tessellator_partitioning partitioning_integer
dcl_tessellator_output_primitive output_point
hs_control_point_phase
dcl_output o0.x
dcl_temps 1
mov r0.x, vOutputControlPointID
mul o0.x, v[r0.x + 0][0].x, l(10.0)
ret
hs_fork_phase
dcl_output_siv o0.x, finalLineDensityTessFactor
dcl_output_siv o1.x, finalLineDetailTessFactor
dcl_output o2.x
mov o0.x, l(1.0)
mov o1.x, l(1.0)
add o2.x, vicp[0][0].x, vocp[1][0].x
ret
hs_join_phase
dcl_output o2.y
mul o2.y, vpc2.x, l(2.0)
ret
