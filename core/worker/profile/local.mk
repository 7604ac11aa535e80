libworker_a_SOURCES += \
	core/worker/profile/blame.c core/worker/profile/blame.h \
	core/worker/profile/core_model.c core/worker/profile/core_model.h \
	core/worker/profile/cpu_profile.c core/worker/profile/cpu_profile.h \
	core/worker/profile/instructions.c core/worker/profile/instructions.h \
	core/worker/profile/interrupted_state.c core/worker/profile/interrupted_state.h \
	core/worker/profile/loops.c core/worker/profile/loops.h \
	core/worker/profile/patterns.c core/worker/profile/patterns.h \
	core/worker/profile/perf_control.c core/worker/profile/perf_control.h \
	core/worker/profile/recording.c core/worker/profile/recording.h \
	core/worker/profile/summary.c core/worker/profile/summary.h \
	core/worker/profile/symbols.c core/worker/profile/symbols.h
