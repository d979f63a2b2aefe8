# One non-recursive Makefile. Each folder's local.mk lists its sources and the tests that cover them.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/src $(DIRECTX_CFLAGS) $(FRONT_END_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(TUNING_CFLAGS)
ARFLAGS = cr

# libcore holds the whole library with its internals, which the command and the tests reach.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =

lib_LTLIBRARIES = libdxbclift.la
libdxbclift_la_SOURCES =
libdxbclift_la_LIBADD = libcore.la
libdxbclift_la_LDFLAGS = -version-info 0:0:0 -no-undefined

include_HEADERS = include/dxbclift.h

if HAVE_STARTER
bin_PROGRAMS = starter/dxbc-lift
pkglibexec_PROGRAMS = dxbc-lift
else
if !LIBRARY_ONLY
bin_PROGRAMS = dxbc-lift
endif
endif
dxbc_lift_SOURCES =
dxbc_lift_CPPFLAGS = $(AM_CPPFLAGS) -D_XOPEN_SOURCE=700 $(JANSSON_CFLAGS) $(PNG_CFLAGS) $(ZLIB_CFLAGS)
dxbc_lift_CFLAGS = $(AM_CFLAGS) -pthread
dxbc_lift_LDFLAGS = $(COMMAND_LDFLAGS)
dxbc_lift_LDADD =
library_users =
command_libraries = $(JANSSON_LIBS) $(PNG_LIBS) $(ZLIB_LIBS)

# A unit test is tests/FOLDER/NAME.test, built from NAME.c. A script test ends in .sh or .mjs.
unit_tests =
script_tests =
# Script tests that build the project again, and that only `make check-full` runs.
slow_tests =
check_PROGRAMS =
check_LTLIBRARIES =
# Each is a phony target, which `make bench` runs.
benchmarks =
EXTRA_PROGRAMS =
EXTRA_DIST = CHANGELOG.md LICENSE README.md docs $(script_tests) $(slow_tests)
CLEANFILES = $(EXTRA_PROGRAMS)

include src/base/local.mk
include src/dxbc/local.mk
include src/dxil/local.mk
include src/d3d9/local.mk
include src/ir/local.mk
include src/lift/local.mk
include src/pass/local.mk
include src/pass/floats/local.mk
include src/pass/stage/local.mk
include src/pass/webgpu/local.mk
include src/structure/local.mk
include src/legalize/local.mk
include src/emit/spirv/local.mk
include src/emit/wgsl/local.mk
include src/emit/reflect/local.mk
include src/exec/resource/local.mk
include src/exec/machine/local.mk
include src/exec/native/local.mk
include src/verify/local.mk
include src/api/local.mk
include src/system/local.mk
include src/archive/local.mk
include src/cli/local.mk
include packaging/local.mk
include data/local.mk
include tests/support/local.mk
include tests/corpus/local.mk
include tests/cross/local.mk
include tests/safety/local.mk
include tests/fuzz/local.mk
include tests/gpu/local.mk
include tests/generate/local.mk
include tests/port/local.mk
include tests/compat/local.mk
include tests/docs/local.mk
include examples/local.mk
include web/local.mk
include bench/local.mk
