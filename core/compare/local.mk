libcore_a_SOURCES += \
	core/compare/changes.c core/compare/changes.h \
	core/compare/differences.c \
	core/compare/duel.c core/compare/duel.h \
	core/compare/listing.c \
	core/compare/pairs.c core/compare/pairs.h
perflab_SOURCES += \
	core/compare/compare_command.c \
	core/compare/live.c core/compare/live.h
