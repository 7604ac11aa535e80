libcore_a_SOURCES += \
	core/plan/baseline.c core/plan/baseline.h \
	core/plan/baseline_check.c \
	core/plan/bounds.h \
	core/plan/core_keys.c core/plan/core_keys.h \
	core/plan/defaults.c \
	core/plan/design.c core/plan/design.h \
	core/plan/diagnostics.c core/plan/diagnostics.h \
	core/plan/document.c core/plan/document.h \
	core/plan/encoding.c core/plan/encoding.h \
	core/plan/expand.c \
	core/plan/expression.c core/plan/expression.h \
	core/plan/expression_parse.c \
	core/plan/expression_tree.h \
	core/plan/ini_file.c \
	core/plan/layers.c core/plan/layers.h \
	core/plan/lines.c core/plan/lines.h \
	core/plan/matching.c core/plan/matching.h \
	core/plan/outline.c core/plan/outline.h \
	core/plan/plan.c core/plan/plan.h \
	core/plan/quantity.c core/plan/quantity.h \
	core/plan/range.c core/plan/range.h \
	core/plan/selection.c core/plan/selection.h \
	core/plan/sweep.c core/plan/sweep.h \
	core/plan/values.c core/plan/values.h \
	core/plan/where.c \
	core/plan/words.c core/plan/words.h

UNIT_TESTS += \
	tests/unit/test_expression \
	tests/unit/test_ini_files \
	tests/unit/test_plan \
	tests/unit/test_sweeps
EXTRA_DIST += tests/unit/planning.h tests/unit/sample_plugins.h tests/unit/seeded.h

EXTRA_DIST += bench/planning.sh tests/fuzz
FUZZ_SECONDS = 300
.PHONY: fuzz
fuzz: config.h
	PERFLAB_BUILD='$(abs_builddir)' $(srcdir)/tests/fuzz/run $(FUZZ_SECONDS)
