/* Which thread counts are worth timing: the most, and each half of the last. */
#ifndef PERFLAB_SUPERVISOR_THREAD_COUNTS_H
#define PERFLAB_SUPERVISOR_THREAD_COUNTS_H

/* A ratio of times, past which further steps in that direction are not tried. */
#define CLEARLY_SLOWER 1.25
/* Below this, starting threads may cost more than they save. */
#define SHORT_CALL_SECONDS 1e-3

static inline int fewer_threads(int threads)
{
    return (threads + 1) / 2;
}

/* Calls `time` for each count that may be the fastest, and perhaps twice for one. */
void try_thread_counts(int start, int most, double (*time)(void *context, int threads),
                       void *context);

#endif
