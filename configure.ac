AC_PREREQ([2.69])
AC_INIT([dxbc-lift], [0.1.0])
AC_CONFIG_SRCDIR([include/dxbclift.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([win32-dll])
PKG_PROG_PKG_CONFIG
AC_SEARCH_LIBS([sqrtf], [m])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AC_ARG_ENABLE([exec], [AS_HELP_STRING([--disable-exec], [leave out the executor, and with it run and verify])])
AM_CONDITIONAL([ENABLE_EXEC], [test "x$enable_exec" != xno])
AS_IF([test "x$enable_exec" != xno], [AC_DEFINE([ENABLE_EXEC], [1], [Whether the executor is built.])])

# The folder and the executor must give the same bits on every machine, so the compiler may not fuse.
DXL_ADD_CFLAGS([PROJECT_CFLAGS], [-std=c11 -ffp-contract=off -fno-math-errno -fno-trapping-math -fvisibility=hidden])
DXL_ADD_CFLAGS([PROJECT_CFLAGS], [-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla])
AS_IF([test "x$enable_werror" = xyes], [DXL_ADD_CFLAGS([PROJECT_CFLAGS], [-Werror])])
AC_SUBST([PROJECT_CFLAGS])

AC_MSG_CHECKING([whether the linker takes a version script])
saved_LDFLAGS=$LDFLAGS
LDFLAGS="$LDFLAGS -Wl,--version-script=$srcdir/src/api/dxbclift.map"
AC_LINK_IFELSE([AC_LANG_PROGRAM()], [have_version_script=yes], [have_version_script=no])
LDFLAGS=$saved_LDFLAGS
AC_MSG_RESULT([$have_version_script])
AM_CONDITIONAL([HAVE_VERSION_SCRIPT], [test "x$have_version_script" = xyes])

# The library: headers only.
PKG_CHECK_MODULES([DIRECTX], [DirectX-Headers], [], [AC_MSG_ERROR([install DirectX-Headers (directx-headers-dev)])])
DIRECTX_CFLAGS=$(echo " $DIRECTX_CFLAGS" | sed 's/ -I/ -isystem /g')
AC_CHECK_HEADER([spirv/unified1/spirv.h], [], [AC_MSG_ERROR([install SPIRV-Headers (spirv-headers)])])

# The command.
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([PNG], [libpng])
# A build without one of these names it when a file needs it.
DXL_OPTIONAL([LIBARCHIVE], [libarchive])
DXL_OPTIONAL([LZ4], [liblz4])
DXL_OPTIONAL([LZMA], [liblzma])
DXL_OPTIONAL([ZSTD], [libzstd])

# Tests and benchmarks. A test whose package is missing reports a skip.
DXL_OPTIONAL([CMOCKA], [cmocka])
DXL_OPTIONAL([VULKAN], [vulkan])
DXL_OPTIONAL([VKD3D], [libvkd3d-shader])
DXL_WEB

AC_CONFIG_FILES([Makefile dxbclift.pc])
AC_OUTPUT
