#!/bin/bash
# Code at and past the targets' own limits is valid, or is refused with the limit's name.
# The validators take far more than linear time on these, so most are left to DXL_FULL=1.
# shellcheck source=tests/support/judges.sh
. "$(dirname "$0")/../support/judges.sh"

write_shape=$build/tests/safety/write-shape
# A bar ends a line.
start='ps_5_0|dcl_constantbuffer cb0[4096], immediateIndexed|dcl_input_ps linear v0|dcl_output o0|dcl_temps 1|mov r0, v0|'
step='mul r0, r0, v0|'
mkdir "$scratch/out"

translate() {
    "$build/dxbc-lift" "$scratch/in.dxbc" --compact --max-nesting 4096 -o "$scratch/out/$1" 2>"$scratch/error"
}

# check FILE BODY [MESSAGE]: FILE's extension is the target. With a message, it is a note or the refusal.
check() {
    local pattern="$start${2}mov o0, r0|ret|"
    "$write_shape" "${pattern//|/$'\n'}" 0 >"$scratch/in.dxbc" || fail "$1 does not assemble"
    translate "$1" || [[ $? == 1 && ${3-} == *SPIR-V* ]] || fail "$1: $(<"$scratch/error")"
    [[ $(<"$scratch/error") == *"${3-}"* ]] || fail "$1 should mention: $3"
}

ifs() { echo "<$1:if_nz r0.x|$step><$1:${step}endif|>"; }
elses() { echo "<$1:if_nz cb0[\$i].x|${step}else|><$1:endif|>"; }
loops() { echo "<$1:loop|breakc_nz r0.x|$step><$1:endloop|>"; }
labels() { echo "switch v0.x|<$1:case l(\$i)|>${step}break|endswitch|"; }

check ifs.wgsl "$(ifs 100)" flattened
check elses.wgsl "$(elses 200)"
check loops.wgsl "$(loops 70)" flattened
check labels.wgsl "$(labels 1100)" flattened
check labels.spv "$(labels 16400)" flattened
check members.wgsl "<1100:add r0, r0, cb0[\$i]|>xor r0, r0, cb0[4095]|"
check paths.spv "loop|<33000:breakc_nz r0.x|$step>endloop|" 'does not fit in a SPIR-V instruction'

if [[ ${DXL_FULL-} == 1 ]]; then
    check ifs.spv "$(ifs 1100)" flattened
    for shape in $("$write_shape"); do
        "$write_shape" "$shape" 600 >"$scratch/in.dxbc" || fail "$shape does not assemble"
        for file in "$shape.spv" "$shape.wgsl"; do
            translate "$file" || grep -q -e --max- -e 'WGSL has no' "$scratch/error" || fail "$file: $(<"$scratch/error")"
        done
    done
fi
"$root/scripts/validate" "$scratch/out"
