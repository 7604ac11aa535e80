/* run.json: the one place that reads it, and that composes it for a run or a merge. */
#ifndef PERFLAB_RESULTS_RUN_FILE_H
#define PERFLAB_RESULTS_RUN_FILE_H

#include "results/host.h"

/* Which share of a run a folder holds. All zero for a whole run. */
struct shard_place {
    long long index, count; /* from 1 */
    long long total;        /* the whole run's case_count */
};

struct run_file {
    const char *config_hash;
    long long case_count;
    bool is_shard;
    struct shard_place shard;
    struct host **hosts;
    size_t host_count;
    json_t *json;
};

/* Complains and returns false if the folder has none, or none that this release can read.
 * run_file_free must follow either way. */
bool run_file_read(struct run_file *run, const char *folder);
void run_file_free(struct run_file *run);

/* Without hosts as yet. */
struct run_file run_file_new(const char *config_text, size_t case_count, struct shard_place shard);
/* The file shares the host's JSON, so it holds what is noted there later too. */
void run_file_add_host(struct run_file *run, const struct host *host);
/* Joins a shard to those in `whole`, which is zero at first. Fields of later releases are kept. */
void run_file_add_shard(struct run_file *whole, const struct run_file *shard);
/* The caller frees each. The exact one keeps every digit of a number that was read. */
char *run_file_text(const struct run_file *run);
char *run_file_exact_text(const struct run_file *run);

#endif
