libworker_a_SOURCES += \
	core/worker/timing/extra_threads.c core/worker/timing/extra_threads.h \
	core/worker/timing/probes.c core/worker/timing/probes.h \
	core/worker/timing/sampler.c core/worker/timing/sampler.h \
	core/worker/timing/stopwatch.c core/worker/timing/stopwatch.h \
	core/worker/timing/timing_warnings.c core/worker/timing/timing_warnings.h

UNIT_TESTS += tests/unit/test_sampler
