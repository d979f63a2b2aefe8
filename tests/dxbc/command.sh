#!/bin/bash
# dxbc-lift assemble, as a user runs it.
# shellcheck source=tests/support/judges.sh
. "$DXL_SOURCE/tests/support/judges.sh"
cd "$scratch"

# expect STATUS MESSAGE ARGUMENT...
expect() {
    local status=0
    "$dxbc_lift" assemble "${@:3}" >output 2>&1 || status=$?
    [[ $status == "$1" ]] || fail "assemble ${*:3}: status $status"
    grep -qF -- "$2" output || fail "assemble ${*:3}: $(cat output)"
}

code() {
    "$dxbc_lift" "$1" --asm | grep -v '^//'
}

"$dxbc_lift" "$fixtures/sprite.ps_4_0.dxbc" --asm >sprite.asm
expect 0 'no reflection data' sprite.asm -o sprite.dxbc
[[ $(code sprite.dxbc) == "$(code "$fixtures/sprite.ps_4_0.dxbc")" ]] || fail "the code changed"
"$dxbc_lift" assemble -o - - <sprite.asm 2>/dev/null | cmp - sprite.dxbc

cp sprite.dxbc kept.dxbc
printf 'ps_5_0\nmov r0\n' >bad.asm
expect 1 'bad.asm: line 2: ' bad.asm -o kept.dxbc
cmp kept.dxbc sprite.dxbc

expect 0 'Usage: dxbc-lift assemble' --help
expect 1 'missing.asm' missing.asm -o out.dxbc
expect 2 '-o OUT' sprite.asm
expect 2 'one listing' -o out.dxbc
expect 2 'replace its listing' sprite.asm -o ./sprite.asm
expect 2 '--fast' sprite.asm --fast -o out.dxbc
[[ ! -e out.dxbc ]] || fail "a failed run left a file"
