#!/bin/bash
# Corpus shaders with one to three bits flipped are refused clearly, or give valid code. The newer SPIRV-Tools checks
# every distinct module in process. Some go to both spirv-vals as well, and some of the WGSL to Tint and naga.
# shellcheck source=tests/fuzz/support.sh
. "$(dirname "$0")/support.sh"

need "$replay"
need_shared corpus
inputs=2000 spirv_step=16 wgsl_step=16
[[ ${DXL_FULL:-} != 1 ]] || inputs=100000 spirv_step=4 wgsl_step=3

kept=$build/tests/fuzz/flipped
rm -rf "$kept"
mkdir -p "$kept"
trap 'echo "the inputs that failed, and the one that was tried last, are in $kept"' ERR
corpus_files | "$replay" -f $inputs -k "$kept" -s $spirv_step -w $wgsl_step defaults
echo "the other judges get $(find "$kept" -name '*.spv' | wc -l) modules of SPIR-V" \
    "and $(find "$kept" -name '*.wgsl' | wc -l) of WGSL"
"$root/scripts/validate" "$kept"
rm -rf "$kept"
