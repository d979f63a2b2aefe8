AC_PREREQ([2.69])
AC_INIT([dxbc-lift], [0.2.0])
AC_CONFIG_SRCDIR([include/dxbclift.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_PROG_CC
AM_PROG_AR
LT_INIT([win32-dll])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
PKG_PROG_PKG_CONFIG([0.9.0], [PKG_CONFIG=false])
AC_SEARCH_LIBS([sqrtf], [m])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AC_ARG_ENABLE([checks], [AS_HELP_STRING([--enable-checks], [validate the IR after each pass, as builds without -O do])])
AS_IF([test "x$enable_checks" = xyes], [AC_DEFINE([ENABLE_CHECKS], [1], [Whether each pass is validated.])])
AC_ARG_ENABLE([exec], [AS_HELP_STRING([--disable-exec], [leave out the executor, and with it run and verify])])
AC_ARG_ENABLE([command], [AS_HELP_STRING([--disable-command], [build only the library])])
AS_CASE([$host_os], [mingw*], [is_windows=yes], [is_windows=no])
AM_CONDITIONAL([WINDOWS], [test "x$is_windows" = xyes])
AM_CONDITIONAL([LIBRARY_ONLY], [test "x$enable_command" = xno])
AM_CONDITIONAL([NATIVE_COMMAND], [test "x$enable_command" != xno && test "x$cross_compiling" != xyes])
AM_CONDITIONAL([ENABLE_EXEC], [test "x$enable_exec" != xno])
AS_IF([test "x$enable_exec" != xno], [AC_DEFINE([ENABLE_EXEC], [1], [Whether the executor is built.])])

# The folder and the executor must give the same bits on every machine, so the compiler may not fuse.
DXL_ADD_CFLAGS([PROJECT_CFLAGS], [-std=c11 -ffp-contract=off -fno-math-errno -fno-trapping-math -fvisibility=hidden])
# Nor may it keep the x87's extra bits.
AS_CASE([$host_cpu], [i?86], [DXL_ADD_CFLAGS([PROJECT_CFLAGS], [-msse2 -mfpmath=sse])])
# gcc would clear a struct with `rep stos`, whose start-up costs a small shader several per cent of its time.
DXL_ADD_CFLAGS([TUNING_CFLAGS], [-mstringop-strategy=libcall])
AC_SUBST([TUNING_CFLAGS])
DXL_ADD_CFLAGS([PROJECT_CFLAGS], [-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla])
AS_IF([test "x$enable_werror" = xyes], [DXL_ADD_CFLAGS([PROJECT_CFLAGS], [-Werror])])
AC_SUBST([PROJECT_CFLAGS])

# The command starts sooner with its relocations packed, and with its functions all looked up at once.
DXL_ADD_LDFLAGS([COMMAND_LDFLAGS], [-Wl,-z,now -Wl,-z,pack-relative-relocs])
AC_SUBST([COMMAND_LDFLAGS])

AC_MSG_CHECKING([whether the linker takes a version script])
saved_LDFLAGS=$LDFLAGS
LDFLAGS="$LDFLAGS -Wl,--version-script=$srcdir/src/api/dxbclift.map"
AC_LINK_IFELSE([AC_LANG_PROGRAM()], [have_version_script=yes], [have_version_script=no])
LDFLAGS=$saved_LDFLAGS
AC_MSG_RESULT([$have_version_script])
AM_CONDITIONAL([HAVE_VERSION_SCRIPT], [test "x$have_version_script" = xyes])

# The library: headers only.
DXL_DIRECTX_HEADERS
DXL_FRONT_ENDS
AC_CHECK_HEADER([spirv/unified1/spirv.h], [], [AC_MSG_ERROR([install SPIRV-Headers (spirv-headers)])])

# The command.
AS_IF([test "x$enable_command" != xno], [
  PKG_CHECK_MODULES([ZLIB], [zlib], [],
    [AC_MSG_ERROR([install zlib (zlib1g-dev) and pkg-config, or build only the library with --disable-command])])
])
# A build without one of these names it when a file or an option needs it.
DXL_OPTIONAL([JANSSON], [jansson])
DXL_OPTIONAL([PNG], [libpng])
DXL_OPTIONAL([LIBARCHIVE], [libarchive])
DXL_OPTIONAL([LZ4], [liblz4])
DXL_OPTIONAL([LZMA], [liblzma])
DXL_OPTIONAL([NETTLE], [nettle])
DXL_OPTIONAL([ZSTD], [libzstd])
# pkg-config knows neither of these.
AC_CHECK_HEADER([bzlib.h], [AC_CHECK_LIB([bz2], [BZ2_bzDecompress], [BZIP2_LIBS=-lbz2])])
AS_IF([test -n "$BZIP2_LIBS"], [AC_DEFINE([HAVE_BZIP2], [1], [Whether libbz2 is installed.])],
  [dxl_lacking="$dxl_lacking libbz2"])
AC_SUBST([BZIP2_LIBS])
AC_CHECK_FUNC([dlopen], [], [AC_CHECK_LIB([dl], [dlopen], [DL_LIBS=-ldl])])
AC_SUBST([DL_LIBS])
AS_IF([test "x$enable_command" != xno], [
  STATIC_LIBS="$($PKG_CONFIG --static --libs $dxl_found zlib 2>/dev/null || echo "$ZLIB_LIBS") $BZIP2_LIBS $DL_LIBS"
  lacking=$dxl_lacking
])
AC_SUBST([STATIC_LIBS])
DXL_LOADED_LIBRARIES([ZLIB JANSSON PNG LIBARCHIVE LZ4 LZMA NETTLE ZSTD BZIP2])
DXL_STARTER
AM_CONDITIONAL([CAN_CHECK], [test "x$enable_command" != xno && test "x$have_JANSSON$have_PNG" = xyesyes])

# Tests and benchmarks. A test whose package is missing reports a skip.
DXL_OPTIONAL([CMOCKA], [cmocka])
DXL_OPTIONAL([SPIRV_TOOLS], [SPIRV-Tools])
DXL_OPTIONAL([VULKAN], [vulkan])
DXL_OPTIONAL([VKD3D], [libvkd3d-shader])
DXL_OPTIONAL([MOJOSHADER], [mojoshader])
DXL_WEB

AC_ARG_WITH([bash-completion-dir],
  [AS_HELP_STRING([--with-bash-completion-dir=DIR], [@<:@DATADIR/bash-completion/completions@:>@])],
  [completiondir=$withval], [completiondir='${datadir}/bash-completion/completions'])
AC_SUBST([completiondir])
AC_CHECK_SIZEOF([void *])
AC_SUBST([POINTER_SIZE], [$ac_cv_sizeof_void_p])

DXL_LLVM

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AS_IF([test -n "$lacking"], [AC_MSG_WARN([the command is built without$lacking: see docs/install.md])])
