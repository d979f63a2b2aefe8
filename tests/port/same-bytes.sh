#!/bin/bash
# The static, Windows, 32-bit and AArch64 builds give the bytes of the native one: SPIR-V, WGSL, reflection, the
# listings, the notes and the refusals. Each build takes all the shaders in one process.
# shellcheck source=tests/port/ports.sh
. "$(dirname "$0")/ports.sh"
need wine x86_64-w64-mingw32-gcc i686-linux-gnu-gcc aarch64-linux-gnu-gcc qemu-i386 qemu-aarch64 readelf
need_shared corpus

cd "$scratch"
mkdir shaders
{ fixture_files && corpus_files | sample 4; } | while read -r path; do
    name=${path#"$DXL_SHARED/"}
    cp "$path" "shaders/${name//\//-}"
done
printf '%s\n' shaders/* >list
count=$(wc -l <list)

env -u MAKEFLAGS make --silent --directory="$DXL_BUILD" tests/port/digest dxbc-lift-static
"$DXL_BUILD/tests/port/digest" <list >native
(($(grep -c ' spirv: [0-9]* bytes' native) > count * 9 / 10)) || fail "the native build translates too few"

# compare PORT COMMAND...
compare() {
    "${@:2}" <list | tr -d '\r' >"$1"
    diff native "$1" >differences || fail "$1: $(grep -c '^>' differences) results differ: $(head -n 20 differences)"
    echo "$1: the same for $count shaders"
}

for port in i686 aarch64; do
    build_port $port tests/port/digest
    compare $port "qemu-${port/i686/i386}" -L "/usr/$port-linux-gnu" "$ports/$port/tests/port/digest"
done

use_wine
build_port windows tests/port/digest.exe dxbc-lift-static.exe
cp "$ports"/windows/{.libs/libdxbclift-*.dll,tests/port/.libs/digest.exe} .
compare windows-dll wine digest.exe

# batch FOLDER COMMAND...: the status is 1 if a shader is refused, which the manifests then have to agree on.
batch() {
    "${@:2}" batch shaders --spirv --wgsl --reflect --unbounded 8 --layers t15=2 --quiet -o "$1" 2>"$1.log" ||
        (($? == 1)) || fail "$(<"$1.log")"
    [[ -s $1/manifest.jsonl ]] || fail "$(<"$1.log")"
    same_folders native-command "$1"
}

readelf --program-headers "$DXL_BUILD/dxbc-lift-static" | grep -E 'INTERP|DYNAMIC' && fail "it is not static"
batch native-command "$dxbc_lift"
batch static-command "$DXL_BUILD/dxbc-lift-static"
batch windows-command wine "$ports/windows/dxbc-lift-static.exe"
echo "the static and the Windows command: the same $(find native-command -type f | wc -l) files"
