#!/bin/bash
# abi.sh [--refresh]: a program that was compiled against the baseline still runs. Things may only be added.
# shellcheck source=tests/support/judges.sh
. "$(dirname "$0")/../support/judges.sh"
need cc

baseline=$DXL_SOURCE/tests/compat/baseline
library=$DXL_BUILD/.libs/libdxbclift.so
cd "$scratch"

# abidiff sees no macro, and no enumeration that is passed as a plain number.
{
    printf '#include "%s"\n' "$DXL_SOURCE"/include/*.h
    echo '#include <stdio.h>
int main(void) {'
    cat "$DXL_SOURCE"/include/*.h | grep -oE '\bDXL_[A-Z0-9_]+ = |#define DXL_[A-Z0-9_]+ +[(0-9DU]' |
        grep -oE 'DXL_[A-Z0-9_]+' | grep -v '^DXL_VERSION' | sed 's/.*/printf("& %lld\\n", (long long)&);/'
    echo '}'
} >constants.c
cc constants.c -o constants
./constants | LC_ALL=C sort -u >constants.txt

if [[ ${1:-} == --refresh ]]; then
    need abidw readelf
    readelf --sections "$library" | grep debug_info >/dev/null || fail "this needs a shared library built with -g"
    cp constants.txt "$baseline/"
    abidw --headers-dir "$DXL_SOURCE/include" --drop-private-types --exported-interfaces-only --drop-undefined-syms \
        --no-corpus-path --no-comp-dir-path --no-elf-needed --short-locs --type-id-style hash \
        --out-file "$baseline/libdxbclift.abi" "$library"
    exit
fi

LC_ALL=C comm -23 "$baseline/constants.txt" constants.txt | grep . && fail "these constants are gone, or have changed"
if [[ ! -f $library || $(uname -m) != x86_64 ]] || ! grep -q '^#define ENABLE_EXEC' "$DXL_BUILD/config.h"; then
    echo "the baseline is of the whole shared library on x86-64, so only the constants were compared"
    exit
fi
need abidiff readelf
readelf --sections "$library" | grep debug_info >/dev/null || skip "the library was built without -g"
abidiff --no-added-syms --headers-dir2 "$DXL_SOURCE/include" --drop-private-types --exported-interfaces-only \
    --suppressions "$baseline/growth.suppr" "$baseline/libdxbclift.abi" "$library" || fail "the ABI has changed"
