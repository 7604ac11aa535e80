libcore_a_SOURCES += \
	core/plan/baseline_check.c \
	core/plan/defaults.c \
	core/plan/design.c core/plan/design.h \
	core/plan/expand.c \
	core/plan/filters.c core/plan/filters.h \
	core/plan/live_sections.c core/plan/live_sections.h \
	core/plan/matching.c core/plan/matching.h \
	core/plan/overrides.c core/plan/overrides.h \
	core/plan/plan.c core/plan/plan.h \
	core/plan/range.c core/plan/range.h \
	core/plan/shards.c \
	core/plan/shared_variants.c core/plan/shared_variants.h \
	core/plan/spec_cases.c core/plan/spec_cases.h \
	core/plan/spec_files.c core/plan/spec_files.h \
	core/plan/spec_tables.c core/plan/spec_tables.h \
	core/plan/sweep.c core/plan/sweep.h \
	core/plan/values.c core/plan/values.h \
	core/plan/where.c \
	core/plan/workloads.c core/plan/workloads.h

UNIT_TESTS += tests/unit/test_plan tests/unit/test_shards tests/unit/test_sweeps
EXTRA_DIST += tests/unit/planning.h tests/unit/sample_plugins.h tests/unit/seeded.h

EXTRA_DIST += bench/planning.sh tests/fuzz
FUZZ_SECONDS = 300
.PHONY: fuzz
fuzz: config.h util/layout.h
	PERFLAB_BUILD='$(abs_builddir)' $(srcdir)/tests/fuzz/run $(FUZZ_SECONDS)
