# shellcheck shell=bash
# What must hold of an installed tree.
# shellcheck source=tests/support/judges.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/judges.sh"
need make pkg-config cmake nm groff
pkg-config --exists vulkan libpng || skip "the Vulkan example needs libvulkan-dev and libpng-dev"
unset MAKEFLAGS

read -r -a cc <<<"${DXL_CC:-cc} ${DXL_CFLAGS:-} -O0"
shader=$fixtures/sprite.ps_4_0.dxbc

# Started with no argument, the example prints its usage: so it was linked, and its libraries are found.
check_example() {
    LD_LIBRARY_PATH=$2 "$1" 2>"$scratch/usage" && fail "$1 wants no arguments"
    grep -qi usage "$scratch/usage" || fail "$1: $(<"$scratch/usage")"
}

check_static_library() {
    nm -g --defined-only "$1/lib/libdxbclift.a" | awk 'NF == 3 && $3 !~ /^(dxl_|__)/' | grep . && fail "these leak"
    cat >"$scratch/user.c" <<'END'
#include <dxbclift.h>
/* Names that the library uses inside. */
int text_new, work_init, work_fail, map_get;
int main(void)
{
    dxl_context *ctx = dxl_context_new(0);
    dxl_bytes out;
    dxl_status status = dxl_translate(ctx, "text", 4, DXL_TARGET_WGSL, 0, &out);
    dxl_context_free(ctx);
    return status == DXL_OK;
}
END
    "${cc[@]}" -I"$1/include" "$scratch/user.c" "$1/lib/libdxbclift.a" -lm -o "$scratch/user"
    "$scratch/user"
}

# check_library PREFIX: the tree may have been moved there.
check_library() {
    local flags folder
    folder=$(mktemp -d -p "$scratch")
    [[ ! -f $1/lib/libdxbclift.a ]] || check_static_library "$1"

    read -r -a flags < <(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --define-prefix --cflags --libs dxbclift)
    [[ ${flags[*]} == *"$1/include"*"$1/lib"* ]] || fail "pkg-config gives ${flags[*]}"
    # shellcheck disable=SC2046
    "${cc[@]}" "$DXL_SOURCE"/examples/vulkan/*.c "${flags[@]}" $(pkg-config --cflags --libs vulkan libpng) -lm \
        -o "$folder/with-pkg-config"
    check_example "$folder/with-pkg-config" "$1/lib"

    CC=${cc[0]} CFLAGS=${cc[*]:1} cmake -S "$DXL_SOURCE/examples/vulkan" -B "$folder" -DCMAKE_PREFIX_PATH="$1"
    cmake --build "$folder"
    check_example "$folder/still-life" ''
}

# complete_words WORD...: what bash offers for the last of them.
complete_words() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _dxbc_lift "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    printf '%s\n' "${COMPREPLY[@]}"
}

# flags_in SOURCE...: the names in the tables of getopt_long() and of cli_flags.
flags_in() {
    (cd "$DXL_SOURCE/src/cli" && cat "$@") |
        grep -oE '\{"[a-z0-9-]+", ([a-z]+_argument|(NULL|"[^"]*"), ".*, (set|add)_)' | cut -d '"' -f 2
}

# Each flag that a command takes is offered by the completion, and described in the man page.
check_flags() {
    local command=$1/bin/dxbc-lift page=$1/share/man/man1/dxbc-lift.1 tables flag
    # shellcheck source=packaging/dxbc-lift
    . "$1/share/bash-completion/completions/dxbc-lift"
    [[ $(complete_words "$command" ass) == assemble ]] || fail "the completion lacks the commands"
    groff -man -ww -z "$page" 2>&1 | grep . && fail "the man page has these faults"
    sed -n 's/\\-/-/g; s/^\.B //p' "$page" | grep -oE -- '--[a-z0-9-]+' >"$scratch/described"

    for tables in 'file translate.c flags.c' 'link link.c flags.c' 'batch batch/command.c flags.c' \
        'assemble assemble.c' 'verify verify.c' 'run run/options.c' 'diff diff/command.c'; do
        read -r -a tables <<<"$tables"
        "$command" "${tables[0]}" --help &>/dev/null || continue # this build has no executor
        complete_words "$command" "${tables[0]}" -- >"$scratch/offered"
        for flag in $(flags_in "${tables[@]:1}"); do
            grep -qx -- "--$flag" "$scratch/offered" || fail "${tables[0]} --help, or the completion, lacks --$flag"
            grep -qx -- "--$flag" "$scratch/described" || fail "the man page lacks --$flag of ${tables[0]}"
        done
        while read -r flag; do
            "$command" "${tables[0]}" "$flag" --help >/dev/null || fail "${tables[0]} does not take $flag"
        done < <(grep -- ^--no- "$scratch/offered")
    done
    [[ $(complete_words "$command" batch --no-e) == $'--no-extract\n--no-exact' ]] || fail "no --no- forms are offered"
    grep -qx -- --no-exact "$scratch/described" || fail "the man page lacks --no-exact"
}

# check_installed PREFIX
check_installed() {
    "$dxbc_lift" "$shader" --wgsl >"$scratch/expected"
    "$1/bin/dxbc-lift" "$shader" --wgsl | cmp - "$scratch/expected"
    gzip -c "$shader" | "$1/bin/dxbc-lift" - --wgsl | cmp - "$scratch/expected" # the starter hands this over
    [[ ! -f $1/lib/libdxbclift-native.so ]] || "$1/bin/dxbc-lift" run "$shader" --engine native >/dev/null
    check_flags "$1"
    check_library "$1"
}
