plugin_LTLIBRARIES += plugins/batchmm.la
plugins_batchmm_la_SOURCES = \
	plugins/batchmm/cpu.c plugins/batchmm/cpu.h \
	plugins/batchmm/gpu.c plugins/batchmm/gpu.h \
	plugins/batchmm/opencl.c plugins/batchmm/opencl.h \
	plugins/batchmm/operands.h \
	plugins/batchmm/plugin.c \
	plugins/batchmm/problem.h \
	plugins/batchmm/products.h \
	plugins/batchmm/simd.c plugins/batchmm/simd.h \
	plugins/batchmm/tiling.h \
	plugins/batchmm/verify.c plugins/batchmm/verify.h \
	plugins/batchmm/xsmm.c plugins/batchmm/xsmm.h
nodist_plugins_batchmm_la_SOURCES = \
	plugins/batchmm/naive_fatbin.c \
	plugins/batchmm/opencl_source.c \
	plugins/batchmm/tuned_source.c
plugins_batchmm_la_LDFLAGS = $(PLUGIN_LINK)
plugins_batchmm_la_LIBADD = $(LIBXSMM_LIBS)
EXTRA_DIST += plugins/batchmm/naive.cu plugins/batchmm/opencl.cl plugins/batchmm/tuned.cu
CLEANFILES += $(nodist_plugins_batchmm_la_SOURCES)

UNIT_TESTS += tests/unit/test_batchmm

dist_configs_DATA += configs/batchmm.ini
