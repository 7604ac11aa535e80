perflab_SOURCES += \
	core/cli/check_cases.c core/cli/check_cases.h \
	core/cli/check_command.c \
	core/cli/check_plan.c core/cli/check_plan.h \
	core/cli/check_sanitize.c core/cli/check_sanitize.h \
	core/cli/command.c core/cli/command.h \
	core/cli/compare_command.c \
	core/cli/compare_live.c core/cli/compare_live.h \
	core/cli/explain_command.c \
	core/cli/export_command.c \
	core/cli/import_command.c \
	core/cli/list_command.c \
	core/cli/machine_command.c \
	core/cli/merge_command.c \
	core/cli/new_command.c \
	core/cli/paragraph.c core/cli/paragraph.h \
	core/cli/planning.c core/cli/planning.h \
	core/cli/plot_command.c \
	core/cli/profile_command.c \
	core/cli/provenance.c core/cli/provenance.h \
	core/cli/race_command.c \
	core/cli/run_command.c core/cli/run_command.h \
	core/cli/run_job.c core/cli/run_job.h \
	core/cli/show_command.c \
	core/cli/sources.c core/cli/sources.h \
	core/cli/submit_command.c \
	core/cli/watch.c core/cli/watch.h

templatedir = $(pkgdatadir)/core/cli/template
dist_template_DATA = \
	core/cli/template/Makefile \
	core/cli/template/kernel-files.c \
	core/cli/template/kernel-files.cu \
	core/cli/template/kernel-files.ini \
	core/cli/template/my-kernel.c \
	core/cli/template/my-kernel.ini \
	core/cli/template/python-files.ini \
	core/cli/template/python-files.py
