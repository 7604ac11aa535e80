plugin_LTLIBRARIES += plugins/array-beam.la
plugins_array_beam_la_SOURCES = \
	plugins/array-beam/cpu.c plugins/array-beam/variants.h \
	plugins/array-beam/fast.h \
	plugins/array-beam/generate.c plugins/array-beam/generate.h \
	plugins/array-beam/gpu.c \
	plugins/array-beam/observation.c plugins/array-beam/observation.h \
	plugins/array-beam/plugin.c \
	plugins/array-beam/problem.c plugins/array-beam/problem.h \
	plugins/array-beam/reference.c plugins/array-beam/reference.h \
	plugins/array-beam/simd.c plugins/array-beam/simd.h plugins/array-beam/simd_kernel.inc \
	plugins/array-beam/sky.h \
	plugins/array-beam/table.h plugins/array-beam/table_plan.c plugins/array-beam/table_plan.h
nodist_plugins_array_beam_la_SOURCES = \
	plugins/array-beam/plain_fatbin.c plugins/array-beam/tuned_fatbin.c
plugins_array_beam_la_LDFLAGS = $(PLUGIN_LINK)
EXTRA_DIST += \
	plugins/array-beam/fast.cuh plugins/array-beam/kernels.cuh plugins/array-beam/plain.cu \
	plugins/array-beam/table.cuh plugins/array-beam/table_fill.cuh \
	plugins/array-beam/table_read.cuh plugins/array-beam/tuned.cu
CLEANFILES += $(nodist_plugins_array_beam_la_SOURCES)

dist_configs_DATA += configs/array-beam.ini
UNIT_TESTS += tests/unit/test_array_beam
