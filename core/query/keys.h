/* The cases that a chart is about, and the keys in which they differ. */
#ifndef PERFLAB_QUERY_KEYS_H
#define PERFLAB_QUERY_KEYS_H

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

struct chart_case {
    const struct outcome *outcome;
    const struct study_part *part;
    const struct results *results;
    const char *folder; /* its label, if there are several */
    const char *origin; /* that, and its device if the folder holds several of a kind */
    char threads[12];
};

struct chart_cases {
    const struct chart_case **items;
    size_t count;
};

/* The folder that the spec's `baseline` names, or NULL. */
const struct study *baseline_folder(const struct sources *sources, const struct chart_spec *spec);

/* Those that gave no result too, so that a chart can say what it left out. */
struct chart_cases select_cases(const struct sources *sources, const struct chart_spec *spec,
                                struct arena *arena);
void cases_add(struct chart_cases *cases, const struct chart_case *one);
struct chart_cases cases_that_are_ok(const struct chart_cases *cases);
void cases_free(struct chart_cases *cases);

/* A parameter, tunable or derived value, or else variant, experiment, plugin, threads, cache or
 * folder. `text` is NULL if the case has no such key. */
struct field case_field(const struct chart_case *one, const char *name);

struct key {
    const char *name;
    size_t distinct; /* values, among the cases that have one */
    bool varies;
    bool numeric;
    bool with_defaults; /* the cases that did not set it agree, so their value counts too */
    size_t folder; /* where two of its files have one name, the length of what all begin with */
};

struct keys {
    struct key *items;
    size_t count;
};

struct key describe_key(const struct chart_cases *cases, const char *name);
/* The keys that an experiment file set for some of the cases, then threads and cache. */
struct keys find_keys(const struct chart_cases *cases);
const struct key *keys_find(const struct keys *keys, const char *name);
void keys_free(struct keys *keys);

/* "1024" or "f32"; "" if the case has no value. */
const char *key_text(const struct key *key, const struct chart_case *one, struct arena *arena);
/* "n = 1024", "f32" or "4 threads"; "" if the case has no value. */
const char *key_phrase(const struct key *key, const struct chart_case *one, struct arena *arena);
/* The phrases of all the keys, with commas. */
const char *keys_phrase(const struct keys *keys, const struct chart_case *one, struct arena *arena);

/* Their values alone. */
const char *keys_text(const struct keys *keys, const struct chart_case *one, struct arena *arena);
/* "m, n, k" */
const char *keys_names(const struct keys *keys, struct arena *arena);

/* Whether the case's experiment varies both keys together, as in `m, n = (1, 2), (3, 4)`. */
bool varied_together(const struct chart_case *one, const char *first, const char *second);

#endif
