# shellcheck shell=bash
# What every shell test sources: the command under test, a scratch folder, the shaders and the judges.
# A function that needs something that is not installed ends the test as skipped, so do not call one in $(...).
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

export DXL_SOURCE=${DXL_SOURCE:-$root} DXL_BUILD=$build
export dxbc_lift=$DXL_BUILD/dxbc-lift fixtures=$DXL_SOURCE/data/dxbc
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

skip() {
    echo "skipped: $*" >&2
    exit 77
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# need PROGRAM...: each is a name on PATH or a path.
need() {
    local program
    for program; do
        have "$program" || skip "$program is missing; scripts/install-judges installs the judges"
    done
}

# need_shared FOLDER: corpus, corpus-containers or vectors, which is then at $DXL_SHARED/FOLDER.
need_shared() {
    [[ -n ${DXL_SHARED:-} && -d $DXL_SHARED/$1 ]] || skip "DXL_SHARED does not name a folder that holds $1/"
}

# The paths of the shaders, one on each line, in a fixed order. corpus_files comes after `need_shared corpus`.
corpus_files() {
    find "$DXL_SHARED/corpus/" -name '*.dxbc' | LC_ALL=C sort
}

fixture_files() {
    find "$fixtures" -name '*.dxbc' | LC_ALL=C sort
}

# sample N: passes on every Nth line, or every line under DXL_FULL=1.
sample() {
    if [[ ${DXL_FULL:-} == 1 ]]; then cat; else awk -v n="$1" '(NR - 1) % n == 0'; fi
}

# use_driver NAME: Vulkan programs started from here on see that driver alone.
#   lavapipe         conda-forge's, which is current
#   debian-lavapipe  the distribution's; Dawn may reject it
#   swiftshader      no geometry, tessellation or doubles
use_driver() {
    local manifests
    case $1 in
    lavapipe) manifests=("$cache"/conda/share/vulkan/icd.d/lvp_icd*.json) ;;
    debian-lavapipe) manifests=(/usr/share/vulkan/icd.d/lvp_icd{".$(uname -m)",}.json) ;;
    swiftshader) manifests=(/usr/lib/chromium/vk_swiftshader_icd.json) ;;
    *) fail "no driver is called $1" ;;
    esac
    [[ -f ${manifests[0]} ]] || manifests=("${manifests[-1]}")
    [[ -f ${manifests[0]} ]] || skip "the Vulkan driver $1 is missing; scripts/install-judges installs it"
    export VK_ICD_FILENAMES=${manifests[0]} VK_DRIVER_FILES=${manifests[0]}
    export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$scratch}
}

# webgpu dawn|deno SCRIPT [ARGUMENT...]: runs a script that imports judges.mjs, on Tint or on naga.
webgpu() {
    case $1 in
    dawn)
        need node
        node "${@:2}"
        ;;
    deno)
        local deno=("$cache"/npm/node_modules/@deno/*/deno)
        need "${deno[0]}"
        "${deno[0]}" run --quiet --no-config --no-lock --allow-all --unstable-webgpu "${@:2}"
        ;;
    *) fail "no WebGPU is called $1" ;;
    esac
}
