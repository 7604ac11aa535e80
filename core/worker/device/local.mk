libworker_a_SOURCES += \
	core/worker/device/backends.c core/worker/device/backends.h \
	core/worker/device/code_cache.c core/worker/device/code_cache.h \
	core/worker/device/compiler.c core/worker/device/compiler.h \
	core/worker/device/device.c core/worker/device/device.h \
	core/worker/device/element_loops.h \
	core/worker/device/included_files.c core/worker/device/included_files.h \
	core/worker/device/library_search.c core/worker/device/library_search.h \
	core/worker/device/support.h \
	core/worker/device/system_files.c core/worker/device/system_files.h \
	core/worker/device/cpu/cgroup_limits.c core/worker/device/cpu/cgroup_limits.h \
	core/worker/device/cpu/core_order.c core/worker/device/cpu/core_order.h \
	core/worker/device/cpu/cpu.c \
	core/worker/device/cpu/cpu_state.c core/worker/device/cpu/cpu_state.h \
	core/worker/device/cpu/evict.c core/worker/device/cpu/evict.h \
	core/worker/device/cpu/footprint.c core/worker/device/cpu/footprint.h \
	core/worker/device/cpu/threads.c core/worker/device/cpu/threads.h \
	core/worker/device/cpu/usage.c core/worker/device/cpu/usage.h \
	core/worker/device/cuda/counter_table.c core/worker/device/cuda/counter_table.h \
	core/worker/device/cuda/driver_cache.c core/worker/device/cuda/driver_cache.h \
	core/worker/device/cuda/energy.c core/worker/device/cuda/energy.h \
	core/worker/device/cuda/lines/access_pattern.c core/worker/device/cuda/lines/access_pattern.h \
	core/worker/device/cuda/lines/cubin.c core/worker/device/cuda/lines/cubin.h \
	core/worker/device/cuda/lines/executed_work.c core/worker/device/cuda/lines/executed_work.h \
	core/worker/device/cuda/lines/line_blame.c core/worker/device/cuda/lines/line_blame.h \
	core/worker/device/cuda/lines/line_table.c core/worker/device/cuda/lines/line_table.h \
	core/worker/device/cuda/lines/probes.c core/worker/device/cuda/lines/probes.h \
	core/worker/device/cuda/lines/ptx.c core/worker/device/cuda/lines/ptx.h \
	core/worker/device/cuda/lines/sass.c core/worker/device/cuda/lines/sass.h \
	core/worker/device/cuda/lines/user_source.c core/worker/device/cuda/lines/user_source.h \
	core/worker/device/cuda/nvrtc.c \
	core/worker/device/cuda/nvrtc_facts.h \
	core/worker/device/cuda/toolkit.c core/worker/device/cuda/toolkit.h \
	core/worker/device/opencl/opencl_image.h

if HAVE_CUDA
libworker_a_SOURCES += \
	core/worker/device/cuda/cuda.c \
	core/worker/device/cuda/cuda_cache.c \
	core/worker/device/cuda/cuda_errors.c \
	core/worker/device/cuda/cuda_module.c \
	core/worker/device/cuda/cuda_occupancy.c \
	core/worker/device/cuda/cuda_private.h \
	core/worker/device/cuda/cuda_profilers.c \
	core/worker/device/cuda/cuda_timing.c \
	core/worker/device/cuda/cuda_trace.c \
	core/worker/device/cuda/cupti_library.c core/worker/device/cuda/cupti_library.h \
	core/worker/device/cuda/profiled_call.c
if HAVE_CUPTI
libworker_a_SOURCES += \
	core/worker/device/cuda/cuda_lines.c \
	core/worker/device/cuda/cupti_launches.c core/worker/device/cuda/cupti_launches.h \
	core/worker/device/cuda/cupti_sampling.c core/worker/device/cuda/cupti_sampling.h \
	core/worker/device/cuda/cupti_timeline.c \
	core/worker/device/cuda/instrumented_call.c core/worker/device/cuda/instrumented_call.h
endif
if HAVE_RANGE_PROFILER
libworker_a_SOURCES += \
	core/worker/device/cuda/cupti_counters.c \
	core/worker/device/cuda/cupti_schedule.c core/worker/device/cuda/cupti_schedule.h
endif
nodist_libworker_a_SOURCES += core/worker/device/cuda/support_kernels_fatbin.c
endif
EXTRA_DIST += core/worker/device/c_stand_ins/string core/worker/device/cuda/support_kernels.cu
CLEANFILES += core/worker/device/cuda/support_kernels_fatbin.c
core/worker/device/cuda/support_kernels_fatbin.c: core/worker/device/support.h

if HAVE_OPENCL
libworker_a_SOURCES += \
	core/worker/device/opencl/opencl.c core/worker/device/opencl/opencl_private.h \
	core/worker/device/opencl/opencl_compiler.c \
	core/worker/device/opencl/opencl_loader.c \
	core/worker/device/opencl/opencl_memory.c \
	core/worker/device/opencl/opencl_program.c \
	core/worker/device/opencl/opencl_support.c \
	core/worker/device/opencl/opencl_timing.c
nodist_libworker_a_SOURCES += core/worker/device/opencl/opencl_support_source.c
endif
EXTRA_DIST += core/worker/device/opencl/opencl_support.cl
CLEANFILES += core/worker/device/opencl/opencl_support_source.c

UNIT_TESTS += tests/unit/test_allowance tests/unit/test_core_order tests/unit/test_kernel_facts
UNIT_TESTS += tests/unit/test_footprint tests/unit/test_gpu_lines
