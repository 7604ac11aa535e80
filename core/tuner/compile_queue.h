/* Configurations that wait their turn, each being compiled into the cache by its own worker. */
#ifndef PERFLAB_TUNER_COMPILE_QUEUE_H
#define PERFLAB_TUNER_COMPILE_QUEUE_H

#include "results/host.h"
#include "supervisor/worker_pool.h"
#include "tuner/space.h"

struct compile_queue {
    struct space *space;
    const struct host *host;
    bool compiles; /* otherwise it is a plain queue of one */
    size_t capacity, first, count;
    uint64_t points[MOST_COMPILERS];
    struct worker workers[MOST_COMPILERS];
    json_t *replies[MOST_COMPILERS]; /* that have come ahead of their turn */
};

/* With no compilers, nothing is compiled ahead. */
void compile_queue_open(struct compile_queue *queue, struct space *space, const struct host *host,
                        size_t compilers);
void compile_queue_close(struct compile_queue *queue);

void compile_queue_push(struct compile_queue *queue, uint64_t point);
/* Waits until no compiler is at work. */
void compile_queue_finish(struct compile_queue *queue);
/* Lets the first whose compiler finishes change places with the oldest. */
void compile_queue_promote_finished(struct compile_queue *queue);
/* Waits for the oldest. Gives the compiler's reply, or NULL when interrupted. */
json_t *compile_queue_pop(struct compile_queue *queue, uint64_t *point);

#endif
