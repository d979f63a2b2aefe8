# DXL_ADD_CFLAGS(VARIABLE, FLAGS): appends each of FLAGS that the compiler takes.
AC_DEFUN([DXL_ADD_CFLAGS], [
  for dxl_flag in $2; do
    dxl_saved=$CFLAGS
    CFLAGS="$CFLAGS -Werror $dxl_flag"
    AC_MSG_CHECKING([whether $CC takes $dxl_flag])
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([extern int declared;])],
      [AC_MSG_RESULT([yes]); $1="$$1 $dxl_flag"], [AC_MSG_RESULT([no])])
    CFLAGS=$dxl_saved
  done
])

# DXL_OPTIONAL(NAME, PACKAGE): sets NAME_CFLAGS, NAME_LIBS, and HAVE_NAME for both make and C.
AC_DEFUN([DXL_OPTIONAL], [
  PKG_CHECK_MODULES([$1], [$2], [have_$1=yes], [have_$1=no])
  AM_CONDITIONAL([HAVE_$1], [test "x$have_$1" = xyes])
  AS_IF([test "x$have_$1" = xyes], [AC_DEFINE([HAVE_$1], [1], [Whether $2 is installed.])])
])
