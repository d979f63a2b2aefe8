#!/bin/bash
# `verify` catches faults that are planted in the lifter, the folder and the structurizer. Each needs a build, so the
# quick run has only tests/exec/search.c, which plants its faults in shaders.
# shellcheck source=tests/support/judges.sh
. "$(dirname "$0")/../support/judges.sh"
[[ ${DXL_FULL:-} == 1 ]] || skip "this test is part of make check-full"
need_shared corpus
"$root/scripts/plant-faults"
