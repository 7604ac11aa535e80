libcommon_a_SOURCES += \
	core/protocol/backends.c core/protocol/backends.h \
	core/protocol/elements.c core/protocol/elements.h \
	core/protocol/fingerprint.c core/protocol/fingerprint.h \
	core/protocol/hot_lines.c core/protocol/hot_lines.h \
	core/protocol/kernel_list.c core/protocol/kernel_list.h \
	core/protocol/metrics.c core/protocol/metrics.h \
	core/protocol/plugin_info.c core/protocol/plugin_info.h \
	core/protocol/reply.c core/protocol/reply.h \
	core/protocol/request.c core/protocol/request.h \
	core/protocol/scratch.h \
	core/protocol/status.c core/protocol/status.h \
	core/protocol/warning_codes.c core/protocol/warning_codes.h \
	core/protocol/wire.h

UNIT_TESTS += tests/unit/test_protocol

UNIT_TESTS += tests/unit/test_elements
