libcore_a_SOURCES += \
	core/results/folder_writer.c core/results/folder_writer.h \
	core/results/identity.c core/results/identity.h \
	core/results/line.c core/results/line.h \
	core/results/record.c core/results/record.h \
	core/results/results.c core/results/results.h \
	core/results/resume.c core/results/resume.h \
	core/results/roof.c core/results/roof.h \
	core/results/speedups.c core/results/speedups.h \
	core/results/study.c core/results/study.h
