script_tests += tests/compat/abi.sh
if ENABLE_EXEC
script_tests += tests/compat/command.mjs
endif
EXTRA_DIST += tests/compat/baseline

# Once a release is out, do this only when the tests pass, to take in what was added.
.PHONY: baselines
baselines: libdxbclift.la dxbc-lift$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) bash $(top_srcdir)/tests/compat/abi.sh --refresh && \
		node $(top_srcdir)/tests/compat/command.mjs --refresh
