libcore_a_SOURCES += \
	core/compare/changes.c core/compare/changes.h \
	core/compare/differences.c \
	core/compare/listing.c
