libcore_a_SOURCES += \
	core/tuner/chooser.c core/tuner/chooser.h \
	core/tuner/compile_queue.c core/tuner/compile_queue.h \
	core/tuner/dry_run.c \
	core/tuner/history.c core/tuner/history.h \
	core/tuner/model.c core/tuner/model.h \
	core/tuner/play_off.c \
	core/tuner/required_points.c \
	core/tuner/search.h \
	core/tuner/space.c core/tuner/space.h \
	core/tuner/trials.c \
	core/tuner/tuner.c core/tuner/tuner.h \
	core/tuner/winners.c

UNIT_TESTS += tests/unit/test_chooser
