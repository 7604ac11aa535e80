# PERFLAB_CUDA: finds the toolkit. Asked for and missing is an error; merely missing is not.
AC_DEFUN([PERFLAB_CUDA], [
  AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [the CUDA toolkit @<:@default: search@:>@])],
    [], [with_cuda=auto])
  AC_ARG_WITH([cuda-arch],
    [AS_HELP_STRING([--with-cuda-arch=LIST],
       [GPU architectures; the last also gets PTX, for later chips @<:@default: one of each
        family from 75 on that nvcc knows@:>@])],
    [], [with_cuda_arch=default])
  AC_ARG_VAR([NVCC], [the CUDA compiler])
  AC_ARG_VAR([NVCCFLAGS], [its flags])

  have_cuda=no
  cuda_summary="no (turned off)"
  AS_CASE([$with_cuda],
    [no], [NVCC=],
    [auto|yes], [AC_PATH_PROG([NVCC], [nvcc], [],
                   [${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin:/opt/cuda/bin])],
    [NVCC=$with_cuda/bin/nvcc])
  AS_IF([test "$with_cuda" != no], [
    cuda_summary="no (nvcc not found)"
    AS_IF([test -x "$NVCC"], [PERFLAB_CUDA_PROBE])
    AS_IF([test "$have_cuda" = no && test "$with_cuda" != auto],
          [AC_MSG_ERROR([--with-cuda=$with_cuda: $cuda_summary])])
  ])
  AM_CONDITIONAL([HAVE_CUDA], [test "$have_cuda" = yes])
  AM_CONDITIONAL([HAVE_CUPTI], [test "$ac_cv_header_cupti_activity_h" = yes])
  AM_CONDITIONAL([HAVE_RANGE_PROFILER], [test "$ac_cv_header_cupti_range_profiler_h" = yes])
  AC_SUBST([CUDA_CPPFLAGS])
  AC_SUBST([CUDA_LIBDIR])
  AC_SUBST([CUDA_GENCODE])
  AC_SUBST([CUDART_LIBS])
])

AC_DEFUN([PERFLAB_CUDA_PROBE], [
  # The toolkit has no pkg-config files, but nvcc tells where it lives.
  cuda_settings=`"$NVCC" --dryrun -x cu -c /dev/null 2>&1`
  cuda_top=`echo "$cuda_settings" | sed -n 's/^#\$ TOP=//p' | tail -n 1`
  cuda_top=`cd "${cuda_top:-/usr}" && pwd`
  # Other folders in targets/ are for cross-compiling.
  cuda_target=`echo "$cuda_settings" | sed -n 's/^#\$ _TARGET_DIR_=//p' | tail -n 1`
  for cuda_dir in "$cuda_top${cuda_target:+/$cuda_target}" "$cuda_top"; do
    test -f "$cuda_dir/include/cuda_runtime_api.h" && break
  done
  CUDA_LIBDIR=$cuda_dir/lib
  test -f "$cuda_dir/lib64/libcudart_static.a" && CUDA_LIBDIR=$cuda_dir/lib64
  test "$cuda_dir" = /usr || CUDA_CPPFLAGS="-isystem $cuda_dir/include"
  test -d "$cuda_top/extras/CUPTI/include" &&
    CUDA_CPPFLAGS="$CUDA_CPPFLAGS -isystem $cuda_top/extras/CUPTI/include"
  CUDART_LIBS="-L$CUDA_LIBDIR -lcudart_static -ldl -lrt -lpthread"

  perflab_saved_CPPFLAGS=$CPPFLAGS
  perflab_saved_LIBS=$LIBS
  CPPFLAGS="$CUDA_CPPFLAGS $CPPFLAGS"
  LIBS="$CUDART_LIBS $LIBS"
  AC_MSG_CHECKING([for the runtime of CUDA 12 or later])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cuda_runtime_api.h>
                                    #if CUDART_VERSION < 12000
                                    #error too old
                                    #endif]], [[return cudaFree(0);]])],
                 [have_cuda=yes], [cuda_summary="no (no runtime of CUDA 12 or later in $cuda_dir)"])
  AC_MSG_RESULT([$have_cuda])
  AS_IF([test "$have_cuda" = yes], [PERFLAB_CUDA_ARCHITECTURES])
  AS_IF([test "$have_cuda" = yes], [
    AC_DEFINE([HAVE_CUDA], [1], [The CUDA runtime is available.])
    AC_CHECK_HEADERS([nvrtc.h cupti_activity.h cupti_range_profiler.h])
    PERFLAB_CUDA_LIBRARY([CUBLAS], [cublas_v2.h])
    PERFLAB_CUDA_LIBRARY([CUFFT], [cufft.h])
    PERFLAB_CUDA_LIBRARY([CURAND], [curand.h])
  ], [CUDA_CPPFLAGS= CUDART_LIBS=])
  CPPFLAGS=$perflab_saved_CPPFLAGS
  LIBS=$perflab_saved_LIBS
])

AC_DEFUN([PERFLAB_CUDA_ARCHITECTURES], [
  cuda_arch_is_given=yes
  # Code serves the later chips of its major version, but Jetson's chips need their own.
  AS_IF([test "$with_cuda_arch" = default], [
    cuda_arch_is_given=no
    with_cuda_arch=75,80
    cuda_later="90a 100 120"
    test "`uname -m`" = aarch64 && cuda_later="87 90a 100 101 110 120"
    cuda_known=`"$NVCC" --list-gpu-code`
    for cuda_arch in $cuda_later; do
      echo "$cuda_known" | grep -qx "sm_${cuda_arch%a}" && with_cuda_arch=$with_cuda_arch,$cuda_arch
    done])
  CUDA_GENCODE=
  for cuda_arch in `echo "$with_cuda_arch" | sed 's/sm_//g; s/[[,;]]/ /g'`; do
    CUDA_GENCODE="$CUDA_GENCODE -gencode=arch=compute_$cuda_arch,code=sm_$cuda_arch"
  done
  cuda_arch=`echo "$cuda_arch" | tr -cd 0-9`
  CUDA_GENCODE="$CUDA_GENCODE -gencode=arch=compute_$cuda_arch,code=compute_$cuda_arch"
  AC_MSG_CHECKING([whether nvcc compiles for $with_cuda_arch])
  echo '__global__ void nothing() {}' >conftest.cu
  AS_IF(["$NVCC" $NVCCFLAGS $CUDA_GENCODE --fatbin -o conftest.fatbin conftest.cu >&AS_MESSAGE_LOG_FD 2>&1],
        [cuda_summary="$cuda_dir, for $with_cuda_arch"],
        [have_cuda=no cuda_summary="no (nvcc cannot compile for $with_cuda_arch: see config.log)"])
  rm -f conftest.cu conftest.fatbin
  AC_MSG_RESULT([$have_cuda])
  AS_IF([test "$have_cuda" = no && test "$cuda_arch_is_given" = yes],
        [AC_MSG_ERROR([nvcc cannot compile for --with-cuda-arch=$with_cuda_arch: see config.log])])
])

# PERFLAB_CUDA_LIBRARY(NAME, header): defines HAVE_NAME. The library itself is opened at run time.
AC_DEFUN([PERFLAB_CUDA_LIBRARY], [
  AC_CHECK_HEADER([$2], [AC_DEFINE([HAVE_$1], [1], [$2 is available.])])
])
