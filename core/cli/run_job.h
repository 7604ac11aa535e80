/* One run of `run` or `race`, from its options to what it prints. */
#ifndef PERFLAB_CLI_RUN_JOB_H
#define PERFLAB_CLI_RUN_JOB_H

#include "cli/command.h"
#include "run/run.h"
#include "supervisor/catalog.h"

struct run_job {
    const struct arguments *arguments;
    const char *text; /* stands in for the experiment file, unless it is NULL */
    const char *text_name;
    struct run_options options;
    /* Prints something before the first table. It may be NULL. */
    void (*preface)(void *context, const struct study *study);
    void *context;
};

struct planned_job {
    struct catalog *catalog;
    struct plan *plan; /* NULL after a complaint */
};

struct planned_job job_plan(const struct run_job *job);
void planned_job_free(struct planned_job *planned);

/* Measures and publishes. Gives the path of the folder, to be freed, if its run is complete. */
enum exit_status job_measure(const struct run_job *job, const struct plan *plan, char **folder);

#endif
