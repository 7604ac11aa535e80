/* The keys in which cases differ, and their values as text. */
#ifndef PERFLAB_QUERY_KEYS_H
#define PERFLAB_QUERY_KEYS_H

#include "query/selection.h"

/* A parameter, tunable or other key, summed up over some cases. */
struct key {
    const char *name;
    const char *spelling; /* of the name, in the experiment file; or NULL */
    const char *first;    /* its first value */
    size_t users;         /* how many of the cases have it */
    size_t folder; /* for paths, the length of the common folder that is left out of labels */
    bool is_set;   /* the experiment file gave it for some case */
    bool varies, numeric;
    /* Only from describe_key. */
    size_t distinct;    /* how many values it has */
    bool with_defaults; /* the cases that did not set it agree, so their value is shown too */
    /* Only from varying_keys_of. */
    bool is_tunable;
};

/* The list lives in an arena. */
struct keys {
    struct key *items;
    size_t count;
};

void keys_add(struct keys *keys, struct key key, struct arena *arena);
const struct key *keys_find(const struct keys *keys, const char *name);

/* The keys of a query's cases, which may be of several experiments and folders. */

struct key describe_key(const struct cases *cases, const char *name);
/* The keys that an experiment file set for some of the cases, then threads and cache. */
struct keys find_keys(const struct cases *cases, struct arena *arena);

/* "1024" or "f32"; "" if the case has no value. */
const char *key_text(const struct key *key, const struct selected_case *one, struct arena *arena);
/* "n = 1024", "f32" or "4 threads"; "" if the case has no value. */
const char *key_phrase(const struct key *key, const struct selected_case *one, struct arena *arena);
/* The same two for all the keys, with commas. */
const char *keys_text(const struct keys *keys, const struct selected_case *one,
                      struct arena *arena);
const char *keys_phrase(const struct keys *keys, const struct selected_case *one,
                        struct arena *arena);
/* Its name for a reader: in the user's letter case, and `plugin` is "workload". */
const char *key_heading(const struct key *key);
/* `workload`, `plugin` or `experiment`, whichever the list has first; or NULL. */
const struct key *workload_key(const struct keys *keys);
/* Whether the key tells apart ways of solving one problem, as the variant and the threads do. */
bool names_alternatives(const struct cases *cases, const char *name);
/* "m, n, k" */
const char *keys_names(const struct keys *keys, struct arena *arena);
/* How many groups the keys divide the cases into. With `by_variant`, so do variant and origin. */
size_t count_groups(const struct keys *keys, const struct cases *cases, bool by_variant);

/* The keys of one experiment's ok cases, for its table and its verdict. */

struct varying_keys {
    const struct study_part *part;
    const struct outcome **results; /* the part's ok cases */
    size_t count;
    struct keys keys; /* every parameter, and the tunables that the file set */
    bool cache_varies, machine_varies;
    bool transfers_vary;
    const char *transfer_memory; /* the last that the file asked for; or NULL */
    enum measure_kind rate;      /* from experiment_rate */
    struct arena arena;
};

struct varying_keys varying_keys_of(const struct study_part *part);
void varying_keys_free(struct varying_keys *varying);

/* A default that follows a swept key, as m follows n, varies too but is no column. */
bool key_is_column(const struct key *key);
/* Whether the key is part of the problem that every variant solves. */
bool key_is_shared(const struct varying_keys *varying, const struct key *key);
/* As stored, but for the common folder; "" if the record does not have it. */
const char *key_value(const struct key *key, const struct record *record);

#endif
