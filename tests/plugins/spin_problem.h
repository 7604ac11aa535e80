/* The problem that plugins which only spin have in common: write one known number. */
#ifndef PERFLAB_TESTS_SPIN_PROBLEM_H
#define PERFLAB_TESTS_SPIN_PROBLEM_H

#include "spin.h"

#include <perflab/plugin.h>

enum {
    ANSWER = 42
};

static inline perflab_status setup_answer(perflab_case *c)
{
    c->problem = perflab_declare(c, "answer", PERFLAB_U32, 1, PERFLAB_OUTPUT);
    c->bytes = sizeof(unsigned);
    c->items = 1;
    return perflab_allocate(c);
}

/* Keeps the job in c->prepared, so that a timed call looks nothing up. */
static inline struct spin_job *prepare_job(perflab_case *c, double microseconds)
{
    struct spin_job *job = perflab_keep(c, sizeof *job);
    job->nanoseconds = (unsigned long long)(microseconds * 1e3 + 0.5);
    job->out = perflab_data(c, c->problem);
    job->answer = ANSWER;
    return c->prepared = job;
}

static inline perflab_status verify_answer(perflab_case *c, perflab_verdict *verdict)
{
    const double answer = ANSWER;
    verdict->error = perflab_error(c, c->problem, &answer, PERFLAB_MAX_ABS);
    verdict->tolerance = 0;
    verdict->coverage = PERFLAB_FULL;
    return PERFLAB_OK;
}

#endif
