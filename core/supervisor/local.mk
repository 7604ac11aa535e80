libcore_a_SOURCES += \
	core/supervisor/case_json.c core/supervisor/case_json.h \
	core/supervisor/catalog.c core/supervisor/catalog.h \
	core/supervisor/fork_server.c core/supervisor/fork_server.h \
	core/supervisor/interpreter.c core/supervisor/interpreter.h \
	core/supervisor/isolation.c core/supervisor/isolation.h \
	core/supervisor/machine.c core/supervisor/machine.h \
	core/supervisor/machine_failure.c core/supervisor/machine_failure.h \
	core/supervisor/perturbation.c core/supervisor/perturbation.h \
	core/supervisor/profiler_results.c core/supervisor/profiler_results.h \
	core/supervisor/progress.c core/supervisor/progress.h \
	core/supervisor/requests.c \
	core/supervisor/roof_warnings.c \
	core/supervisor/run_state.h \
	core/supervisor/scratch_folder.c core/supervisor/scratch_folder.h \
	core/supervisor/selection.c core/supervisor/selection.h \
	core/supervisor/signals.c core/supervisor/signals.h \
	core/supervisor/store.c \
	core/supervisor/stream_rules.c core/supervisor/stream_rules.h \
	core/supervisor/table_check.c core/supervisor/table_check.h \
	core/supervisor/thread_counts.c core/supervisor/thread_counts.h \
	core/supervisor/waiting_workers.c core/supervisor/waiting_workers.h \
	core/supervisor/worker_ask.c \
	core/supervisor/worker_pool.c core/supervisor/worker_pool.h \
	core/supervisor/worker_process.c core/supervisor/worker_process.h \
	core/supervisor/worker_start.c core/supervisor/worker_start.h

UNIT_TESTS += tests/unit/test_supervisor_rules
