// Two strips that each end in emitThenCut, which Microsoft's compiler writes as two instructions.
gs_4_0
dcl_input_siv v[2][0].xyzw, position
dcl_inputprimitive line
dcl_outputtopology linestrip
dcl_output_siv o0.xyzw, position
dcl_maxout 4
mov o0.xyzw, v[0][0].xyzw
emit
mov o0.xyzw, v[1][0].xyzw
emitThenCut
mov o0.xyzw, v[0][0].yxzw
emit
mov o0.xyzw, v[1][0].yxzw
emitThenCut
ret
