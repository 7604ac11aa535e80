libcore_a_SOURCES += \
	core/catalog/catalog.h \
	core/catalog/plugin_info.c core/catalog/plugin_info.h
