libworker_a_SOURCES += \
	core/device/allowance.c core/device/allowance.h \
	core/device/compiler.c core/device/compiler.h \
	core/device/cpu.c core/device/device.h \
	core/device/energy.c core/device/energy.h \
	core/device/error.c \
	core/device/evict.c core/device/evict.h \
	core/device/support.h \
	core/device/threads.c core/device/threads.h

if HAVE_CUDA
libworker_a_SOURCES += \
	core/device/gpu.c core/device/gpu_private.h \
	core/device/gpu_module.c \
	core/device/gpu_timing.c
nodist_libworker_a_SOURCES += core/device/support_kernels_fatbin.c
else
libworker_a_SOURCES += core/device/gpu_absent.c
endif
EXTRA_DIST += core/device/support_kernels.cu
CLEANFILES += core/device/support_kernels_fatbin.c

UNIT_TESTS += tests/unit/test_allowance
