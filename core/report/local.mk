libcore_a_SOURCES += \
	core/report/html.c core/report/html.h \
	core/report/machine_section.c core/report/machine_section.h \
	core/report/publish.c core/report/publish.h \
	core/report/report.c core/report/report.h

REPORT_ASSETS = core/report/report_css.c core/report/report_js.c
nodist_libcore_a_SOURCES += $(REPORT_ASSETS)
CLEANFILES += $(REPORT_ASSETS)
EXTRA_DIST += core/report/report.css core/report/report.js

core/report/report_%.c: core/report/report.% build-aux/embed.sh
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(EMBED) binary report_$* $< >$@.tmp && mv $@.tmp $@
