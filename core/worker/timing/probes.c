#include "worker/timing/probes.h"

#include "protocol/metrics.h"
#include "protocol/warning_codes.h"
#include "util/memory.h"
#include "worker/check/untimed_work.h"
#include "worker/device/cpu/usage.h"
#include "worker/device/cuda/energy.h"

#include <math.h>
#include <stdlib.h>

#define ENERGY_BATCH_SECONDS 10e-3

static bool wants_energy(const struct problem *problem, const struct case_request *request)
{
    (void)problem;
    return request->timing.energy;
}

static bool energy_without_pause(const struct device *device, const struct timed_work *work,
                                 double *joules)
{
    was_suspended();
    bool fine = true;
    do
        fine = energy_of_call(device, work, joules);
    while (fine && was_suspended());
    return fine;
}

static bool take_energy(struct stopwatch *watch, json_t *figures)
{
    struct problem *problem = watch->problem;
    const struct timed_work work = stopwatch_batch(watch, ENERGY_BATCH_SECONDS);
    double joules = NAN;
    if (!problem->device->gpu)
        device_fail("only a GPU's energy can be measured");
    else if (buffers_need_restoring(problem))
        device_fail("restoring in-out or zeroed data would be counted too");
    else if (!energy_without_pause(problem->device, &work, &joules))
        return problem_device_failed(problem);
    if (!isfinite(joules)) {
        problem_warn(problem, WARNING_NO_ENERGY);
        free(problem->result.message);
        problem->result.message = format_text("no energy figure: %s", device_error());
    }
    const perflab_case *c = &problem->c;
    put_metric(figures, METRIC_JOULES, joules);
    put_metric(figures, METRIC_WORK_PER_JOULE, (c->flops > 0 ? c->flops : c->items) / joules);
    return true;
}

static bool wants_staging(const struct problem *problem, const struct case_request *request)
{
    (void)request;
    return is_staged(problem);
}

static bool take_staging(struct stopwatch *watch, json_t *figures)
{
    struct problem *problem = watch->problem;
    if (!problem_collect(problem))
        return false;
    put_metric(figures, METRIC_STAGE_SECONDS, problem->instance->stage_seconds);
    put_metric(figures, METRIC_COLLECT_SECONDS, problem->instance->collect_seconds);
    if (staging_takes_too_long(problem, watch->estimate))
        problem_warn(problem, WARNING_UNTIMED_WORK);
    return true;
}

static const struct {
    bool (*is_wanted)(const struct problem *problem, const struct case_request *request);
    bool (*take)(struct stopwatch *watch, json_t *figures);
} probes[] = {
    {wants_energy, take_energy},
    {wants_staging, take_staging},
};

bool probes_take(struct stopwatch *watch, const struct case_request *request, json_t *figures)
{
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        if (probes[i].is_wanted(watch->problem, request) && !probes[i].take(watch, figures))
            return false;
    return true;
}
