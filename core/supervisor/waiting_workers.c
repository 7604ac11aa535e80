#include "supervisor/waiting_workers.h"

#include <string.h>

enum {
    MOST_WAITING = 8
};

static struct worker waiting[MOST_WAITING];
static size_t count;

static struct worker take(size_t index)
{
    const struct worker taken = waiting[index];
    memmove(&waiting[index], &waiting[index + 1], (--count - index) * sizeof taken);
    return taken;
}

/* A profiler wants a process of its own, and leaves it unfit for timing. */
static bool is_plain(const struct worker *worker, const struct request *request)
{
    return !worker->wrapper && request->kind != REQUEST_TIMELINE &&
           request->kind != REQUEST_COUNT && request->kind != REQUEST_LOCATE &&
           request->kind != REQUEST_SAMPLE;
}

void exchange_worker(struct worker *worker, const struct plugin_info *plugin,
                     const struct request *request)
{
    if (!is_plain(worker, request) || (worker->pid && worker->plugin == plugin &&
                                       hosting_suits(worker->hosting, plugin, request)))
        return;
    const struct variant_spec *owner = hosting_for(plugin, request).owner;
    if (count && waiting[0].plugin != plugin && request->one.variant)
        stop_waiting_workers();
    struct worker next = {0};
    for (size_t i = 0; owner && !next.pid && i < count; i++)
        if (waiting[i].hosting.owner == owner)
            next = take(i);
    /* When all places are taken the newcomer goes, so that some are still there in the next cycle.
     */
    if (worker->pid && worker->hosting.owner && worker->plugin == plugin && count < MOST_WAITING)
        waiting[count++] = *worker;
    else
        worker_stop(worker);
    *worker = next;
}

bool stop_waiting_workers(void)
{
    const bool any = count > 0;
    while (count)
        worker_stop(&waiting[--count]);
    return any;
}
