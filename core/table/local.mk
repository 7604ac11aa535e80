libcore_a_SOURCES += \
	core/table/pivot.c core/table/pivot.h \
	core/table/pivot_grid.c \
	core/table/spec.c core/table/spec.h \
	core/table/tables.c core/table/tables.h
