libworker_a_SOURCES += \
	core/worker/buffers.c core/worker/buffers.h \
	core/worker/case_reply.c \
	core/worker/dropped_terms.c core/worker/dropped_terms.h \
	core/worker/extra_threads.c core/worker/extra_threads.h \
	core/worker/guarded.c core/worker/guarded.h \
	core/worker/guests.c core/worker/guests.h \
	core/worker/kernels.c core/worker/kernels.h \
	core/worker/loader.c core/worker/loader.h \
	core/worker/numbers.c core/worker/numbers.h \
	core/worker/other_inputs.c core/worker/other_inputs.h \
	core/worker/pinning.c core/worker/pinning.h \
	core/worker/poison.c core/worker/poison.h \
	core/worker/probes.c core/worker/probes.h \
	core/worker/problem.c core/worker/problem.h \
	core/worker/reference_run.c core/worker/reference_run.h \
	core/worker/sampler.c core/worker/sampler.h \
	core/worker/sensitivity.c core/worker/sensitivity.h \
	core/worker/serve.h \
	core/worker/serve_audit.c \
	core/worker/serve_examine.c \
	core/worker/serve_host.c \
	core/worker/serve_measure.c \
	core/worker/serve_survey.c \
	core/worker/serve_tools.c \
	core/worker/services.c core/worker/services.h \
	core/worker/session.c core/worker/session.h \
	core/worker/spike.c core/worker/spike.h \
	core/worker/spoiling.c core/worker/spoiling.h \
	core/worker/stopwatch.c core/worker/stopwatch.h \
	core/worker/timing_warnings.c core/worker/timing_warnings.h \
	core/worker/toolchain.c core/worker/toolchain.h \
	core/worker/transfers.c \
	core/worker/variant_state.c core/worker/variant_state.h \
	core/worker/verify.c core/worker/verify.h \
	core/worker/witness.c core/worker/witness.h

UNIT_TESTS += tests/unit/test_mirrors tests/unit/test_sampler
