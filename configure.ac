AC_PREREQ([2.69])
AC_INIT([perflab], [0.1.0])
AC_CONFIG_SRCDIR([core/include/perflab/plugin.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# Autoconf removes a core dump after each check. In the source folder, core is a folder.
rm() {
  for perflab_word; do
    shift
    test "$perflab_word" = core && test -d core || set -- "$@" "$perflab_word"
  done
  command rm "$@"
}

AC_PROG_CC
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_LN_S
: "${AR_FLAGS=cr}"
AM_PROG_AR
LT_INIT([disable-static])
AC_OPENMP
AS_IF([test -z "$OPENMP_CFLAGS"], [AC_MSG_ERROR([perflab needs a C compiler with OpenMP])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([timer_create], [rt])
AC_SEARCH_LIBS([sqrt], [m])
PERFLAB_OLD_HYPOT

PKG_PROG_PKG_CONFIG
PKG_CHECK_MODULES([INIH], [inih])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.4])
AC_CHECK_HEADER([Random123/philox.h], [], [AC_MSG_ERROR([the Random123 headers are missing])])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([the xxHash header is missing])])
AC_CHECK_HEADER([elfutils/libdwfl.h], [], [AC_MSG_ERROR([the headers of libdw are missing])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

PERFLAB_BLAS
PERFLAB_FFTW
PERFLAB_LIBXSMM
PERFLAB_ZYDIS
PERFLAB_CUDA
PERFLAB_OPENCL

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes],
      [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"
       NVCCFLAGS="$NVCCFLAGS --Werror all-warnings"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_RESULT([
perflab $VERSION
  prefix:     $prefix
  CUDA:       $cuda_summary
  OpenCL:     $have_opencl
  CLBlast:    $have_clblast
  CBLAS:      $have_blas
  FFTW:       $have_fftw
  LIBXSMM:    $have_libxsmm
  Zydis:      $have_zydis
  unit tests: $have_cmocka])
