libcore_a_SOURCES += \
	core/query/captions.c core/query/captions.h \
	core/query/check.c core/query/check.h \
	core/query/geomean.c core/query/geomean.h \
	core/query/keys.c core/query/keys.h \
	core/query/measure.c core/query/measure.h \
	core/query/query.c core/query/query.h \
	core/query/roles.c core/query/roles.h \
	core/query/section.c core/query/section.h \
	core/query/selection.c core/query/selection.h \
	core/query/units.h \
	core/query/view.c core/query/view.h

UNIT_TESTS += tests/unit/test_query
