#!/bin/bash
# The main command and `link`, as a user meets them.
# shellcheck source=tests/support/judges.sh
. "$(dirname "$0")/../support/judges.sh"
cd "$scratch"
cp "$fixtures/sprite.ps_4_0.dxbc" shader.dxbc

# expect STATUS PATTERN ARGUMENT...: the pattern is in what goes to standard error, and a failure prints nothing else.
expect() {
    local status=0
    "$dxbc_lift" "${@:3}" >out 2>err || status=$?
    ((status == $1)) || fail "${*:3}: status $status, not $1: $(cat err)"
    if [[ -n $2 ]]; then grep -qE -- "$2" err; else [[ ! -s err ]]; fi || fail "${*:3}: it said '$(cat err)'"
    ((status == 0)) || [[ ! -s out ]] || fail "${*:3}: it failed, yet printed a result"
}

# patched NAME OFFSET BYTES
patched() {
    cp shader.dxbc "$1"
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# The target: a flag, else the extension, else WGSL.
expect 0 '' shader.dxbc
grep -q '^@fragment' out || fail "the default is not WGSL"
mv out shader.wgsl
expect 0 '' --wgsl - -o - <shader.dxbc
cmp out shader.wgsl
expect 0 '' -o named.spv shader.dxbc
expect 0 '' shader.dxbc --spirv
cmp out named.spv
[[ $(od -An -tx4 -N4 named.spv) == *07230203 ]] || fail "the extension did not choose SPIR-V"
expect 0 '' shader.dxbc --wgsl -o named.spv
cmp named.spv shader.wgsl
expect 0 '' --version
grep -qE '^dxbc-lift [0-9]+\.[0-9]+' out || fail "no version"
expect 0 '' --help
grep -q '^Examples' out || fail "no examples"

# Every switch has a --no- form, in every command, and the last one wins.
vertex=$fixtures/sprite.vs_4_0.dxbc
"$dxbc_lift" "$vertex" >upright.wgsl
expect 0 '' "$vertex" --flip-y --no-flip-y --spirv --no-spirv
cmp out upright.wgsl
expect 0 '' "$vertex" --no-flip-y --flip-y
cmp -s out upright.wgsl && fail "--no-flip-y won over a later --flip-y"
echo '{"version": 1, "flip-y": true}' >flipped.json
expect 0 '' "$vertex" --options flipped.json --no-flip-y
cmp out upright.wgsl
expect 0 '' link "$vertex" shader.dxbc --wgsl --no-exact --spirv --no-spirv -o undone
expect 0 'shader' batch "$vertex" --flip-y --no-flip-y --extract --no-extract --list --no-list -o batched
cmp batched/*.wgsl upright.wgsl
[[ -z $(find batched -name '*.dxbc') ]] || fail "--no-extract did not undo --extract"
expect 2 'choose one' shader.dxbc --no-wgsl
expect 2 'nothing to do' batch shader.dxbc --no-wgsl -o batched
expect 2 "unknown option '--no-bind'" shader.dxbc --no-bind
if "$dxbc_lift" run --help &>/dev/null; then
    expect 0 '' run shader.dxbc --hex --json --trace --no-hex --no-json --no-trace
    cmp out <("$dxbc_lift" run shader.dxbc)
    expect 0 '' verify shader.dxbc --no-unreached
fi

# Bad input.
head -c 700 shader.dxbc >short.dxbc
expect 1 'short.dxbc: offset [0-9]+' short.dxbc
echo 'Dear diary' >text.dxbc
expect 1 'text.dxbc: offset 0' text.dxbc
code=$(($(grep -obUa SHDR shader.dxbc | cut -d: -f1) + 16))
patched opcode.dxbc "$code" '\xff\x07'
expect 1 "offset $code .*opcode" opcode.dxbc
expect 1 'missing.dxbc: cannot read' missing.dxbc
patched unsigned.dxbc 4 '\0\0\0\0'
expect 0 'warning: the checksum' unsigned.dxbc
cmp out shader.wgsl
expect 1 '^dxbc-lift: \?\[2Jgone' $'\e[2Jgone'

# Wrong usage.
expect 2 'name the shader'
expect 2 "unknown option '--fast'" shader.dxbc --fast
expect 2 'needs a value' shader.dxbc -o
expect 2 'choose one' shader.dxbc --wgsl --spirv
expect 2 'batch' shader.dxbc shader.dxbc
expect 2 'REG=NAME' shader.dxbc --format u0=PURPLE
expect 2 'SET,BINDING' shader.dxbc --bind t0=1

# No file is lost.
expect 2 'would replace the input' shader.dxbc -o ./shader.dxbc
cmp shader.dxbc "$fixtures/sprite.ps_4_0.dxbc"
expect 1 'offset' short.dxbc -o named.spv
cmp named.spv shader.wgsl
ln -s named.spv link.spv
expect 0 '' shader.dxbc -o link.spv
[[ -L link.spv && $(od -An -tx4 -N4 named.spv) == *07230203 ]] || fail "the link was replaced"
expect 1 'cannot write' shader.dxbc -o nowhere/shader.wgsl
expect 1 'cannot write' shader.dxbc -o /dev/full

# An options file of version 1 says what the flags say, and later flags win.
cat >options.json <<'END'
{
  "version": 1,
  "exact": true,
  "flip-y": false,
  "spirv-version": 1.5,
  "bind": {"t0": [2, 5], "ps:s0": "2,6"},
  "swizzle": ["0=bgra"],
  "specialize": {"cb0[4]": [0.25, 0.5, 1, "0x3f800000"]}
}
END
expect 0 '' shader.dxbc --spirv --exact --spirv-version 1.5 --bind t0=2,5 --bind ps:s0=2,6 --swizzle 0=bgra \
    --specialize 'cb0[4]=0.25,0.5,1,1'
mv out flags.spv
expect 0 '' shader.dxbc --spirv --options options.json
cmp out flags.spv
expect 0 '' shader.dxbc --options options.json --bind t0=3,9
grep -q '@group(3) @binding(9) var atlas' out || fail "the flag did not win"
for case in '{"version": 2}/later release' '{"exact": true}/"version": 1' '{"version": 1, "exakt": true}/no option' \
    '{"version": 1, "exact": 1}/true or false' '{"version": 1, "bind": {"t0": 1}}/SET,BINDING' '{"version": 1,/line '; do
    echo "${case%/*}" >bad.json
    expect 2 "bad.json: .*${case##*/}" shader.dxbc --options bad.json
done

# A misspelt feature gets a warning, and none that reflection lists does.
expect 0 "warning: .*'shaderfloat64'" shader.dxbc --spirv --lacks shaderfloat64 -o named.spv
echo '{"version": 1, "has": ["shaderFloat64", "f64"]}' >misspelt.json
expect 0 "^[^']*misspelt.json: warning: [^']*'f64'" shader.dxbc --options misspelt.json
"$dxbc_lift" batch "$fixtures" --wgsl --spirv --reflect --unbounded 8 --layers t15=2 -o reflected 2>err
mapfile -t needed < <(find reflected -name '*.json' -exec cat {} + | tr -d ' \n' |
    grep -oE '"(features|extensions|languageFeatures)":\[[^]]*' | cut -d '[' -f 2 | tr , '\n' | tr -d '"' | grep . | sort -u)
[[ ${needed[*]} == *geometryShader* && ${needed[*]} == *clip-distances* ]] || fail "reflection lists only ${needed[*]}"
expect 0 '' shader.dxbc "${needed[@]/#/--has=}"

# So does a register that no shader of the run has, once.
expect 0 'note: the options for t9 have no effect' shader.dxbc --bind t9=2,5 --bind t0=2,6
expect 0 'note: the options for b7 ' shader.dxbc --reflect --specialize 'cb7[0].x=1'
expect 0 '' shader.dxbc --bind t9=2,5 --no-report-unused
expect 0 '' link "$vertex" shader.dxbc --wgsl --bind t0=2,6 -o undone
expect 0 'options for vs:t0 ' link "$vertex" shader.dxbc --wgsl --bind vs:t0=2,6 -o undone
for round in first up-to-date; do
    expect 0 'warning: the options for t9 have' batch "$vertex" shader.dxbc --bind t0=2,6 --bind t9=2,5 -o registers
    [[ $(cat err registers/manifest.jsonl | grep -c 'no effect') == 1 ]] || fail "the $round run said: $(cat err)"
done

# WGSL tests depth late, which shows only if the shader writes memory or has a say in the test.
# Direct3D ignores the depth that such a shader writes.
for case in '/mov o0, v0' 'early/discard_nz v0.x' '/mov oDepth, v0.x' 'early/mov oMask, l(1)' \
    'early/store_raw u1.x, l(0), v0.x' '/mov x0[0], v0;ftou r0.x, v0.x;mov o0, x0[r0.x + 0]'; do
    tr ';' '\n' <<<"ps_5_0;dcl_globalFlags forceEarlyDepthStencil;dcl_uav_raw u1;dcl_input_ps linear v0;dcl_output o0
        $(grep -oE 'o(Depth|Mask)' <<<"$case" | sed 's/^/dcl_output /');dcl_temps 1;dcl_indexableTemp x0[2], 4
        ${case#*/};ret" | "$dxbc_lift" assemble - -o early.dxbc
    expect 0 "${case%/*}" early.dxbc
done

# link.
stages=("$fixtures"/material.{ps,vs}_5_0.dxbc)
expect 0 'note: b0 is indexed' link "${stages[@]}" --wgsl -o pipeline
expect 0 '' link "${stages[@]}" --wgsl --long-constants --no-typed-buffers -o pipeline
grep -q ', 4096>' pipeline/pixel.wgsl || fail "the indexed buffer is not long"
[[ $(echo pipeline/*) == 'pipeline/pipeline.json pipeline/pixel.wgsl pipeline/vertex.wgsl' ]] || fail "$(ls pipeline)"
expect 1 'two ps shaders' link "${stages[@]}" shader.dxbc --spirv -o refused
[[ ! -e refused ]] || fail "a refused pipeline left files"
expect 1 'only come together' link "$fixtures/diagram-triangle-cw.hs_5_0.dxbc" --spirv -o refused
expect 1 'different domains' link "$fixtures"/diagram-{triangle-cw.hs,quad.ds}_5_0.dxbc --spirv -o refused
expect 1 'takes 6 control points, but the hull shader gives 3' \
    link "$fixtures"/{diagram-triangle-cw.hs,tessellation-triangle.ds}_5_0.dxbc --spirv -o refused
expect 1 'differ in type' link "${stages[@]}" --wgsl --bind ps:t0=0,0 -o refused
expect 0 'note: .*same data' link "${stages[@]}" --spirv --push b0 -o pipeline
printf 'ps_5_0\ndcl_input_ps linear sample v9\ndcl_output o0\nmov o0, v9\nret\n' | "$dxbc_lift" assemble - -o unfed.dxbc
expect 0 'gets 0' link "${stages[1]}" unfed.dxbc --wgsl -o pipeline
grep -q sample_index pipeline/pixel.wgsl || fail "the shader no longer runs for each sample"
expect 0 '' shader.dxbc --compact --bind t0=1,0
[[ $(grep -o 'binding([0-9]*)' out | sort | tr -d '\n') == 'binding(0)binding(1)binding(2)' ]] || fail "not compact"
expect 2 'choose one' link "${stages[@]}" -o pipeline
expect 2 'with -o' link "${stages[@]}" --wgsl

# --for describes SPIR-V, which it thus makes the default.
"$dxbc_lift" shader.dxbc --for glsl | cmp - <("$dxbc_lift" shader.dxbc --for glsl --spirv) || fail "--for gave no SPIR-V"
"$dxbc_lift" link "${stages[@]}" --for msl -o metal 2>/dev/null
"$dxbc_lift" batch shader.dxbc --for msl -q -o metal
[[ $(echo metal/*.spv) == 'metal/pixel.spv metal/ps_'*'.spv metal/vertex.spv' ]] || fail "--for gave $(ls metal)"

# The README shows the entry point that the command writes.
diff <(sed -n '/^@fragment/,/^}/p' shader.wgsl) <(awk '/^`/ { shown = 0 } shown; /^`+wgsl/ { shown = 1 }' "$DXL_SOURCE/README.md") ||
    fail "the README is out of date"
