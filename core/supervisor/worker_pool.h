/* Workers that serve untimed requests side by side. Replies are taken in the order of sending. */
#ifndef PERFLAB_SUPERVISOR_WORKER_POOL_H
#define PERFLAB_SUPERVISOR_WORKER_POOL_H

#include "plan/plan.h"
#include "supervisor/worker_process.h"

enum {
    MOST_COMPILERS = 32
};

struct pool_job {
    const struct plan_case *one;
    char *name; /* for messages; the pool frees it */
    double timeout;
};

struct worker_pool {
    int cores;
    /* `reply` is NULL after an interruption, and is released after the call. */
    void (*take_reply)(void *context, const struct pool_job *job, const json_t *reply);
    void *context;

    struct worker workers[MOST_COMPILERS];
    struct pool_job jobs[MOST_COMPILERS]; /* `one` is NULL while that worker is idle */
    size_t sent;
};

/* Frees the request. If every core is busy, it first waits for the oldest job. */
void pool_send(struct worker_pool *pool, struct pool_job job, struct request request);
/* Waits for all jobs, and ends the workers. */
void pool_finish(struct worker_pool *pool);

#endif
