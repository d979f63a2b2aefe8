#!/bin/bash
# What fuzzing and flipped bits have found, as listings and IR text. Each gives valid code for both targets, and a
# listing runs as the reference interpreter runs it, unless a comment in it says otherwise:
#
#   flags: FLAG...           for the translation
#   refused by TARGET: TEXT  spirv, wgsl or both; with a message that contains the text
#   verdict: PATTERN         what verify says
# shellcheck source=tests/support/judges.sh
. "$(dirname "$0")/../support/judges.sh"

for finding in "$root"/tests/fuzz/findings/*; do
    shader=$finding name=$scratch/${finding##*/}
    if [[ $finding == *.asm ]]; then
        shader=$name.dxbc
        "$dxbc_lift" assemble "$finding" -o "$shader"
    fi
    read -r -a flags <<<"$(sed -n 's/^[/;#]* flags: //p' "$finding")"
    for output in spirv:spv wgsl:wgsl; do
        target=${output%:*} status=0
        refusal=$(sed -En "s/^[/;#]* refused by ($target|both): //p" "$finding")
        (ulimit -t 10 && "$dxbc_lift" "$shader" "${flags[@]}" -o "$name.${output#*:}") 2>"$name.log" || status=$?
        if [[ $status != $((${#refusal} > 0)) ]] || { [[ $refusal ]] && ! grep -qF -- "$refusal" "$name.log"; }; then
            fail "$finding gives status $status for $target: $(<"$name.log")"
        fi
    done
    if [[ $finding == *.asm && -f $name.spv ]] && grep -q 'define ENABLE_EXEC' "$build/config.h"; then
        verdict=$(sed -n 's|^// verdict: ||p' "$finding")
        said=$("$dxbc_lift" verify --trials=12 "$shader" 2>&1) || true
        [[ $said =~ ": "${verdict:-same} ]] || fail "$said"
    fi
done
"$root/scripts/validate" "$scratch"
