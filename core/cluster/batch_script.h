/* The two batch scripts of a submitted run. */
#ifndef PERFLAB_CLUSTER_BATCH_SCRIPT_H
#define PERFLAB_CLUSTER_BATCH_SCRIPT_H

#include "util/text.h"

/* All paths are absolute. */
struct job {
    char *program;
    char *out;    /* the merged results */
    char *shards; /* their folders, and the config, scripts and logs */
    size_t shard_count;
    struct strings run_options, merge_options;
};

/* The caller frees each. */
char *task_script(const struct job *job);
char *merge_script(const struct job *job);

/* Words as a POSIX shell reads them back. */
char *shell_words(const struct strings *words);

#endif
