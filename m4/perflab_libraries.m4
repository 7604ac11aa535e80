# The CPU libraries that single variants need. Without one, those variants are skipped.

# PERFLAB_BLAS: gemm opens OpenBLAS at run time, and links only a CBLAS that BLAS_LIBS names.
# A benchmark links either.
AC_DEFUN([PERFLAB_BLAS], [
  AC_SUBST([LINKED_BLAS_LIBS], [$BLAS_LIBS])
  AS_IF([test -n "$BLAS_LIBS"], [
    have_blas=yes
    AC_DEFINE([LINKS_CBLAS], [1], [gemm is linked with a CBLAS.])
  ], [PKG_CHECK_MODULES([BLAS], [openblas], [have_blas=yes], [have_blas=no])])
  AS_IF([test "$have_blas" = yes], [AC_DEFINE([HAVE_CBLAS], [1], [A CBLAS is available.])])
])

# PERFLAB_FFTW: both precisions, threaded through OpenMP. fft opens it at run time, so this is
# only for a benchmark, and for the tests to know that it is installed.
AC_DEFUN([PERFLAB_FFTW], [
  PKG_CHECK_MODULES([FFTW], [fftw3 fftw3f], [have_fftw=yes], [have_fftw=no])
  AS_IF([test "$have_fftw" = yes], [
    AC_CHECK_LIB([fftw3_omp], [fftw_init_threads],
                 [FFTW_LIBS="-lfftw3_omp -lfftw3f_omp $FFTW_LIBS"],
                 [have_fftw=no FFTW_LIBS=], [$FFTW_LIBS $OPENMP_CFLAGS])
  ])
  AS_IF([test "$have_fftw" = yes], [AC_DEFINE([HAVE_FFTW], [1], [FFTW 3 is available.])])
])

# PERFLAB_ZYDIS: version 4, which decodes x86 instructions for the diagnosis of CPU cases.
AC_DEFUN([PERFLAB_ZYDIS], [
  AC_ARG_WITH([zydis], [AS_HELP_STRING([--without-zydis], [build without Zydis])])
  have_zydis=no
  AS_IF([test "$with_zydis" != no],
        [AC_CHECK_HEADER([Zydis/Zydis.h],
                         [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull], [have_zydis=yes])])])
  AS_IF([test "$have_zydis" = yes], [
    AC_SUBST([ZYDIS_LIBS], [-lZydis])
    AC_DEFINE([HAVE_ZYDIS], [1], [Zydis 4 is available.])
  ], [test "$with_zydis" = yes], [AC_MSG_ERROR([--with-zydis was given, but Zydis 4 was not found])])
])

# PERFLAB_LIBXSMM: version 1 or 2. The first calls a BLAS unless its own stand-in for one is linked.
AC_DEFUN([PERFLAB_LIBXSMM], [
  AC_ARG_WITH([libxsmm], [AS_HELP_STRING([--without-libxsmm], [build without LIBXSMM])])
  have_libxsmm=no
  AS_IF([test "$with_libxsmm" != no],
        [PKG_CHECK_MODULES([LIBXSMM], [libxsmm >= 1.17], [have_libxsmm=yes], [:])])
  AS_IF([test "$have_libxsmm" = yes], [
    PKG_CHECK_EXISTS([libxsmm < 2], [LIBXSMM_LIBS="$LIBXSMM_LIBS -lxsmmnoblas"])
    AC_CHECK_LIB([xsmm], [libxsmm_init], [:], [have_libxsmm=no LIBXSMM_LIBS=], [$LIBXSMM_LIBS])
  ])
  AS_IF([test "$have_libxsmm" = yes], [
    AC_DEFINE([HAVE_LIBXSMM], [1], [LIBXSMM is available.])
  ], [test "$with_libxsmm" = yes],
     [AC_MSG_ERROR([--with-libxsmm was given, but LIBXSMM was not found])])
])

# PERFLAB_OLD_HYPOT: glibc 2.35 gave hypot a new symbol version, which differs only in how it
# reports an overflow. That alone would keep a build from Debian 12 off RHEL 9, which has 2.34.
AC_DEFUN([PERFLAB_OLD_HYPOT], [
  AC_MSG_CHECKING([for the first version of hypot])
  old_hypot=no
  for version in GLIBC_2.2.5 GLIBC_2.17; do
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <math.h>
                                      __asm__(".symver hypot, hypot@$version");
                                      volatile double x;]], [[return hypot(x, x) > 0;]])],
                   [old_hypot=$version
                    AC_DEFINE_UNQUOTED([OLD_HYPOT], ["hypot@$version"], [The first hypot of glibc.])
                    break])
  done
  AC_MSG_RESULT([$old_hypot])
  AH_BOTTOM([#ifdef OLD_HYPOT
__asm__(".symver hypot, " OLD_HYPOT);
#endif])
])
