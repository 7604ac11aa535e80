/* The cases that a query selects from one or more results folders. */
#ifndef PERFLAB_QUERY_SELECTION_H
#define PERFLAB_QUERY_SELECTION_H

#include "query/query.h"
#include "results/study.h"
#include "util/tally.h"

/* The results folders that are shown together. */
struct sources {
    struct study **studies;
    size_t count;
};

/* Adds the name of each experiment that has records. */
void list_experiments(const struct sources *sources, struct tally *experiments);
/* Adds the name of each metric that some case has. */
void list_metrics(const struct sources *sources, struct tally *metrics);

struct selected_case {
    const struct outcome *outcome;
    const struct study_part *part;
    const struct results *results;
    const char *folder;      /* the folder's label if there are several folders, or else "" */
    const char *origin;      /* that label, and the device if the folder has several CPUs or GPUs */
    char threads[12];        /* the value of its `threads` key */
    bool has_only_transfers; /* another case shows its time without transfers */
};

/* The list and its cases live in an arena. */
struct cases {
    const struct selected_case **items;
    size_t count;
};

/* Whether there are several workloads, and each has a variant that another has too. */
bool is_suite(const struct cases *cases);

/* The folder that the query's `baseline` names, or NULL. */
const struct study *baseline_folder(const struct sources *sources, const struct query *query);

/* Failed and skipped cases are included, so that a caption can say what is left out. */
struct cases select_cases(const struct sources *sources, const struct query *query,
                          struct arena *arena);
void cases_add(struct cases *cases, const struct selected_case *one, struct arena *arena);
struct cases cases_that_are_ok(const struct cases *cases, struct arena *arena);

/* A parameter, tunable or derived value, or else variant, experiment, plugin, threads, cache,
 * transfer_memory or folder. `text` is NULL if the case has no such key. */
struct field case_field(const struct selected_case *one, const char *name);

#endif
