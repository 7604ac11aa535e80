libcore_a_SOURCES += \
	core/chart/accuracy.c \
	core/chart/axis.c core/chart/axis.h \
	core/chart/charts.c core/chart/charts.h \
	core/chart/check.c core/chart/check.h \
	core/chart/draw.c core/chart/draw.h \
	core/chart/figure.c core/chart/figure.h \
	core/chart/measure.c core/chart/measure.h \
	core/chart/page.c core/chart/page.h \
	core/chart/placement.c core/chart/placement.h \
	core/chart/quote.c core/chart/quote.h \
	core/chart/roles.c core/chart/roles.h \
	core/chart/roofline.c \
	core/chart/roofs.c core/chart/roofs.h \
	core/chart/rows.c \
	core/chart/script.c core/chart/script.h \
	core/chart/selection.c core/chart/selection.h \
	core/chart/spec.c core/chart/spec.h \
	core/chart/strings.c core/chart/strings.h \
	core/chart/style.c core/chart/style.h \
	core/chart/subject.c core/chart/subject.h \
	core/chart/suggest.c core/chart/suggest.h \
	core/chart/sweep.c core/chart/sweep.h \
	core/chart/tracks.c core/chart/tracks.h \
	core/chart/tuning.c \
	core/chart/typeset.c core/chart/typeset.h

UNIT_TESTS += tests/unit/test_chart_layout tests/unit/test_chart_text
EXTRA_DIST += bench/charts.sh
