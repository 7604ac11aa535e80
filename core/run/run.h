/* Takes a plan through workers into a results folder. */
#ifndef PERFLAB_RUN_RUN_H
#define PERFLAB_RUN_RUN_H

#include "results/study.h"
#include "run/reuse.h"
#include "supervisor/machine.h"
#include "util/exit_status.h"

/* The GPU cases that an experiment's verdict speaks of. The caller frees `items`. */
typedef struct outcome_list subject_finder(const struct study_part *part);

struct run_options {
    const char *config_path;
    const char *out;
    const char *tag, *commit; /* each may be NULL or empty */
    struct device_choice device;
    size_t shard_index, shard_count; /* from 1; both 0 for a whole run */
    bool resume, without_ceilings;
    bool strict; /* a suspect case fails the run */
    subject_finder *find_subjects;
    /* Gets the study once its times are final, and before its cases are diagnosed. */
    void (*take_times)(void *context, const struct study *study);
    void *context;
    /* Both NULL, except under --watch. */
    const struct earlier_run *earlier;
    struct watched_files *watched;
};

/* Gives the path of the folder, to be freed, if its run is complete. */
enum exit_status run_plan(const struct plan *plan, const struct run_options *options, char **path);

/* Which cases fall to this run. The caller frees it. */
bool *run_share(const struct plan *plan, const struct run_options *options);

#endif
