libcore_a_SOURCES += \
	core/cluster/script.c core/cluster/script.h \
	core/cluster/shard_folder.c core/cluster/shard_folder.h \
	core/cluster/shard_set.c core/cluster/shard_set.h \
	core/cluster/shards.c \
	core/cluster/slurm.c core/cluster/slurm.h \
	core/cluster/submission.c core/cluster/submission.h \
	core/cluster/survey.c
perflab_SOURCES += \
	core/cluster/merge_command.c \
	core/cluster/submit_command.c

UNIT_TESTS += tests/unit/test_shards
