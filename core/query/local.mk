libcore_a_SOURCES += \
	core/query/check.c core/query/check.h \
	core/query/keys.c core/query/keys.h \
	core/query/measure.c core/query/measure.h \
	core/query/roles.c core/query/roles.h \
	core/query/section.c core/query/section.h
