# The CPU libraries that single variants need. Without one, those variants are skipped.

# PERFLAB_BLAS: OpenBLAS, or the CBLAS that BLAS_CFLAGS and BLAS_LIBS name.
AC_DEFUN([PERFLAB_BLAS], [
  AC_ARG_WITH([blas], [AS_HELP_STRING([--without-blas], [build without a CBLAS])])
  have_blas=no
  AS_IF([test "$with_blas" != no], [PKG_CHECK_MODULES([BLAS], [openblas], [have_blas=yes], [:])])
  AS_IF([test "$have_blas" = yes], [
    AC_DEFINE([HAVE_CBLAS], [1], [A CBLAS is available.])
  ], [test "$with_blas" = yes], [AC_MSG_ERROR([--with-blas was given, but no CBLAS was found])])
])

# PERFLAB_FFTW: both precisions, threaded through OpenMP so that it shares the core's pinned pool.
AC_DEFUN([PERFLAB_FFTW], [
  AC_ARG_WITH([fftw], [AS_HELP_STRING([--without-fftw], [build without FFTW, which is GPL])])
  have_fftw=no
  AS_IF([test "$with_fftw" != no],
        [PKG_CHECK_MODULES([FFTW], [fftw3 fftw3f], [have_fftw=yes], [:])])
  AS_IF([test "$have_fftw" = yes], [
    AC_CHECK_LIB([fftw3_omp], [fftw_init_threads],
                 [FFTW_LIBS="-lfftw3_omp -lfftw3f_omp $FFTW_LIBS"],
                 [have_fftw=no FFTW_LIBS=], [$FFTW_LIBS $OPENMP_CFLAGS])
  ])
  AS_IF([test "$have_fftw" = yes], [AC_DEFINE([HAVE_FFTW], [1], [FFTW 3 is available.])],
        [test "$with_fftw" = yes], [AC_MSG_ERROR([--with-fftw was given, but FFTW was not found])])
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
