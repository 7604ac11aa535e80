libcore_a_SOURCES += \
	core/chart/layout/axis.c core/chart/layout/axis.h \
	core/chart/layout/figure.c core/chart/layout/figure.h \
	core/chart/layout/page.c core/chart/layout/page.h \
	core/chart/layout/placement.c core/chart/layout/placement.h \
	core/chart/layout/style.c core/chart/layout/style.h \
	core/chart/layout/typeset.c core/chart/layout/typeset.h
