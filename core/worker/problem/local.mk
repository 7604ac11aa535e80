libworker_a_SOURCES += \
	core/worker/problem/buffers.c core/worker/problem/buffers.h \
	core/worker/problem/case_result.c \
	core/worker/problem/guarded.c core/worker/problem/guarded.h \
	core/worker/problem/instance.c core/worker/problem/instance.h \
	core/worker/problem/kernels.c core/worker/problem/kernels.h \
	core/worker/problem/loaded_plugin.c core/worker/problem/loaded_plugin.h \
	core/worker/problem/numbers.c core/worker/problem/numbers.h \
	core/worker/problem/pinning.c core/worker/problem/pinning.h \
	core/worker/problem/problem.c core/worker/problem/problem.h \
	core/worker/problem/saved_inputs.c core/worker/problem/saved_inputs.h \
	core/worker/problem/services.c core/worker/problem/services.h \
	core/worker/problem/staging.c \
	core/worker/problem/transfers.c

UNIT_TESTS += tests/unit/test_mirrors
