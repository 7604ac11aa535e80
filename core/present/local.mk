libcore_a_SOURCES += \
	core/present/break_even.c \
	core/present/comparison.c core/present/comparison.h \
	core/present/diagnosis.c core/present/diagnosis.h \
	core/present/escape.c core/present/escape.h \
	core/present/evidence.c core/present/evidence.h \
	core/present/explanation.c core/present/explanation.h \
	core/present/export_csv.c \
	core/present/export_gbench.c \
	core/present/export_json.c core/present/export_json.h \
	core/present/export_latex.c \
	core/present/export_markdown.c \
	core/present/export_methods.c \
	core/present/methods_software.c core/present/methods_software.h \
	core/present/methods_toolchain.c core/present/methods_toolchain.h \
	core/present/suite.c core/present/suite.h core/present/suite_summary.c \
	core/present/suite_baseline.c core/present/suite_baseline.h \
	core/present/export_t4.c \
	core/present/formatter.c core/present/formatter.h \
	core/present/grid.c core/present/grid.h \
	core/present/grid_print.c \
	core/present/page.c core/present/page.h \
	core/present/influence.c core/present/influence.h \
	core/present/blamed_lines.c core/present/blamed_lines.h \
	core/present/cpu_limiter_rules.c \
	core/present/side_by_side.c core/present/side_by_side.h \
	core/present/subjects.c core/present/subjects.h \
	core/present/advice.c \
	core/present/gpu_evidence.c core/present/evidence_private.h \
	core/present/gpu_limiter_rules.c core/present/limiter_rules.h \
	core/present/present.h \
	core/present/problem_groups.c core/present/problem_groups.h \
	core/present/remarks.c core/present/remarks.h \
	core/present/scaling.c core/present/scaling.h \
	core/present/sheet.c core/present/sheet.h \
	core/present/terminal.c \
	core/present/typeset_table.c core/present/typeset_table.h \
	core/present/verdict.c core/present/verdict.h \
	core/present/verdict_own.c \
	core/present/verdict_phrases.c \
	core/present/verdict_ranking.c \
	core/present/verdict_speedup.c \
	core/present/verdict_suite.c \
	core/present/verdict_untimed.c \
	core/present/wording.c core/present/wording.h
UNIT_TESTS += tests/unit/test_export_text
