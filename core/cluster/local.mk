libcore_a_SOURCES += \
	core/cluster/batch_script.c core/cluster/batch_script.h \
	core/cluster/earlier_submissions.c \
	core/cluster/merge.c core/cluster/merge.h \
	core/cluster/shard_folder.c core/cluster/shard_folder.h \
	core/cluster/shard_set.c core/cluster/shard_set.h \
	core/cluster/slurm.c core/cluster/slurm.h \
	core/cluster/submission.c core/cluster/submission.h
