/* A run handed to Slurm: a job array with a task for each shard, and a job that merges them. */
#ifndef PERFLAB_CLUSTER_SUBMISSION_H
#define PERFLAB_CLUSTER_SUBMISSION_H

#include "cluster/batch_script.h"
#include "cluster/slurm.h"
#include "plan/plan.h"
#include "util/exit_status.h"

enum {
    ARRAY_JOB,
    MERGE_JOB,
    JOB_COUNT
};

struct submission {
    struct job job;
    const struct strings *sbatch_options;
    char *config;
    char *tasks; /* the unfinished shards, as --array takes them; "" if there are none */
    struct job_id ids[JOB_COUNT];
};

/* Sets `config` and `tasks`, from the plan and from what earlier submissions left in the folder.
 * Complains and returns false if they were of another run, or are still in the queue. */
bool submission_find_unfinished(struct submission *submission, const struct plan *plan);

/* The scripts and the commands that would submit them. */
void submission_print(const struct submission *submission);

/* Writes the config and the scripts, and submits the jobs. */
enum exit_status submission_send(struct submission *submission);

/* Reports the jobs' progress until they have ended, and then the results. */
enum exit_status submission_follow(const struct submission *submission);

void submission_free(struct submission *submission);

#endif
