/* Joins the shards of a run into one results folder. */
#ifndef PERFLAB_CLUSTER_MERGE_H
#define PERFLAB_CLUSTER_MERGE_H

#include "util/exit_status.h"
#include "util/text.h"

/* Complains of whatever stands in the way, and then writes nothing. */
enum exit_status merge_shards(const struct strings *shard_folders, const char *out);

#endif
