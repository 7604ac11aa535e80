libcore_a_SOURCES += \
	core/results/baseline.c core/results/baseline.h \
	core/results/keys.c core/results/keys.h \
	core/results/line.c core/results/line.h \
	core/results/phrase.c core/results/phrase.h \
	core/results/pool.c core/results/pool.h \
	core/results/record.c core/results/record.h \
	core/results/results.c core/results/results.h \
	core/results/roof.c core/results/roof.h \
	core/results/rounds.c core/results/rounds.h \
	core/results/study.c core/results/study.h \
	core/results/warnings.c
UNIT_TESTS += tests/unit/test_rounds
