// The double is used where its arm has ended, so SPIR-V keeps it in a variable.
ps_5_0
dcl_globalFlags refactoringAllowed | enableDoublePrecisionFloatOps
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 1
mov o0.xyzw, v0.xyzw
if_nz v0.x
  ftod r0.xy, v0.y
  callc_nz v0.z, label0
else
  ret
endif
dtof o0.x, r0.xyxy
ret
label label0
loop
  retc_nz v0.w
  mov o0.y, l(2.0)
  break
endloop
mov o0.z, l(3.0)
ret
