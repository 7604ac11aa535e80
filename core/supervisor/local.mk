libcore_a_SOURCES += \
	core/supervisor/case_json.c core/supervisor/case_json.h \
	core/supervisor/catalog.c core/supervisor/catalog.h \
	core/supervisor/findings.c core/supervisor/findings.h \
	core/supervisor/machine.c core/supervisor/machine.h \
	core/supervisor/machine_failure.c core/supervisor/machine_failure.h \
	core/supervisor/progress.c core/supervisor/progress.h \
	core/supervisor/requests.c \
	core/supervisor/run_state.h \
	core/supervisor/roof_warnings.c \
	core/supervisor/scouting.c core/supervisor/scouting.h \
	core/supervisor/scratch_folder.c core/supervisor/scratch_folder.h \
	core/supervisor/scrutiny.c core/supervisor/scrutiny.h \
	core/supervisor/signals.c core/supervisor/signals.h \
	core/supervisor/store.c \
	core/supervisor/table_check.c core/supervisor/table_check.h \
	core/supervisor/worker_ask.c \
	core/supervisor/worker_process.c core/supervisor/worker_process.h
