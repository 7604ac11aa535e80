/* The files that `run --watch` waits on, and the variants whose code comes from each. */
#ifndef PERFLAB_RUN_WATCHED_FILES_H
#define PERFLAB_RUN_WATCHED_FILES_H

#include "plan/plan.h"

struct watched_file {
    char *path;
    uint64_t stamp;
    struct digest digest;   /* "" if it is missing, or was read in two versions */
    struct strings readers; /* names of variants, or EVERY_READER */
    bool is_named; /* by the command or its plan; else it may only lie beside such a file */
};

struct watched_files {
    struct watched_file **items;
    size_t count;
    struct map by_path;
    char *log_path;
    struct strings folders; /* in which a new source counts as a change */
    /* The paths of the files that have changed, and their readers. The caller empties both. */
    struct strings changed, stale_readers;
};

/* From here on, workers log what they read. False after a complaint. */
bool watched_open(struct watched_files *files, const char *config_path);
void watched_close(struct watched_files *files);

/* Before a run: adds the files that the plan names. */
void watched_add_plan(struct watched_files *files, const struct plan *plan);
/* After it: adds those that its workers have read. Code that fails may not get as far as the file
 * at fault, so after a failure all sources beside the known files are watched too. */
void watched_end_run(struct watched_files *files, bool has_failed);

/* Notes the files whose contents have changed since the last look. False if no file has been
 * written at all. */
bool watched_poll(struct watched_files *files);

#endif
