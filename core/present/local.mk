libcore_a_SOURCES += \
	core/present/break_even.c \
	core/present/csv.c \
	core/present/document.c core/present/document.h \
	core/present/escape.c core/present/escape.h \
	core/present/gbench.c \
	core/present/grid.c core/present/grid.h \
	core/present/json.c core/present/case_json.h \
	core/present/latex.c \
	core/present/layout.c core/present/layout.h \
	core/present/markdown.c \
	core/present/present.h \
	core/present/problems.c core/present/problems.h \
	core/present/remarks.c core/present/remarks.h \
	core/present/sheet.c core/present/sheet.h \
	core/present/tally.c core/present/tally.h \
	core/present/terminal.c \
	core/present/verdict.c core/present/verdict.h \
	core/present/verdict_speedup.c \
	core/present/words.c core/present/words.h
perflab_SOURCES += core/present/show_command.c
UNIT_TESTS += tests/unit/test_export_text
