#include "worker/device/cuda/cupti_schedule.h"

#include "util/memory.h"
#include "worker/device/cuda/counter_table.h"
#include "worker/device/cuda/cupti_library.h"

#include <cupti_profiler_host.h>
#include <stdlib.h>

static struct {
    CUPTI_MEMBER(cuptiProfilerHostInitialize);
    CUPTI_MEMBER(cuptiProfilerHostDeinitialize);
    CUPTI_MEMBER(cuptiProfilerHostGetBaseMetrics);
    CUPTI_MEMBER(cuptiProfilerHostConfigAddMetrics);
    CUPTI_MEMBER(cuptiProfilerHostGetConfigImageSize);
    CUPTI_MEMBER(cuptiProfilerHostGetConfigImage);
    CUPTI_MEMBER(cuptiProfilerHostGetNumOfPasses);
    CUPTI_MEMBER(cuptiProfilerHostEvaluateToGpuValues);
} cupti;

static bool find_functions(void)
{
    return CUPTI_FIND(cupti, cuptiProfilerHostInitialize) &&
           CUPTI_FIND(cupti, cuptiProfilerHostDeinitialize) &&
           CUPTI_FIND(cupti, cuptiProfilerHostGetBaseMetrics) &&
           CUPTI_FIND(cupti, cuptiProfilerHostConfigAddMetrics) &&
           CUPTI_FIND(cupti, cuptiProfilerHostGetConfigImageSize) &&
           CUPTI_FIND(cupti, cuptiProfilerHostGetConfigImage) &&
           CUPTI_FIND(cupti, cuptiProfilerHostGetNumOfPasses) &&
           CUPTI_FIND(cupti, cuptiProfilerHostEvaluateToGpuValues);
}

/* One counter that the chip lacks would spoil the request for all. */
static bool choose_counters(struct counter_schedule *schedule, bool may_patch)
{
    CUPTI_PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params, numMetrics, base,
                 .pHostObject = schedule->host, .metricType = CUPTI_METRIC_TYPE_COUNTER);
    if (!CUPTI_CALL(cupti, cuptiProfilerHostGetBaseMetrics, &base))
        return false;
    schedule->counters =
        counters_wanted(&(struct strings){(char **)base.ppMetricNames, base.numMetrics}, may_patch);
    /* All at once, since counters that are added apart never share a pass. */
    CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics, add,
                 .pHostObject = schedule->host,
                 .ppMetricNames = (const char **)schedule->counters.items,
                 .numMetrics = schedule->counters.count);
    return CUPTI_CALL(cupti, cuptiProfilerHostConfigAddMetrics, &add);
}

static bool make_config(struct counter_schedule *schedule)
{
    CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize, size,
                 .pHostObject = schedule->host);
    if (!CUPTI_CALL(cupti, cuptiProfilerHostGetConfigImageSize, &size))
        return false;
    const struct image config = schedule->config =
        (struct image){allocate_zeroed(size.configImageSize, 1), size.configImageSize};
    CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage, image,
                 .pHostObject = schedule->host, .configImageSize = config.size,
                 .pConfigImage = config.bytes);
    CUPTI_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses, passes,
                 .configImageSize = config.size, .pConfigImage = config.bytes);
    const bool fine = CUPTI_CALL(cupti, cuptiProfilerHostGetConfigImage, &image) &&
                      CUPTI_CALL(cupti, cuptiProfilerHostGetNumOfPasses, &passes);
    schedule->passes = passes.numOfPasses;
    return fine;
}

bool schedule_make(struct counter_schedule *schedule, const char *chip, const uint8_t *available,
                   bool may_patch)
{
    *schedule = (struct counter_schedule){0};
    CUPTI_PARAMS(CUpti_Profiler_Host_Initialize_Params, pHostObject, host,
                 .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                 .pCounterAvailabilityImage = available);
    if (!find_functions() || !CUPTI_CALL(cupti, cuptiProfilerHostInitialize, &host))
        return false;
    schedule->host = host.pHostObject;
    return choose_counters(schedule, may_patch) && make_config(schedule);
}

bool schedule_evaluate(const struct counter_schedule *schedule, struct image counted, size_t range,
                       double *values)
{
    CUPTI_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues, evaluate,
                 .pHostObject = schedule->host, .pCounterDataImage = counted.bytes,
                 .counterDataImageSize = counted.size, .rangeIndex = range,
                 .ppMetricNames = (const char **)schedule->counters.items,
                 .numMetrics = schedule->counters.count);
    evaluate.pMetricValues = values;
    return CUPTI_CALL(cupti, cuptiProfilerHostEvaluateToGpuValues, &evaluate);
}

void schedule_free(struct counter_schedule *schedule)
{
    CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params, pHostObject, end,
                 .pHostObject = schedule->host);
    if (schedule->host)
        cupti.cuptiProfilerHostDeinitialize(&end);
    strings_free(&schedule->counters);
    free(schedule->config.bytes);
    *schedule = (struct counter_schedule){0};
}
