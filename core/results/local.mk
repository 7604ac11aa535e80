libcore_a_SOURCES += \
	core/results/results.h \
	core/results/roof.c core/results/roof.h \
	core/results/study.h
