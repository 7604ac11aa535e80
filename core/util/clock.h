/* Clocks and pauses, in seconds. */
#ifndef PERFLAB_UTIL_CLOCK_H
#define PERFLAB_UTIL_CLOCK_H

#include <time.h>

static inline double seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Since an arbitrary start; never steps. */
static inline double seconds_now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

/* For a short interval. The first reading brings the clock's own code and data into the cache. */
static inline void start_interval(struct timespec *start)
{
    clock_gettime(CLOCK_MONOTONIC, start);
    clock_gettime(CLOCK_MONOTONIC, start);
}

/* Keeps every nanosecond, which a difference of two seconds_now() does not after a long uptime. */
static inline double seconds_elapsed(struct timespec start, struct timespec end)
{
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

static inline void sleep_seconds(double seconds)
{
    const time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

#endif
