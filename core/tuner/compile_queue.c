#include "tuner/compile_queue.h"

#include "supervisor/case_json.h"
#include "supervisor/signals.h"

#include <math.h>
#include <poll.h>
#include <sched.h>

enum {
    /* After this the oldest is waited for, which also notices a compiler that hangs. */
    PATIENCE_MILLISECONDS = 5000
};

void compile_queue_open(struct compile_queue *queue, struct space *space, const struct host *host,
                        size_t compilers)
{
    *queue = (struct compile_queue){.space = space,
                                    .host = host,
                                    .compiles = compilers > 0,
                                    .capacity = (size_t)fmin(fmax(1, compilers), MOST_COMPILERS)};
}

void compile_queue_close(struct compile_queue *queue)
{
    for (size_t i = 0; i < queue->capacity; i++) {
        worker_kill(&queue->workers[i]);
        json_decref(queue->replies[i]);
    }
}

void compile_queue_push(struct compile_queue *queue, uint64_t point)
{
    const size_t slot = (queue->first + queue->count++) % queue->capacity;
    queue->points[slot] = point;
    if (!queue->compiles)
        return;
    const struct plan_case *one = queue->space->one;
    struct request request =
        case_request(REQUEST_COMPILE, queue->host, one, space_values(queue->space, point));
    request.one.searching = one->searched;
    request.one.compiles_ahead = true;
    worker_send(&queue->workers[slot], one->experiment->plugin, &request);
    case_request_free(&request);
    /* Verifying takes every core for a moment, and each of its loops waits for its slowest thread.
     */
    if (queue->workers[slot].pid > 0)
        sched_setscheduler(queue->workers[slot].pid, SCHED_IDLE, &(struct sched_param){0});
}

static void await_reply(struct compile_queue *queue, size_t slot)
{
    if (!queue->replies[slot])
        queue->replies[slot] = queue->compiles
                                   ? worker_receive(&queue->workers[slot],
                                                    queue->space->one->experiment->settings.timeout)
                                   : reply_new(STATUS_OK, "");
}

void compile_queue_finish(struct compile_queue *queue)
{
    for (size_t i = 0; i < queue->count && !interrupted(); i++)
        await_reply(queue, (queue->first + i) % queue->capacity);
}

void compile_queue_promote_finished(struct compile_queue *queue)
{
    struct pollfd channels[MOST_COMPILERS];
    for (size_t i = 0; i < queue->count; i++) {
        const size_t slot = (queue->first + i) % queue->capacity;
        if (queue->replies[slot] || !queue->workers[slot].pid)
            return;
        channels[i] = (struct pollfd){queue->workers[slot].channel, POLLIN, 0};
    }
    if (poll(channels, queue->count, PATIENCE_MILLISECONDS) <= 0)
        return;
    size_t place = 0;
    while (!channels[place].revents)
        place++;
    const size_t head = queue->first, slot = (head + place) % queue->capacity;
    const struct worker worker = queue->workers[slot];
    const uint64_t point = queue->points[slot];
    queue->workers[slot] = queue->workers[head];
    queue->points[slot] = queue->points[head];
    queue->workers[head] = worker;
    queue->points[head] = point;
}

json_t *compile_queue_pop(struct compile_queue *queue, uint64_t *point)
{
    const size_t slot = queue->first;
    queue->first = (slot + 1) % queue->capacity;
    queue->count--;
    *point = queue->points[slot];
    await_reply(queue, slot);
    json_t *reply = queue->replies[slot];
    queue->replies[slot] = NULL;
    return reply;
}
