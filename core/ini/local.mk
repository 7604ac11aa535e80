# The worker evaluates the expressions of kernel files, and reports their mistakes.
libcommon_a_SOURCES += \
	core/ini/bounds.h \
	core/ini/diagnostics.c core/ini/diagnostics.h \
	core/ini/expression.c core/ini/expression.h \
	core/ini/expression_parse.c \
	core/ini/expression_tree.h \
	core/ini/statement_text.c core/ini/statement_text.h

libcore_a_SOURCES += \
	core/ini/baseline_rule.c core/ini/baseline_rule.h \
	core/ini/baseline_syntax.c core/ini/baseline_syntax.h \
	core/ini/core_keys.c core/ini/core_keys.h \
	core/ini/document.c core/ini/document.h \
	core/ini/document_parse.c \
	core/ini/encoding.c core/ini/encoding.h \
	core/ini/lines.c core/ini/lines.h \
	core/ini/outline.c core/ini/outline.h

UNIT_TESTS += tests/unit/test_expression tests/unit/test_ini_files
