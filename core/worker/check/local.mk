libworker_a_SOURCES += \
	core/worker/check/collect_work.c core/worker/check/collect_work.h \
	core/worker/check/dropped_nans.c core/worker/check/dropped_nans.h \
	core/worker/check/dropped_terms.c core/worker/check/dropped_terms.h \
	core/worker/check/fault_injection.c core/worker/check/fault_injection.h \
	core/worker/check/first_call.c core/worker/check/first_call.h \
	core/worker/check/memory_search.c core/worker/check/memory_search.h \
	core/worker/check/moved_extremes.c core/worker/check/moved_extremes.h \
	core/worker/check/other_inputs.c core/worker/check/other_inputs.h \
	core/worker/check/output_monitor.c core/worker/check/output_monitor.h \
	core/worker/check/poison.c core/worker/check/poison.h \
	core/worker/check/reference_run.c core/worker/check/reference_run.h \
	core/worker/check/sensitivity.c core/worker/check/sensitivity.h \
	core/worker/check/spike.c core/worker/check/spike.h \
	core/worker/check/stage_work.c core/worker/check/stage_work.h \
	core/worker/check/untimed_work.c core/worker/check/untimed_work.h \
	core/worker/check/variant_state.c core/worker/check/variant_state.h \
	core/worker/check/verify.c core/worker/check/verify.h
