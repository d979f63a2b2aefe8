#!/bin/bash
# Each judge behind scripts/validate accepts a good module and rejects a bad one, so its silence means something.
# shellcheck source=tests/support/judges.sh
. "$DXL_SOURCE/tests/support/judges.sh"
need spirv-as
cd "$scratch"
mkdir good bad

# spirv OUTPUT EXECUTION-MODE
spirv() {
    spirv-as --target-env vulkan1.1 -o "$1" - <<END
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main"
OpExecutionMode %main $2
%void = OpTypeVoid
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%entry = OpLabel
OpReturn
OpFunctionEnd
END
}
spirv good/a.spv OriginUpperLeft
# Only Vulkan's rules forbid this.
spirv bad/a.spv OriginLowerLeft
echo '@compute @workgroup_size(1) fn main() { let a: u32 = 1u; }' >good/a.wgsl
echo '@compute @workgroup_size(1) fn main() { let a: f32 = 1u; }' >bad/a.wgsl

"$root/scripts/validate" good
status=0
"$root/scripts/validate" good bad >report || status=$?
cat report
((status == 1)) || fail "bad modules gave the exit status $status"
for verdict in 'a.spv: spirv-val' 'a.spv: new spirv-val' 'a.wgsl: Tint' 'a.wgsl: naga'; do
    grep -q "^bad/$verdict: " report || fail "no verdict $verdict"
done
! grep '^good/' report || fail "a good module was rejected"
