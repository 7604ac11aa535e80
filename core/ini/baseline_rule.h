/* Which case is another's baseline. The planner asks before a run, to refuse a baseline that can
 * match nothing and to keep partners in one shard; the tuner, to try what a baseline names; and the
 * study, to find each speed-up. They hold their cases differently, but all decide here. */
#ifndef PERFLAB_INI_BASELINE_RULE_H
#define PERFLAB_INI_BASELINE_RULE_H

#include "ini/expression.h"

/* The name of the experiment whose cases may serve as this one's baselines. */
const char *baseline_source(const struct outline_experiment *experiment);

/* The variant that it names, or else any on the CPU. */
bool baseline_takes_variant(const struct baseline *rule, const char *variant);

/* `value` may have both a number and a text, as threads have; either will do. */
bool binding_holds(const struct binding *binding, struct operand value);
/* Whether every KEY=VALUE holds. A key that the case does not have rules nothing out. */
bool baseline_bindings_hold(const struct baseline *rule, name_lookup lookup, const void *context);
bool baseline_binds(const struct baseline *rule, const char *key);

/* A key that both a case and a candidate for its baseline have. */
struct shared_key {
    const char *name;
    bool changes_problem; /* or the cache; otherwise it is a tunable or the threads */
    bool same_plugin;
    bool set_in_case, set_in_candidate;
};

/* Whether the two must have the same value of it. */
bool baseline_pairs_on(const struct baseline *rule, struct shared_key key);

#endif
