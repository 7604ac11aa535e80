/* The keys that mean the same for every plugin and do not sweep. */
#ifndef PERFLAB_INI_CORE_KEYS_H
#define PERFLAB_INI_CORE_KEYS_H

#include "ini/outline.h"

#include <stdint.h>

#define SKIP_REFUSED_KEY "skip-refused"
#define TUNE_PREFIX "tune."
/* This one sweeps. In a condition or a chart, where a hyphen would subtract, it has the name. */
#define TRANSFER_KEY "transfer-memory"
#define TRANSFER_NAME "transfer_memory"

enum tune_strategy {
    TUNE_AUTO,
    TUNE_EXHAUSTIVE,
    TUNE_RANDOM
};

enum counting {
    COUNT_AUTO,
    COUNT_ALL,
    COUNT_INSTRUMENTED, /* all, and on a GPU without its counters */
    COUNT_NONE
};

static inline bool counts_every_case(enum counting setting)
{
    return setting == COUNT_ALL || setting == COUNT_INSTRUMENTED;
}

struct settings {
    uint64_t seed;       /* 1; at most 2^53 */
    double timeout;      /* 5 min */
    double max_time;     /* 1 s */
    double min_time;     /* 0; wins over max_time */
    double max_noise;    /* 0.01 */
    int min_samples;     /* 10 */
    uint64_t max_memory; /* 0: what is free */
    int rounds;          /* 1 */
    enum tune_strategy tune_strategy;
    double tune_seconds; /* tune-budget as a duration, or 0 */
    int64_t tune_count;  /* tune-budget as a number of configurations, or 0 */
    bool tune_energy;    /* tune-objective = energy, which implies measure_energy */
    int spills_below;    /* one more than tune-max-spills, or 0 */
    bool measure_energy;
    bool skips_refused; /* input files; yes if a pattern names them */
    enum counting measure_counters;
};

/* The core key that `key` spells, perhaps with _ for -; NULL if there is none. */
const char *core_key(const char *key);
/* Whether it is one of those that `struct settings` holds. */
bool is_setting_key(const char *key);
void add_core_keys(struct strings *names);

/* `section` spells its core keys with hyphens. */
struct settings read_settings(const struct section *section, struct diagnostics *diagnostics);

/* What --quick does, to the settings and to the section that they were read from. */
void make_quick(struct settings *settings, struct section *section);

/* The entry that holds for a core key, before the section is flattened; or NULL. */
const struct entry *effective_entry(const struct document *document, const struct section *section,
                                    const char *key);
/* The names in a key: "m, n" has two, and "tune.block" has "block". */
struct strings names_in_key(const char *key);

#endif
