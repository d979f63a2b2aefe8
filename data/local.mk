EXTRA_DIST += data/dxbc
