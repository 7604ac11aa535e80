# PERFLAB_OPENCL: only headers are needed, since the loader and CLBlast are opened at run time.
AC_DEFUN([PERFLAB_OPENCL], [
  AC_ARG_WITH([opencl], [AS_HELP_STRING([--without-opencl], [build without OpenCL and CLBlast])])
  AC_DEFINE([CL_TARGET_OPENCL_VERSION], [120], [The oldest OpenCL that a driver may have.])
  have_opencl=no
  have_clblast=no
  AS_IF([test "$with_opencl" != no], [AC_CHECK_HEADER([CL/cl.h], [have_opencl=yes])])
  AS_IF([test "$have_opencl" = yes], [
    AC_DEFINE([HAVE_OPENCL], [1], [The OpenCL headers are available.])
    AC_CHECK_HEADER([clblast_c.h], [
      have_clblast=yes
      AC_DEFINE([HAVE_CLBLAST], [1], [The header of CLBlast is available.])
    ])
  ], [test "$with_opencl" = yes], [AC_MSG_ERROR([--with-opencl was given, but CL/cl.h was not found])])
  AM_CONDITIONAL([HAVE_OPENCL], [test "$have_opencl" = yes])
  AC_CHECK_HEADER([CL/cl_layer.h])
  AM_CONDITIONAL([HAVE_OPENCL_LAYERS], [test "$ac_cv_header_CL_cl_layer_h" = yes])
])
