/* The files that `run --watch` waits on, and the readers of each: the code that comes from it.
 * protocol/scratch.h says how a reader is named. */
#ifndef PERFLAB_RUN_WATCHED_FILES_H
#define PERFLAB_RUN_WATCHED_FILES_H

#include "plan/plan.h"
#include "util/arena.h"

/* Stands for Python code, which may read a file without that being logged. */
#define UNKNOWN_READER "?"

struct watched_file {
    char *path;
    uint64_t stamp;
    struct digest digest; /* "" if it is not known, or the file is missing */
    struct strings readers;
    bool is_used; /* the plan names it, or a worker has read it. Any other only lies near those */
};

struct watched_files {
    struct watched_file **items;
    size_t count;
    struct map by_path;
    char *log_path;
    struct strings folders;  /* the experiment file's, and then those of the other used files */
    struct strings suffixes; /* of the used files */
    struct map builds;       /* the digest of each logged build's inputs */
    struct arena arena;

    /* What has changed. The caller resets these. */
    struct strings changed, stale_readers;
    bool has_used_changed;
};

/* From here on, workers log what they read. False after a complaint. */
bool watched_open(struct watched_files *files, const char *config_path);
void watched_close(struct watched_files *files);

void watched_add_plan(struct watched_files *files, const struct plan *plan);
/* Adds the files that workers have read since the last call. With `are_changes`, a reader that has
 * come to a further file is stale, as when a new header hides an old one. So is one whose
 * build has other inputs. */
void watched_add_logged(struct watched_files *files, bool are_changes);

/* Notes the files whose contents have changed: only the used ones, or also those near them. False
 * if none has been written at all. */
bool watched_poll(struct watched_files *files, bool with_nearby);

#endif
