// A subroutine that returns from inside two loops, called from a loop: the jump variable is set, and needed again.
vs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_output_siv o0.xyzw, position
dcl_temps 2
mov r0.xw, l(0, 0, 0, 0)
loop
  uge r1.x, r0.x, l(4)
  breakc_nz r1.x
  call l0
  iadd r0.x, r0.x, l(1)
endloop
utof o0.xyzw, r0.wwww
ret
label l0
mov r0.y, l(0)
loop
  uge r1.x, r0.y, l(3)
  breakc_nz r1.x
  mov r0.z, l(0)
  loop
    uge r1.x, r0.z, l(2)
    breakc_nz r1.x
    imad r0.w, r0.w, l(3), r0.y
    iadd r1.x, r0.x, r0.z
    ieq r1.x, r1.x, cb0[0].x
    retc_nz r1.x
    iadd r0.z, r0.z, l(1)
  endloop
  iadd r0.y, r0.y, l(1)
endloop
iadd r0.w, r0.w, l(100)
ret
