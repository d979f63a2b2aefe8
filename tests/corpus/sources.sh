#!/bin/bash
# The committed fixtures are exactly what their sources give: none is stale, and none lacks a source.
# shellcheck source=tests/support/judges.sh
. "$DXL_SOURCE/tests/support/judges.sh"

mkdir "$scratch/data"
cp -R "$fixtures" "$scratch/data/"
cp -R "$root/scripts" "$scratch/"
chmod -R u+w "$scratch"
rm "$scratch"/data/dxbc/*.dxbc
"$scratch/scripts/compile-fixtures"
diff -r "$fixtures" "$scratch/data/dxbc" || fail "run scripts/compile-fixtures"
