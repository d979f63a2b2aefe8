#!/bin/bash
# This build installs a tree that works wherever it is put, and uninstalls all of it.
# shellcheck source=tests/packaging/installed.sh
. "$(dirname "$0")/installed.sh"
[[ -f $DXL_BUILD/Makefile ]] || skip "this build was not made by configure"

prefix=$(sed -n 's/^prefix=//p' "$DXL_BUILD/dxbclift.pc")
make --silent --directory="$DXL_BUILD" install DESTDIR="$scratch/stage"
[[ -d $scratch/stage$prefix/lib/pkgconfig ]] || skip "this build has folders of its own choice"
cp -a "$scratch/stage$prefix" "$scratch/moved"
make --silent --directory="$DXL_BUILD" uninstall DESTDIR="$scratch/stage"
find "$scratch/stage" ! -type d | grep . && fail "uninstall leaves these"
check_installed "$scratch/moved"
