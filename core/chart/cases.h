/* The cases that a chart is about, and the keys in which they differ. */
#ifndef PERFLAB_CHART_CASES_H
#define PERFLAB_CHART_CASES_H

#include "chart/spec.h"
#include "results/study.h"
#include "util/tally.h"

/* The results folders that are drawn together. */
struct sources {
    struct study **studies;
    size_t count;
};

/* Adds the name of each experiment that has records. */
void list_experiments(const struct sources *sources, struct tally *experiments);

struct pick {
    const struct outcome *outcome;
    const struct study_part *part;
    const char *folder; /* its label, if there are several */
    const char *origin; /* that, and its device if the folder holds several of a kind */
    char threads[12];
};

struct picks {
    const struct pick **items;
    size_t count;
};

/* Those that gave no result too, so that a chart can say what it left out. */
struct picks select_cases(const struct sources *sources, const struct chart_spec *spec,
                          struct pool *pool);
void picks_add(struct picks *picks, const struct pick *pick);
struct picks picks_that_are_ok(const struct picks *picks);
void picks_free(struct picks *picks);

/* A parameter, tunable or derived value, or else variant, experiment, plugin, threads or cache.
 * `text` is NULL if the case has no such key. */
struct field pick_field(const struct pick *pick, const char *name);

struct key {
    const char *name;
    size_t distinct; /* values, among the cases that have one */
    bool varies;
    bool numeric;
    bool with_defaults; /* the cases that did not set it agree, so their value counts too */
    bool whole_paths;   /* two of its files have one name */
};

struct keys {
    struct key *items;
    size_t count;
};

struct key describe_key(const struct picks *picks, const char *name);
/* The keys that an experiment file set for some of the cases, then threads and cache. */
struct keys find_keys(const struct picks *picks);
const struct key *keys_find(const struct keys *keys, const char *name);
void keys_free(struct keys *keys);

/* "1024" or "f32"; "" if the case has no value. */
const char *key_text(const struct key *key, const struct pick *pick, struct pool *pool);
/* "n = 1024", "f32" or "4 threads"; "" if the case has no value. */
const char *key_phrase(const struct key *key, const struct pick *pick, struct pool *pool);
/* The phrases of all the keys, with commas. */
const char *keys_phrase(const struct keys *keys, const struct pick *pick, struct pool *pool);

/* Whether the case's experiment varies both keys together, as in `m, n = (1, 2), (3, 4)`. */
bool varied_together(const struct pick *pick, const char *first, const char *second);

#endif
