/* What varies among an experiment's results, and so what tells them apart. */
#ifndef PERFLAB_PRESENT_VARYING_KEYS_H
#define PERFLAB_PRESENT_VARYING_KEYS_H

#include "results/study.h"
#include "util/arena.h"
#include "util/number_text.h"
#include "util/strbuf.h"

/* A parameter, or a tunable that the file set. */
struct varying_key {
    const char *name;
    const char *first; /* its first value */
    size_t users;      /* the results that have it */
    size_t folder;     /* the length of the folder that all of its values are in */
    bool is_set, is_tunable, varies, numeric;
};

enum rate_kind {
    RATE_FLOPS,
    RATE_ITEMS,
    RATE_BYTES
};

struct varying_keys {
    const struct study_part *part;
    const struct outcome **results; /* the part's ok cases */
    size_t count;
    struct varying_key **keys;
    size_t key_count;
    bool cache_varies, machine_varies, has_pinned, has_pageable; /* the last two as written */
    enum rate_kind rate;
    struct arena arena;
};

struct varying_keys varying_keys_of(const struct study_part *part);
void varying_keys_free(struct varying_keys *varying);

/* A default that follows a swept key, as m follows n, varies too but is no column. */
bool key_is_column(const struct varying_key *key);
/* Whether the key is part of the problem that every variant solves. */
bool key_is_shared(const struct varying_keys *varying, const struct varying_key *key);
/* "" if the record does not have it. */
const char *key_value(const struct varying_key *key, const struct record *record);

/* The nominal work of a call, in what the experiment's rate counts. */
double work_of(const struct varying_keys *varying, const struct record *record);
/* "52.0 TFLOP/s", or "" */
struct short_text rate_text(const struct varying_keys *varying, const struct outcome *outcome);

/* The same case on the fewest threads, or NULL. `outcome` may be one of threads = best. */
const struct outcome *on_fewer_threads(const struct outcome *outcome,
                                       const struct outcome *const *others, size_t count);
/* For each result, the same case on the fewest threads; NULL unless it ran on several counts.
 * The caller frees the array. */
const struct outcome **fewest_threads(const struct varying_keys *varying);
double parallel_efficiency(const struct outcome *outcome, const struct outcome *fewest);

#endif
