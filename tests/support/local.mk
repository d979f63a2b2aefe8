TESTS = $(script_tests)
TEST_EXTENSIONS = .test .sh .mjs
SH_LOG_COMPILER = bash
MJS_LOG_COMPILER = node
AM_TESTS_ENVIRONMENT = export DXL_SOURCE='$(abs_top_srcdir)' DXL_BUILD='$(abs_top_builddir)';

if HAVE_CMOCKA
TESTS += $(unit_tests)
check_PROGRAMS += $(unit_tests)
check_LTLIBRARIES += tests/support/libsupport.la
tests_support_libsupport_la_SOURCES = tests/support/support.c tests/support/support.h
LDADD = tests/support/libsupport.la libcore.la $(CMOCKA_LIBS)
endif
