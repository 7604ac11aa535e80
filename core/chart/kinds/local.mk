libcore_a_SOURCES += \
	core/chart/kinds/accuracy.c \
	core/chart/kinds/annotations.c core/chart/kinds/annotations.h \
	core/chart/kinds/bars.c core/chart/kinds/bars.h \
	core/chart/kinds/case_series.c core/chart/kinds/case_series.h \
	core/chart/kinds/history.c \
	core/chart/kinds/input.c core/chart/kinds/input.h \
	core/chart/kinds/kinds.c core/chart/kinds/kinds.h \
	core/chart/kinds/legend.c core/chart/kinds/legend.h \
	core/chart/kinds/roof_lines.c core/chart/kinds/roof_lines.h \
	core/chart/kinds/roofline.c \
	core/chart/kinds/spec.h \
	core/chart/kinds/sweep.c core/chart/kinds/sweep.h \
	core/chart/kinds/sweep_columns.c \
	core/chart/kinds/sweep_rows.c \
	core/chart/kinds/transfer_memory.c \
	core/chart/kinds/tuning.c
