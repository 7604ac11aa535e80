/* Shards that are known to be the whole of one run. */
#ifndef PERFLAB_CLUSTER_SHARD_SET_H
#define PERFLAB_CLUSTER_SHARD_SET_H

#include "cluster/shard_folder.h"
#include "util/text.h"

struct shard_set {
    struct shard *shards; /* by index */
    size_t count;
    char *config;
    const struct shard_record **records; /* in the order of a run that was not divided */
    size_t record_count;
};

/* Complains of all that is missing, doubled or foreign, and returns false if anything is.
 * The set is to be freed either way. */
bool shard_set_read(struct shard_set *set, const struct strings *folders);
void shard_set_free(struct shard_set *set);

#endif
