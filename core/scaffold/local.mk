perflab_SOURCES += core/scaffold/new_command.c

templatedir = $(pkgdatadir)/core/scaffold/template
dist_template_DATA = \
	core/scaffold/template/Makefile \
	core/scaffold/template/my-kernel.c \
	core/scaffold/template/my-kernel.ini
