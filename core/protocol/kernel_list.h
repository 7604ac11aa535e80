/* The kernels of one call on a GPU: a record's `kernels`, and the metrics that sum them up. */
#ifndef PERFLAB_PROTOCOL_KERNEL_LIST_H
#define PERFLAB_PROTOCOL_KERNEL_LIST_H

#include "util/arena.h"

#include <jansson.h>

/* A kernel with less of a call's time gets no figures and no lines of its own. */
#define NOTABLE_KERNEL_SHARE 0.02

/* Launches of one kernel in one shape. A number that is unknown is NaN. */
struct kernel_facts {
    const char *name;
    double launches;
    double share;   /* of the time that the GPU works in a call, fills and copies included */
    double seconds; /* of all its launches */
    double grid[3], block[3];
    double registers, spill_bytes; /* of a thread */
    double shared_bytes;           /* of a block */
    double occupancy;              /* the share of a multiprocessor's warps that it can have */
    const char *occupancy_limit;   /* "registers", "shared memory", "block size" or "" */
    double waves;                  /* the grid over the blocks that the GPU holds at once */
    /* Its own, in a call of several kernels. */
    struct kernel_metric {
        const char *name;
        double value;
    } * metrics;
    size_t metric_count;
};

struct kernel_list {
    struct kernel_facts *items; /* once stored, the weightiest first */
    size_t count;
    bool is_known;
};

static inline double extent_of(const double sides[3])
{
    return sides[0] * sides[1] * sides[2];
}

/* By its name, grid and block. */
bool is_same_launch(const struct kernel_facts *a, const struct kernel_facts *b);
/* Each adds those that it lacks. `holder` has them as a record does. */
void kernel_add_metrics(struct kernel_facts *kernel, const struct kernel_metric *metrics,
                        size_t count, struct arena *arena);
void kernel_take_metrics(struct kernel_facts *kernel, const json_t *holder, struct arena *arena);

/* A list in the making. Zero is empty. */
struct kernel_tally {
    struct kernel_list list;
    struct tallied_launch {
        long long number; /* which grows in the order of the launches; 0 if unknown */
        size_t kernel;
    } * launches;
    size_t launch_count;
    double other_seconds; /* of fills and copies; NaN if there are some, but untimed */
    struct arena names;
};

/* `seconds` is NaN for a launch that was not timed. */
void kernel_tally_add(struct kernel_tally *tally, struct kernel_facts launch, double seconds);
/* In which the GPU works. */
double kernel_tally_seconds(const struct kernel_tally *tally);
/* Sorts the list. */
void kernel_tally_put(struct kernel_tally *tally, json_t *reply);
void kernel_tally_free(struct kernel_tally *tally);

struct kernel_list kernel_list_read(const json_t *record, struct arena *arena);
json_t *kernel_list_json(const struct kernel_list *list);
/* Gives a record or a reply the list, and those of its metrics that are known. */
void kernel_list_put(const struct kernel_list *list, json_t *record);
/* Whether it is known, with every kernel's share. */
bool kernel_list_is_whole(const struct kernel_list *list);

#endif
