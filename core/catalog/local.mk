libcore_a_SOURCES += \
	core/catalog/catalog.c core/catalog/catalog.h \
	core/catalog/plugin_info.c core/catalog/plugin_info.h \
	core/catalog/table_check.c core/catalog/table_check.h
