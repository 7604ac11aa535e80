/* Sums the attributed samples up, as a reply's `lines` and metrics. */
#ifndef PERFLAB_WORKER_PROFILE_SUMMARY_H
#define PERFLAB_WORKER_PROFILE_SUMMARY_H

#include "worker/profile/blame.h"

void put_summary(const struct blame *blame, json_t *reply);

#endif
