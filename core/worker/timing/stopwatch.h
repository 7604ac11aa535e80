/* Times the prepared variant: chooses how, then takes samples that way. */
#ifndef PERFLAB_WORKER_TIMING_STOPWATCH_H
#define PERFLAB_WORKER_TIMING_STOPWATCH_H

#include "protocol/request.h"
#include "worker/check/output_monitor.h"
#include "worker/problem/buffers.h"
#include "worker/timing/sampler.h"

struct stopwatch {
    struct problem *problem;
    struct output_monitor *monitor;
    struct spans evicted; /* none when hot */
    enum timing_mode mode;
    unsigned batch;
    double estimate; /* of one call */
    bool is_brief, works_off_stream;
    bool (*transfer)(void *watch); /* that is being timed */
    double work_seconds, checking_seconds, checking_allowance;
    double enqueue_seconds; /* the host's least for one call on a GPU; NaN if unknown */
    double dropped_seconds; /* in samples that were taken again */
    int faulting_samples;   /* those of them that had page faults, and their time */
    double faulting_seconds;
    struct samples clock_rates;
};

/* `first_seconds` is how long the first call took; if that is much of max-time, a cold case gets no
 * warm-up. */
bool stopwatch_start(struct stopwatch *watch, struct output_monitor *monitor,
                     const struct case_request *request, double first_seconds);
void stopwatch_free(struct stopwatch *watch);

bool stopwatch_sample(struct stopwatch *watch, const struct stopping_rule *rule,
                      struct samples *samples);
/* One call with no batch around it. */
bool stopwatch_time_lone_call(struct stopwatch *watch, double *seconds);
enum transfer {
    ROUND_TRIP, /* upload, launch, run, download and wait */
    UPLOAD,
    DOWNLOAD
};

/* On the host's clock. */
bool stopwatch_sample_transfers(struct stopwatch *watch, enum transfer transfer,
                                const struct stopping_rule *rule, struct samples *samples);
/* Calls back to back for about this long, on the host's clock, for a probe to run. */
struct timed_work stopwatch_batch(const struct stopwatch *watch, double seconds);

/* One call with its transfers. Waits between the steps if work may be outside the stream. */
bool run_with_transfers(struct problem *problem, bool may_leave_stream);

#endif
