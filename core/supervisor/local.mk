libcore_a_SOURCES += \
	core/supervisor/case_json.c core/supervisor/case_json.h \
	core/supervisor/check_plan.c core/supervisor/check_plan.h \
	core/supervisor/folder.c core/supervisor/folder.h \
	core/supervisor/host.c core/supervisor/host.h \
	core/supervisor/planning.c core/supervisor/planning.h \
	core/supervisor/progress.c core/supervisor/progress.h \
	core/supervisor/protocol.h \
	core/supervisor/record.c \
	core/supervisor/requests.c \
	core/supervisor/resume.c core/supervisor/resume.h \
	core/supervisor/run.c core/supervisor/run.h \
	core/supervisor/signals.c core/supervisor/signals.h \
	core/supervisor/worker.c core/supervisor/worker.h
