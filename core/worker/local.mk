libworker_a_SOURCES += \
	core/worker/audit.c \
	core/worker/buffers.c core/worker/buffers.h \
	core/worker/fence.c core/worker/fence.h \
	core/worker/host.c \
	core/worker/kernels.c core/worker/kernels.h \
	core/worker/library.c core/worker/library.h \
	core/worker/measure.c core/worker/requests.h \
	core/worker/numbers.c core/worker/numbers.h \
	core/worker/problem.c core/worker/problem.h \
	core/worker/sampler.c core/worker/sampler.h \
	core/worker/services.c core/worker/services.h \
	core/worker/session.c core/worker/session.h \
	core/worker/stopwatch.c core/worker/stopwatch.h \
	core/worker/symptoms.c core/worker/symptoms.h \
	core/worker/transfers.c \
	core/worker/truth.c core/worker/truth.h

UNIT_TESTS += tests/unit/test_mirrors tests/unit/test_sampler
