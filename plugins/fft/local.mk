plugin_LTLIBRARIES += plugins/fft.la
plugins_fft_la_SOURCES = \
	plugins/fft/convolution_plan.c plugins/fft/convolution_plan.h \
	plugins/fft/cpu.c plugins/fft/cpu.h \
	plugins/fft/fftw_library.c plugins/fft/fftw_library.h \
	plugins/fft/folding.c \
	plugins/fft/gpu.c plugins/fft/gpu.h \
	plugins/fft/kernel_plan.c plugins/fft/kernel_plan.h \
	plugins/fft/padding_plan.c plugins/fft/padding_plan.h \
	plugins/fft/pass_plan.c plugins/fft/pass_plan.h plugins/fft/passes.h \
	plugins/fft/plugin.c \
	plugins/fft/problem.h \
	plugins/fft/tile_plan.c plugins/fft/tile_plan.h \
	plugins/fft/tuned.c plugins/fft/tuned.h \
	plugins/fft/verify.c plugins/fft/verify.h \
	plugins/fft/wide.h \
	plugins/fft/windows.c
nodist_plugins_fft_la_SOURCES = plugins/fft/tuned_source.c
plugins_fft_la_LDFLAGS = $(PLUGIN_LINK)
EXTRA_DIST += \
	plugins/fft/butterfly.cuh plugins/fft/chip.cuh plugins/fft/convolution.cuh \
	plugins/fft/real_input.cuh plugins/fft/tile_access.cuh plugins/fft/tuned.cu
CLEANFILES += $(nodist_plugins_fft_la_SOURCES)

UNIT_TESTS += tests/unit/test_fft tests/unit/test_fft_plans
tests_unit_test_fft_plans_SOURCES = tests/unit/test_fft_plans.c \
	plugins/fft/convolution_plan.c plugins/fft/kernel_plan.c plugins/fft/padding_plan.c \
	plugins/fft/pass_plan.c plugins/fft/tile_plan.c
tests_unit_test_fft_plans_CFLAGS = $(AM_CFLAGS)

dist_configs_DATA += configs/classics.ini configs/fft.ini
