// An input that is interpolated per sample is declared even if nothing reads it, so WGSL needs its extension.
ps_5_0
dcl_input_ps_sgv linear sample v0.x, primitive_id
dcl_output o0.xyzw
mov o0.xyzw, l(1.0, 0.5, 0.25, 1.0)
ret
