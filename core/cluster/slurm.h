/* Slurm, through its commands. No shell stands between. */
#ifndef PERFLAB_CLUSTER_SLURM_H
#define PERFLAB_CLUSTER_SLURM_H

#include "util/text.h"

/* As `sbatch --parsable` gives it. */
struct job_id {
    unsigned long number;
    char cluster[64]; /* "" for the local one */
};

bool slurm_is_installed(void);

/* `command` starts with "sbatch" and holds --parsable. Complains and returns false on failure. */
bool slurm_submit(const struct strings *command, struct job_id *id);

/* Reads "NUMBER" or "NUMBER;CLUSTER". */
bool job_id_parse(const char *text, struct job_id *id);

/* The tasks of a job that have not ended. */
struct job_state {
    size_t running, waiting;
};

/* For `count` jobs of one cluster. False if squeue fails, which has then said why. */
bool slurm_query(const struct job_id *ids, struct job_state *states, size_t count);

#endif
