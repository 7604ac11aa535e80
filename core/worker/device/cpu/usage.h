/* What the system did with this process while it was being timed. */
#ifndef PERFLAB_WORKER_DEVICE_CPU_USAGE_H
#define PERFLAB_WORKER_DEVICE_CPU_USAGE_H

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

/* The processor time of one thread so far. */
double seconds_of_thread(long id);

/* The processor time of each thread so far. */
struct thread_times {
    struct delays each;
    struct processor_time all;
};

struct thread_times thread_times_now(void);
/* How many threads have worked beside the caller, with the caller; 0 if there is no telling, as
 * when they have ended meanwhile. Frees `start`. */
int threads_worked_since(struct thread_times *start);

/* Of all threads so far. */
long page_faults_now(void);

/* Whether the process has been stopped and continued since the last asking. */
bool was_suspended(void);

/* Ends this process with WATCHDOG_SIGNAL once the caller has used that much more processor time,
 * which a busy machine or a suspension does not add to. 0 calls that off. */
void watchdog_set(double seconds);

#endif
