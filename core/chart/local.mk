libcore_a_SOURCES += \
	core/chart/annotation_syntax.c core/chart/annotation_syntax.h \
	core/chart/builder.c core/chart/builder.h \
	core/chart/charts.c core/chart/charts.h \
	core/chart/facets.c \
	core/chart/suite_charts.c \
	core/chart/panels.c \
	core/chart/sections.c core/chart/sections.h

UNIT_TESTS += tests/unit/test_chart_layout tests/unit/test_chart_text
EXTRA_DIST += bench/charts.sh
