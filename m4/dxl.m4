# DXL_ADD_CFLAGS(VARIABLE, FLAGS): appends each of FLAGS that the compiler takes beside those before it.
AC_DEFUN([DXL_ADD_CFLAGS], [
  for dxl_flag in $2; do
    dxl_saved=$CFLAGS
    CFLAGS="$CFLAGS $$1 -Werror $dxl_flag"
    AC_MSG_CHECKING([whether $CC takes $dxl_flag])
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([extern int declared;])],
      [AC_MSG_RESULT([yes]); $1="$$1 $dxl_flag"], [AC_MSG_RESULT([no])])
    CFLAGS=$dxl_saved
  done
])

# DXL_ADD_LDFLAGS(VARIABLE, FLAGS): appends each of FLAGS with which a program links and runs. A cross build gets none.
AC_DEFUN([DXL_ADD_LDFLAGS], [
  for dxl_flag in $2; do
    dxl_saved=$LDFLAGS
    LDFLAGS="$LDFLAGS -Wl,--fatal-warnings $dxl_flag"
    AC_MSG_CHECKING([whether the linker takes $dxl_flag])
    AC_RUN_IFELSE([AC_LANG_PROGRAM()], [AC_MSG_RESULT([yes]); $1="$$1 $dxl_flag"], [AC_MSG_RESULT([no])],
      [AC_MSG_RESULT([not tried])])
    LDFLAGS=$dxl_saved
  done
])

# DXL_OPTIONAL(NAME, PACKAGE): sets NAME_CFLAGS, NAME_LIBS, and HAVE_NAME for both make and C.
# It adds the package to $dxl_found or $dxl_lacking.
AC_DEFUN([DXL_OPTIONAL], [
  PKG_CHECK_MODULES([$1], [$2], [have_$1=yes dxl_found="$dxl_found $2"], [have_$1=no dxl_lacking="$dxl_lacking $2"])
  AM_CONDITIONAL([HAVE_$1], [test "x$have_$1" = xyes])
  AS_IF([test "x$have_$1" = xyes], [AC_DEFINE([HAVE_$1], [1], [Whether $2 is installed.])])
])

# DXL_LOADED_LIBRARIES(NAMES): the conditional LOADS_LIBRARIES, and for each name NAME_FILE: the file that a program
# which is linked with NAME_LIBS would load. Where one has none, as on Windows or if it is static, all are linked.
AC_DEFUN([DXL_LOADED_LIBRARIES], [
  AC_ARG_ENABLE([dlopen], [AS_HELP_STRING([--disable-dlopen], [link the command's libraries, and load them at each start])])
  AS_IF([test "x$enable_command" = xno || test "x$is_windows" = xyes], [enable_dlopen=no])
  m4_foreach_w([dxl_name], [$1], [
    AS_IF([test "x$enable_dlopen" != xno && test -n "$[]dxl_name[]_LIBS"], [
      AC_MSG_CHECKING([which file $[]dxl_name[]_LIBS loads])
      dxl_saved=$LIBS dxl_file=
      LIBS="-Wl,--no-as-needed $[]dxl_name[]_LIBS"
      dxl_stem=$(echo " $LIBS" | tr ' ' '\n' | sed -n 's/^-l/lib/p' | head -n 1)
      AC_LINK_IFELSE([AC_LANG_PROGRAM()],
        [dxl_file=$($OBJDUMP -p conftest$EXEEXT 2>/dev/null | sed -n "s/^ *NEEDED *\($dxl_stem\.so.*\)/\1/p")])
      LIBS=$dxl_saved
      AC_MSG_RESULT([${dxl_file:-none}])
      test -n "$dxl_file" || enable_dlopen=no
      AC_DEFINE_UNQUOTED(dxl_name[_FILE], ["$dxl_file"], [The file of this library.])
    ])
  ])
  AM_CONDITIONAL([LOADS_LIBRARIES], [test "x$enable_dlopen" != xno])
])

# DXL_STARTER: HAVE_STARTER for both make and C, where the command loads its libraries and a static program works. It is
# position-independent, since it reads untrusted files. So the objects that it shares with the command have to be.
AC_DEFUN([DXL_STARTER], [
  AC_ARG_ENABLE([starter],
    [AS_HELP_STRING([--disable-starter], [install the command as one program, which starts later])])
  have_starter=no
  AS_IF([test "x$enable_starter" != xno && test "x$enable_dlopen" != xno], [
    AC_MSG_CHECKING([whether a static program works])
    dxl_saved=$LDFLAGS
    LDFLAGS="$LDFLAGS $COMMAND_LDFLAGS -static-pie -pthread -Wl,--gc-sections,--fatal-warnings"
    AC_RUN_IFELSE([AC_LANG_PROGRAM([[#include <math.h>
#ifndef __PIC__
#error the compiler does not make position-independent code
#endif]], [[volatile double zero = 0; return fma(zero, zero, zero) != 0;]])],
      [have_starter=yes], [], [:])
    LDFLAGS=$dxl_saved
    AC_MSG_RESULT([$have_starter])
  ])
  AM_CONDITIONAL([HAVE_STARTER], [test "x$have_starter" = xyes])
  AS_IF([test "x$have_starter" = xyes], [AC_DEFINE([HAVE_STARTER], [1], [Whether the command is installed behind a starter.])])
])

# DXL_DIRECTX_HEADERS: sets DIRECTX_CFLAGS, with or without pkg-config. Windows needs no stubs of its own headers.
AC_DEFUN([DXL_DIRECTX_HEADERS], [
  PKG_CHECK_MODULES([DIRECTX], [DirectX-Headers], [], [
    for dxl_folder in /usr/include /usr/local/include; do
      test -d "$dxl_folder/wsl/stubs" && DIRECTX_CFLAGS="-I$dxl_folder/wsl/stubs -I$dxl_folder/directx"
    done
  ])
  AS_IF([test "x$is_windows" = xyes], [DIRECTX_CFLAGS=$(echo " $DIRECTX_CFLAGS" | sed 's| -I[[^ ]]*/wsl/stubs||')])
  DIRECTX_CFLAGS=$(echo " $DIRECTX_CFLAGS" | sed 's/ -I/ -isystem /g')
  dxl_saved=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $DIRECTX_CFLAGS"
  AC_CHECK_HEADER([directx/dxgiformat.h], [], [AC_MSG_ERROR([install DirectX-Headers (directx-headers-dev)])])
  CPPFLAGS=$dxl_saved
])

# DXL_WEB: the conditionals ENABLE_WEB, unless --disable-web, and HAVE_WASM, if WASM_CC also links WebAssembly.
AC_DEFUN([DXL_WEB], [
  AC_ARG_ENABLE([web], [AS_HELP_STRING([--disable-web], [leave the WebAssembly build out of make check and make bench])])
  AC_ARG_VAR([WASM_CC], [the clang with which make web compiles])
  : "${WASM_CC:=clang}"
  have_wasm=no
  AS_IF([test "x$enable_web" != xno], [
    AC_MSG_CHECKING([whether $WASM_CC links WebAssembly])
    echo 'int main(void) { return 0; }' >conftest.c
    $WASM_CC --target=wasm32-wasi conftest.c -o conftest.wasm >&AS_MESSAGE_LOG_FD 2>&1 && have_wasm=yes
    rm -f conftest.c conftest.wasm
    AC_MSG_RESULT([$have_wasm])
  ])
  AM_CONDITIONAL([ENABLE_WEB], [test "x$enable_web" != xno])
  AM_CONDITIONAL([HAVE_WASM], [test "x$have_wasm" = xyes])
])
