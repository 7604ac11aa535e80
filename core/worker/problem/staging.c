/* An engine's `stage` and `collect`, which are timed apart from its calls. */
#include "worker/problem/problem.h"

#include "util/clock.h"

static bool move_data(struct problem *problem, perflab_status (*move)(perflab_case *),
                      const char *name, double *shortest)
{
    if (!problem_wait(problem))
        return false;
    problem->instance->inner_seconds = NAN;
    const double start = seconds_now();
    const bool fine =
        problem_check_status(problem, move(&problem->c), name) && problem_wait(problem);
    const double seconds = fmin(seconds_now() - start, problem->instance->inner_seconds);
    *shortest = *shortest > 0 ? fmin(*shortest, seconds) : seconds;
    return fine;
}

bool problem_stage(struct problem *problem)
{
    struct instance *instance = problem->instance;
    return !is_staged(problem) ||
           move_data(problem, instance->choice.engine->stage, "stage", &instance->stage_seconds);
}

bool problem_collect(struct problem *problem)
{
    struct instance *instance = problem->instance;
    const bool is_due = instance->needs_collect;
    instance->needs_collect = false;
    return !is_due || move_data(problem, instance->choice.engine->collect, "collect",
                                &instance->collect_seconds);
}

bool problem_finish_call(struct problem *problem)
{
    return problem_collect(problem) && problem_wait(problem);
}
