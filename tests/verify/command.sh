#!/bin/bash
# The verify command: its verdicts, its exit status, and every fixture.
# shellcheck source=tests/support/judges.sh
. "$(dirname "$0")/../support/judges.sh"
cd "$scratch"

# expect STATUS PATTERN ARGUMENT...
expect() {
    local status=0
    "$dxbc_lift" "${@:3}" >out 2>&1 || status=$?
    [[ $status == "$1" ]] || fail "'${*:3}' exits with $status, not $1: $(cat out)"
    grep -qE -- "$2" out || fail "'${*:3}' does not print '$2': $(cat out)"
}

# shader NAME LINE...
shader() {
    printf '%s\n' vs_5_0 'dcl_input v0.x' 'dcl_output o0.x' "${@:2}" ret | "$dxbc_lift" assemble - -o "$1"
}

# Of these, Direct3D defines no output.
mapfile -t files < <(fixture_files | grep -vE '/repair-(empty|range|undeclared)\.')
expect 0 "lifted program: ${#files[@]} faithful, .*\((9[5-9]|100)\.[0-9]%\)" verify "${files[@]}"
tail -n 1 out

shader double.dxbc 'add o0.x, v0.x, v0.x'
shader dead.dxbc 'mov o0.x, v0.x' 'if_nz l(0)' 'ineg o0.x, v0.x' endif
shader silent.dxbc
shader endless.dxbc 'mov o0.x, v0.x' loop endloop
echo text >text.dxbc

expect 0 '^double.dxbc: same in .* 2 of 2 instructions' verify double.dxbc --seed=7 --trials=3
expect 0 'not reached: ineg at offset' verify dead.dxbc --unreached
expect 0 'nothing to compare' verify silent.dxbc
expect 1 'UNFINISHED; [0-9]+ runs ended on the step budget' verify endless.dxbc --steps=2000
expect 1 'lifted program: 1 faithful, 0 different, 0 unfinished, 0 with nothing to compare, 2 refused' verify text.dxbc absent double.dxbc
expect 2 'give the shaders' verify
expect 2 'whole number' verify double.dxbc --trials=0
expect 2 'whole number' verify double.dxbc --steps=-1
expect 0 '^Usage' verify --help

# After a target's passes. In WGSL the doubles are routines on integers, one of them with a loop.
shader drawn.dxbc 'dcl_input_sgv v1.x, vertex_id' 'dcl_constantbuffer cb0[1], immediateIndexed' 'dcl_temps 1' \
    'iadd r0.x, v1.x, cb0[0].x' 'utof r0.x, r0.x' 'sincos r0.x, null, r0.x' 'min r0.x, r0.x, v0.x' 'ftoi o0.x, r0.x'
shader divide.dxbc 'dcl_temps 1' 'ftod r0.xy, v0.x' 'ddiv r0.xy, d(3.0, 0.0), r0.xyxy' 'dtof o0.x, r0.xyxy'
geometry=$DXL_SOURCE/data/dxbc/sparks.gs_4_0.dxbc
expect 0 ': 3 faithful' verify --spirv drawn.dxbc divide.dxbc "$geometry"
expect 0 ': 2 faithful' verify --wgsl drawn.dxbc divide.dxbc
expect 1 'cannot be verified after the passes for WGSL, since it becomes a compute shader' verify --wgsl "$geometry"
expect 1 'cannot be verified .* in another form' verify --wgsl "$fixtures/bindless.ps_5_1.dxbc"
expect 1 'only comes close' verify --wgsl "$DXL_SOURCE/data/dxbc/textures-levels.ps_5_0.dxbc"
expect 2 'not both' verify --spirv --wgsl drawn.dxbc

# Where a quad may have split, the lifter turns a bias into longer gradients.
for sample in '2d/sample_b o0, v0.xyxx, t0.xyzw, s0, cb0[0].x' 'cube/sample_b o0, -v0.xyzx, t0.xyzw, s0, v0.w' \
    '3d/sample_b o0, v0.xyzx, t0.xyzw, s0, l(0.7)'; do
    printf '%s\n' ps_5_0 'dcl_constantbuffer cb0[1], immediateIndexed' 'dcl_sampler s0, mode_default' \
        "dcl_resource_texture${sample%/*} (float,float,float,float) t0" 'dcl_input_ps linear v0' 'dcl_output o0' \
        'dcl_temps 1' 'mov o0, v0' 'lt r0.x, l(0), v0.w' 'if_nz r0.x' "${sample#*/}" endif ret |
        "$dxbc_lift" assemble - -o biased.dxbc
    expect 0 ': same in .*100.0%' verify biased.dxbc --trials=300
done

# The edit fills every input word with 1.5.
expect 0 '^vertex 0 o0 \(TEXCOORD0\) = 40400000$' run double.dxbc --case v1.0.0-ffffffff-3fc00000
expect 1 'not a case' run double.dxbc --case v1.0.1-2
expect 1 "starts with 'v1.'" run double.dxbc --case v9.0
