libcore_a_SOURCES += \
	core/results/cases_file.c core/results/cases_file.h \
	core/results/ceiling.c core/results/ceiling.h \
	core/results/fields.c core/results/fields.h \
	core/results/folder_files.c core/results/folder_files.h \
	core/results/folder_writer.c core/results/folder_writer.h \
	core/results/host.c core/results/host.h \
	core/results/identity.c core/results/identity.h \
	core/results/import.c core/results/import.h \
	core/results/importer.c core/results/importer.h \
	core/results/import_file.c \
	core/results/import_gbench.c \
	core/results/import_gbench_name.c core/results/import_gbench_name.h \
	core/results/import_keys.c \
	core/results/import_nvbench.c \
	core/results/import_t4.c \
	core/results/pooling.c core/results/pooling.h \
	core/results/record.c core/results/record.h \
	core/results/cross_checks.c core/results/cross_checks.h \
	core/results/record_turns.c core/results/record_turns.h \
	core/results/results.c core/results/results.h \
	core/results/resume.c core/results/resume.h \
	core/results/run_file.c core/results/run_file.h \
	core/results/speedups.c core/results/speedups.h \
	core/results/study.c core/results/study.h
