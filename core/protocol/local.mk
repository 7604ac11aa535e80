libcore_a_SOURCES += \
	core/protocol/plugin_info.c core/protocol/plugin_info.h \
	core/protocol/warning_codes.c \
	core/protocol/wire.h
