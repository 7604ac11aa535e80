libcore_a_SOURCES += \
	core/run/paired_case.c core/run/paired_case.h \
	core/run/paired_rule.c core/run/paired_rule.h \
	core/run/run.c core/run/run.h
