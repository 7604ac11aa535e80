libcore_a_SOURCES += \
	core/run/nearby_files.c core/run/nearby_files.h \
	core/run/paired_case.c core/run/paired_case.h \
	core/run/paired_rule.c core/run/paired_rule.h \
	core/run/preflight.c core/run/preflight.h \
	core/run/cpu_sampling.c core/run/cpu_sampling.h \
	core/run/profiling_pass.c core/run/profiling_pass.h \
	core/run/reuse.c core/run/reuse.h \
	core/run/run.c core/run/run.h \
	core/run/turns.c core/run/turns.h \
	core/run/turns_rule.c core/run/turns_rule.h \
	core/run/watched_files.c core/run/watched_files.h

UNIT_TESTS += tests/unit/test_turns
