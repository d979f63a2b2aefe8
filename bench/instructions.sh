#!/bin/bash
# instructions.sh [--refresh]: the machine instructions that dxl_translate executes, as callgrind counts them, are within
# a tolerance of instructions.tsv. A fall fails too, since a stale baseline would hide the next rise.
#
# Small shaders are counted apart, because the fixed cost of a call would vanish beside the large ones. libc is left
# out, since its copying routines differ between processors. The tolerance covers the hash tables' salt.
# shellcheck source=tests/support/judges.sh
. "$(dirname "$0")/../tests/support/judges.sh"

tolerance_percent=2
small_bytes=1024
baseline=$DXL_SOURCE/bench/instructions.tsv
need valgrind "$DXL_BUILD/bench/translate"
need_shared corpus

# What decides the code: the compiler's major version, its target, and the flags but for those of debug information.
toolchain() {
    local compiler flags flag
    read -r -a compiler <<<"${DXL_CC:?make sets this}"
    read -r -a flags <<<"${DXL_CFLAGS:-}"
    printf '%s %s' "$("${compiler[@]}" -v 2>&1 | grep -Eo -m 1 '(gcc|clang) version [0-9]+')" "$("${compiler[@]}" -dumpmachine)"
    for flag in "${flags[@]}"; do
        [[ $flag == -g* ]] || printf ' %s' "$flag"
    done
}

# count MODE SIZE: over two passes, so that both a cold and a warm context count.
count() {
    valgrind --quiet --tool=callgrind --toggle-collect=dxl_translate --compress-strings=no --compress-pos=no \
        --callgrind-out-file="$scratch/profile" "$DXL_BUILD/bench/translate" --only "$1" --rounds 2 <"$scratch/$2" >/dev/null
    # The line after "calls=" has the cost of the callee.
    awk -v mode="$1" -v size="$2" '
        /^ob=/ { ours = /bench\/translate$/ }
        /^[0-9]/ && ours && !after_call { total += $2 }
        { after_call = /^calls=/ }
        END { printf "%s\t%s\t%.0f\n", mode, size, total }' "$scratch/profile"
}

heading="# $(toolchain)"
if [[ ${1:-} != --refresh && $heading != "$(head -n 1 "$baseline")" ]]; then
    skip "the baseline is for $(sed -n '1s/# //p' "$baseline"), and this is ${heading#\# }"
fi

corpus_files | DXL_FULL='' sample 3 | while read -r path; do
    if (($(wc -c <"$path") < small_bytes)); then size=small; else size=large; fi
    echo "$path" >>"$scratch/$size"
done
echo "$heading" >"$scratch/counts"
for mode in spirv spirv+checksum wgsl; do
    count $mode small
    count $mode large
done >>"$scratch/counts"

[[ ${1:-} != --refresh ]] || cp "$scratch/counts" "$baseline"
paste "$scratch/counts" "$baseline" | awk -F '\t' -v tolerance=$tolerance_percent '
    NR > 1 {
        change = $6 ? 100 * ($3 / $6 - 1) : 100
        printf "%-15s %-6s %12.0f instructions, %+.2f%%\n", $1, $2, $3, change
        if (change > tolerance || change < -tolerance) failed = 1
    }
    END { exit failed }' ||
    fail "a count moved by more than $tolerance_percent%; if that is meant, run 'make refresh-instructions'"
