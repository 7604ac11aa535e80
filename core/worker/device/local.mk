libworker_a_SOURCES += \
	core/worker/device/cgroup_limits.c core/worker/device/cgroup_limits.h \
	core/worker/device/core_order.c core/worker/device/core_order.h \
	core/worker/device/code_cache.c core/worker/device/code_cache.h \
	core/worker/device/compiler.c core/worker/device/compiler.h \
	core/worker/device/counter_table.c core/worker/device/counter_table.h \
	core/worker/device/cpu_state.c core/worker/device/cpu_state.h \
	core/worker/device/footprint.c core/worker/device/footprint.h \
	core/worker/device/cpu.c \
	core/worker/device/device.h \
	core/worker/device/driver_cache.c core/worker/device/driver_cache.h \
	core/worker/device/element_loops.h \
	core/worker/device/energy.c core/worker/device/energy.h \
	core/worker/device/error.c \
	core/worker/device/evict.c core/worker/device/evict.h \
	core/worker/device/gpu.c \
	core/worker/device/included_files.c core/worker/device/included_files.h \
	core/worker/device/opencl_image.h \
	core/worker/device/support.h \
	core/worker/device/system_files.c core/worker/device/system_files.h \
	core/worker/device/threads.c core/worker/device/threads.h \
	core/worker/device/usage.c core/worker/device/usage.h

if HAVE_CUDA
libworker_a_SOURCES += \
	core/worker/device/cuda.c core/worker/device/cuda_private.h \
	core/worker/device/cuda_cache.c \
	core/worker/device/cuda_module.c \
	core/worker/device/cuda_occupancy.c \
	core/worker/device/cuda_timing.c \
	core/worker/device/cuda_tools.c \
	core/worker/device/cuda_trace.c \
	core/worker/device/cupti_library.c core/worker/device/cupti_library.h \
	core/worker/device/cupti_timeline.c
if HAVE_RANGE_PROFILER
libworker_a_SOURCES += \
	core/worker/device/cupti_counters.c \
	core/worker/device/cupti_schedule.c core/worker/device/cupti_schedule.h
else
libworker_a_SOURCES += core/worker/device/cupti_counters_absent.c
endif
nodist_libworker_a_SOURCES += core/worker/device/support_kernels_fatbin.c
else
libworker_a_SOURCES += core/worker/device/cuda_absent.c
endif
EXTRA_DIST += core/worker/device/c_stand_ins/string core/worker/device/support_kernels.cu
CLEANFILES += core/worker/device/support_kernels_fatbin.c

if HAVE_OPENCL
libworker_a_SOURCES += \
	core/worker/device/opencl.c core/worker/device/opencl_private.h \
	core/worker/device/opencl_compiler.c \
	core/worker/device/opencl_loader.c \
	core/worker/device/opencl_memory.c \
	core/worker/device/opencl_program.c \
	core/worker/device/opencl_support.c \
	core/worker/device/opencl_timing.c
nodist_libworker_a_SOURCES += core/worker/device/opencl_support_source.c
else
libworker_a_SOURCES += core/worker/device/opencl_absent.c
endif
EXTRA_DIST += core/worker/device/opencl_support.cl
CLEANFILES += core/worker/device/opencl_support_source.c

UNIT_TESTS += tests/unit/test_allowance tests/unit/test_core_order tests/unit/test_kernel_facts
UNIT_TESTS += tests/unit/test_footprint
