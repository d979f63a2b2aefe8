#!/bin/bash
# The project installs from its tarball without autotools, from a clone, and as a library alone without pkg-config.
# shellcheck source=tests/packaging/installed.sh
. "$(dirname "$0")/installed.sh"
need git autoreconf
[[ -f $DXL_BUILD/Makefile ]] || skip "this build was not made by configure"
[[ -e $DXL_SOURCE/.git ]] || skip "the source is no git checkout"

# install_from SOURCE PREFIX [OPTION...]
install_from() {
    mkdir "$2.build"
    cd "$2.build"
    "$1/configure" --quiet --prefix="$2" CFLAGS=-O0 "${@:3}"
    make --silent --jobs="$jobs" install
    cd "$scratch"
    rm -r "$2.build"
}

make --silent --directory="$DXL_BUILD" dist
tar -C "$scratch" -xf "$DXL_BUILD"/dxbc-lift-*.tar.gz
rm "$DXL_BUILD"/dxbc-lift-*.tar.gz
tarball=$(echo "$scratch"/dxbc-lift-*)
git -C "$DXL_SOURCE" ls-files | while read -r file; do
    [[ -e $tarball/$file ]] || echo "$file"
done | grep . && fail "the tarball lacks these"

mkdir "$scratch/refusing"
for tool in aclocal{,-1.{15..19}} automake{,-1.{15..19}} auto{conf,header,reconf,m4te} libtoolize m4; do
    ln -s /bin/false "$scratch/refusing/$tool"
done
PATH=$scratch/refusing:$PATH install_from "$tarball" "$scratch/from-tarball"
[[ -f $scratch/from-tarball/lib/libdxbclift.a && -f $scratch/from-tarball/lib/libdxbclift.so ]] || fail "a library lacks"
check_installed "$scratch/from-tarball"

PATH=$scratch/refusing:$PATH install_from "$tarball" "$scratch/library" --disable-{command,shared,exec} PKG_CONFIG=false
[[ ! -e $scratch/library/bin ]] || fail "--disable-command installs a command"
check_library "$scratch/library"

# Some compilers do this by default, and no starter can be linked from their objects.
mkdir "$scratch/no-pie"
(cd "$scratch/no-pie" && "$tarball/configure" --quiet --disable-{native,web} CFLAGS=-fno-pie LDFLAGS=-no-pie)
grep -q '^#define HAVE_STARTER' "$scratch/no-pie/config.h" && fail "a starter is planned without position-independent code"

git clone --quiet "file://$DXL_SOURCE" "$scratch/clone"
autoreconf --install "$scratch/clone"
install_from "$scratch/clone" "$scratch/from-clone" --disable-static
check_installed "$scratch/from-clone"
