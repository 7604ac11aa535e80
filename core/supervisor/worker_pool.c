#include "supervisor/worker_pool.h"

#include "supervisor/case_json.h"

#include <stdlib.h>

static size_t size_of(const struct worker_pool *pool)
{
    return pool->cores < 1                ? 1
           : pool->cores > MOST_COMPILERS ? MOST_COMPILERS
                                          : (size_t)pool->cores;
}

static void await_job(struct worker_pool *pool, size_t slot)
{
    struct pool_job *job = &pool->jobs[slot];
    if (!job->one)
        return;
    json_t *reply = worker_receive(&pool->workers[slot], job->timeout);
    pool->take_reply(pool->context, job, reply);
    json_decref(reply);
    free(job->name);
    *job = (struct pool_job){0};
}

void pool_send(struct worker_pool *pool, struct pool_job job, struct request request)
{
    const size_t slot = pool->sent++ % size_of(pool);
    await_job(pool, slot);
    worker_send(&pool->workers[slot], job.one->experiment->plugin, &request);
    case_request_free(&request);
    pool->jobs[slot] = job;
}

void pool_finish(struct worker_pool *pool)
{
    for (size_t i = 0; i < size_of(pool); i++) {
        const size_t slot = (pool->sent + i) % size_of(pool);
        await_job(pool, slot);
        worker_kill(&pool->workers[slot]);
    }
}
