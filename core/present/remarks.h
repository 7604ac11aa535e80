/* What is said beside the tables, a line for each thing. The caller frees each list. */
#ifndef PERFLAB_PRESENT_REMARKS_H
#define PERFLAB_PRESENT_REMARKS_H

#include "results/study.h"

/* The machines that the records were measured on. */
struct strings machine_remarks(const struct study *study);
/* That the folder is a shard, or its run unfinished. */
struct strings run_remarks(const struct study *study);
/* Each search's winner and ties, and the configurations that could not be ranked. */
struct strings tuning_remarks(const struct study_part *part);
/* Each failed case with its reason. */
struct strings failure_remarks(const struct study *study);
/* Each reason for which cases were skipped. */
struct strings skip_remarks(const struct study *study);

#endif
