libworker_a_SOURCES += \
	core/ceilings/ceilings.h \
	core/ceilings/cpu.c \
	core/ceilings/cpu_kernels.c core/ceilings/cpu_kernels.h \
	core/ceilings/cpu_loops.h \
	core/ceilings/gpu.c \
	core/ceilings/gpu_kernels.h \
	core/ceilings/roofs.c core/ceilings/roofs.h
nodist_libworker_a_SOURCES += core/ceilings/gpu_kernels_fatbin.c
EXTRA_DIST += core/ceilings/gpu_kernels.cu core/ceilings/gpu_tensor.cuh
CLEANFILES += core/ceilings/gpu_kernels_fatbin.c

UNIT_TESTS += tests/unit/test_ceilings
