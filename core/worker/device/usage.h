/* What the system did with this process while it was being timed. */
#ifndef PERFLAB_WORKER_DEVICE_USAGE_H
#define PERFLAB_WORKER_DEVICE_USAGE_H

#include <stdbool.h>
#include <stddef.h>

/* Seconds: since some start, or between two readings. */
struct processor_time {
    double wall;
    double process, caller; /* on a processor: all threads, and the calling one */
};

struct processor_time processor_time_now(void);
struct processor_time processor_time_since(struct processor_time start);

/* For each thread, and each of the first `threads` processors, how long it has been kept from
 * working: by other threads that wanted the processor, or by the hypervisor. */
struct delays {
    struct delay {
        long id; /* a thread's number, or -1 less a processor's */
        double seconds;
    } * items;
    size_t count;
};

/* The caller frees `items`. */
struct delays delays_now(int threads);
/* The most that any of them has gained. */
double delays_worst_since(const struct delays *start, int threads);

/* Whether the process has been stopped and continued since the last asking. */
bool was_suspended(void);

#endif
