/* What a run of `run --watch` takes over from the last one that finished. */
#ifndef PERFLAB_RUN_REUSE_H
#define PERFLAB_RUN_REUSE_H

#include "plan/plan.h"
#include "results/folder_writer.h"
#include "results/study.h"
#include "run/watched_files.h"

/* Zero is no run. */
struct earlier_run {
    char *folder;
    struct host *host;
    unsigned backends;
    /* For each of its cases, a digest of all that the experiment file says of it. It is "" for a
     * case that must be measured again. */
    struct digest *keys;
    size_t case_count;
};

struct earlier_run earlier_run_of(const struct plan *plan, const struct study *study);
void earlier_run_free(struct earlier_run *earlier);

/* Its machine with the ceilings, if that serves for the plan; else NULL. */
struct host *reuse_host(const struct earlier_run *earlier, const struct plan *plan);

/* Copies to a new folder the records of the plan's cases whose keys and files are as they were. */
bool reuse_records(const struct earlier_run *earlier, struct watched_files *files,
                   const struct plan *plan, struct folder *folder);

#endif
