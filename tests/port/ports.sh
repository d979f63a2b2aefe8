# shellcheck shell=bash
# What the tests of other builds share. Under DXL_FULL=1 those are optimised; otherwise not, which builds sooner.
# shellcheck source=tests/support/judges.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/judges.sh"

[[ -f $DXL_BUILD/Makefile ]] || skip "this build was not made by configure"
[[ ! -f $DXL_SOURCE/config.status ]] || skip "a source that was configured in place cannot be built for another system"

if [[ ${DXL_FULL:-} == 1 ]]; then level=O2; else level=O0; fi
export ports=$DXL_BUILD/ports/$level/ports

# build_port PORT TARGET...: into $ports/PORT. Tests that run side by side take turns.
build_port() {
    mkdir -p "$ports"
    env -u MAKEFLAGS -u CC -u LDFLAGS DXL_BUILD="${ports%/*}" DXL_CONFIGURE=--enable-werror CFLAGS=-$level \
        flock "$ports/$1.lock" "$DXL_SOURCE/scripts/cross-build" "$@"
}

# same_folders NATIVE OTHER
same_folders() {
    diff --recursive --brief "$1" "$2" || fail "$2 differs from what the native build wrote"
}
