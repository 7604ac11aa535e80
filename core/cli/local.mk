perflab_SOURCES += \
	core/cli/command.c core/cli/command.h
