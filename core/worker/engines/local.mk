libworker_a_SOURCES += \
	core/worker/engines/answers.c core/worker/engines/answers.h \
	core/worker/engines/calls.c core/worker/engines/calls.h \
	core/worker/engines/case_scope.c core/worker/engines/case_scope.h \
	core/worker/engines/comparison.c core/worker/engines/comparison.h \
	core/worker/engines/coroutine.c core/worker/engines/coroutine.h \
	core/worker/engines/default_tolerance.c core/worker/engines/default_tolerance.h \
	core/worker/engines/engines.c core/worker/engines/engines.h \
	core/worker/engines/fills.c core/worker/engines/fills.h \
	core/worker/engines/ini_code.c core/worker/engines/ini_code.h \
	core/worker/engines/ini_variant.c \
	core/worker/engines/kernelbench.c core/worker/engines/kernelbench.h \
	core/worker/engines/loader.c core/worker/engines/loader.h \
	core/worker/engines/plugin_variant.c \
	core/worker/engines/python_adapter.c core/worker/engines/python_adapter.h \
	core/worker/engines/python_code.c core/worker/engines/python_code.h \
	core/worker/engines/reference_cache.c core/worker/engines/reference_cache.h \
	core/worker/engines/shared_libraries.c core/worker/engines/shared_libraries.h \
	core/worker/engines/statements.c core/worker/engines/statements.h \
	core/worker/engines/toolchain.c core/worker/engines/toolchain.h \
	core/worker/engines/variant_library.c core/worker/engines/variant_library.h \
	core/worker/engines/workload.c core/worker/engines/workload.h \
	core/worker/engines/workload_code.c core/worker/engines/workload_code.h \
	core/worker/engines/workload_inputs.c core/worker/engines/workload_inputs.h
