libcore_a_SOURCES += core/supervisor/protocol.h
