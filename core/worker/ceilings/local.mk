libworker_a_SOURCES += \
	core/worker/ceilings/best_rates.c core/worker/ceilings/best_rates.h \
	core/worker/ceilings/ceilings.h \
	core/worker/ceilings/cpu_ceilings.c \
	core/worker/ceilings/cpu_kernels.c core/worker/ceilings/cpu_kernels.h \
	core/worker/ceilings/cpu_loops.h \
	core/worker/ceilings/gpu_ceilings.c \
	core/worker/ceilings/gpu_kernels.h
CEILING_KERNELS = \
	core/worker/ceilings/gpu_kernels_fatbin.c \
	core/worker/ceilings/opencl_kernels_source.c
nodist_libworker_a_SOURCES += $(CEILING_KERNELS)
EXTRA_DIST += core/worker/ceilings/gpu_kernels.cu core/worker/ceilings/gpu_tensor.cuh
EXTRA_DIST += core/worker/ceilings/opencl_kernels.cl
CLEANFILES += $(CEILING_KERNELS)

UNIT_TESTS += tests/unit/test_ceilings
