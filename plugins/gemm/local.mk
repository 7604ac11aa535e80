plugin_LTLIBRARIES += plugins/gemm.la
plugins_gemm_la_SOURCES = \
	plugins/gemm/arguments.h \
	plugins/gemm/gemm.h \
	plugins/gemm/inputs.c plugins/gemm/inputs.h \
	plugins/gemm/naive.c \
	plugins/gemm/plugin.c \
	plugins/gemm/probe.c plugins/gemm/probe.h \
	plugins/gemm/regtile.c \
	plugins/gemm/simple.c \
	plugins/gemm/split.c \
	plugins/gemm/split_route.c plugins/gemm/split_route.h \
	plugins/gemm/tiling.c plugins/gemm/tiling.h \
	plugins/gemm/verify.c plugins/gemm/verify.h \
	plugins/gemm/blas.c \
	plugins/gemm/blas_threads.c plugins/gemm/blas_threads.h \
	plugins/gemm/clblast.c \
	plugins/gemm/cublas.c
GEMM_KERNELS = \
	plugins/gemm/regtile_source.c \
	plugins/gemm/simple_fatbin.c \
	plugins/gemm/split_source.c
nodist_plugins_gemm_la_SOURCES = $(GEMM_KERNELS)
plugins_gemm_la_LDFLAGS = $(PLUGIN_LINK)
plugins_gemm_la_LIBADD = $(LINKED_BLAS_LIBS)
EXTRA_DIST += \
	plugins/gemm/hopper.cuh \
	plugins/gemm/regtile.cu \
	plugins/gemm/simple.cu \
	plugins/gemm/split.cu \
	plugins/gemm/split_fetch.cuh \
	plugins/gemm/split_panels.cuh \
	plugins/gemm/split_parts.cuh \
	plugins/gemm/split_plain.cuh \
	plugins/gemm/split_ring.cuh \
	plugins/gemm/split_shallow.cuh \
	plugins/gemm/split_small.cuh \
	plugins/gemm/split_thin.cuh \
	plugins/gemm/split_tiles.cuh \
	plugins/gemm/split_totals.cuh \
	plugins/gemm/sum_slices.cuh
CLEANFILES += $(GEMM_KERNELS)

dist_configs_DATA += configs/gemm.ini configs/gemm-tune.ini configs/scaling.ini

UNIT_TESTS += tests/unit/test_gemm tests/unit/test_gemm_rounded
tests_unit_test_gemm_rounded_SOURCES = \
	tests/unit/test_gemm_rounded.c \
	plugins/gemm/inputs.c \
	plugins/gemm/probe.c \
	plugins/gemm/verify.c
# Flags of its own keep these objects apart from the plugin's.
tests_unit_test_gemm_rounded_CFLAGS = $(AM_CFLAGS)

UNIT_TESTS += tests/unit/test_gemm_routes
tests_unit_test_gemm_routes_SOURCES = tests/unit/test_gemm_routes.c plugins/gemm/split_route.c
tests_unit_test_gemm_routes_CFLAGS = $(AM_CFLAGS)
