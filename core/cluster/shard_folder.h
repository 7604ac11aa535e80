/* One shard's results folder, with its records as they were written. */
#ifndef PERFLAB_CLUSTER_SHARD_FOLDER_H
#define PERFLAB_CLUSTER_SHARD_FOLDER_H

#include "results/run_file.h"

#include <stdbool.h>

enum {
    MAX_SHARDS = 100000
};

struct shard_record {
    char *line; /* its `host` already counts the hosts of earlier shards */
    long long round, place;
    bool is_result; /* not one of the configurations that a search tried */
    size_t order;   /* among the records of its shard */
    size_t shard;
};

struct shard {
    const char *folder;
    struct run_file run;
    size_t index, count; /* from 1 */

    size_t expected, done; /* records that are results */
    bool has_winner;
    struct shard_record *records;
    size_t record_count;
};

/* Reads run.json. Each complains and returns false if it cannot; the shard is still to be freed. */
bool shard_open(struct shard *shard, const char *folder);
/* A last line that was cut short is left out, as it is by --resume. */
bool shard_read_records(struct shard *shard, size_t first_host);
void shard_free(struct shard *shard);

bool shard_is_finished(const struct shard *shard);

#endif
