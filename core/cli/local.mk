perflab_SOURCES += \
	core/cli/check_command.c \
	core/cli/command.c core/cli/command.h \
	core/cli/list_command.c \
	core/cli/machine_command.c \
	core/cli/run_command.c
