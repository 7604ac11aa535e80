/* Reads the GPU's counters over one whole call, which is repeated for each pass. Of a call with
 * several kernels, they are then read for each launch. */
#include "worker/device/cuda/cuda_private.h"

#include "util/memory.h"
#include "util/stats.h"
#include "worker/device/cuda/counter_table.h"
#include "worker/device/cuda/cupti_library.h"
#include "worker/device/cuda/cupti_schedule.h"

#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <stdlib.h>

enum {
    WHOLE_CALL = 0,
    MOST_LAUNCHES = 64
};

static struct {
    CUPTI_MEMBER(cuptiProfilerInitialize);
    CUPTI_MEMBER(cuptiDeviceGetChipName);
    CUPTI_MEMBER(cuptiProfilerGetCounterAvailability);
    CUPTI_MEMBER(cuptiRangeProfilerEnable);
    CUPTI_MEMBER(cuptiRangeProfilerDisable);
    CUPTI_MEMBER(cuptiRangeProfilerGetCounterDataSize);
    CUPTI_MEMBER(cuptiRangeProfilerCounterDataImageInitialize);
    CUPTI_MEMBER(cuptiRangeProfilerSetConfig);
    CUPTI_MEMBER(cuptiRangeProfilerStart);
    CUPTI_MEMBER(cuptiRangeProfilerStop);
    CUPTI_MEMBER(cuptiRangeProfilerPushRange);
    CUPTI_MEMBER(cuptiRangeProfilerPopRange);
    CUPTI_MEMBER(cuptiRangeProfilerDecodeData);
    CUPTI_MEMBER(cuptiRangeProfilerGetCounterDataInfo);
} cupti;

static CUcontext context;
static struct image available;
static struct counter_schedule schedules[2], *schedule; /* without patches, and with */

static bool find_functions(void)
{
    return CUPTI_FIND(cupti, cuptiProfilerInitialize) &&
           CUPTI_FIND(cupti, cuptiDeviceGetChipName) &&
           CUPTI_FIND(cupti, cuptiProfilerGetCounterAvailability) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerEnable) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerDisable) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerGetCounterDataSize) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerCounterDataImageInitialize) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerSetConfig) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerStart) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerStop) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerPushRange) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerPopRange) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerDecodeData) &&
           CUPTI_FIND(cupti, cuptiRangeProfilerGetCounterDataInfo);
}

/* The first call gives the size. */
static bool find_available_counters(void)
{
    if (available.bytes)
        return true;
    CUPTI_PARAMS(CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage, query,
                 .ctx = context);
    if (!CUPTI_CALL(cupti, cuptiProfilerGetCounterAvailability, &query))
        return false;
    available.size = query.counterAvailabilityImageSize;
    query.pCounterAvailabilityImage = available.bytes = allocate_zeroed(available.size, 1);
    return CUPTI_CALL(cupti, cuptiProfilerGetCounterAvailability, &query);
}

bool counters_open(int device_index, bool may_patch)
{
    CUPTI_PARAMS(CUpti_Profiler_Initialize_Params, pPriv, start, .pPriv = NULL);
    CUPTI_PARAMS(CUpti_Device_GetChipName_Params, pChipName, chip,
                 .deviceIndex = (size_t)device_index);
    schedule = &schedules[may_patch];
    return schedule->passes > 0 ||
           (find_functions() && (context = current_context()) &&
            CUPTI_CALL(cupti, cuptiProfilerInitialize, &start) &&
            CUPTI_CALL(cupti, cuptiDeviceGetChipName, &chip) && find_available_counters() &&
            schedule_make(schedule, chip.pChipName, available.bytes, may_patch));
}

static bool configure(CUpti_RangeProfiler_Object *profiler, size_t launches, struct image *counted)
{
    const size_t ranges = launches ? launches : 1;
    CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params, counterDataSize, size,
                 .pRangeProfilerObject = profiler,
                 .pMetricNames = (const char **)schedule->counters.items,
                 .numMetrics = schedule->counters.count, .maxNumOfRanges = ranges,
                 .maxNumRangeTreeNodes = ranges);
    if (!CUPTI_CALL(cupti, cuptiRangeProfilerGetCounterDataSize, &size))
        return false;
    *counted = (struct image){allocate_zeroed(size.counterDataSize, 1), size.counterDataSize};
    CUPTI_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, pCounterData, blank,
                 .pRangeProfilerObject = profiler, .counterDataSize = counted->size,
                 .pCounterData = counted->bytes);
    CUPTI_PARAMS(CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel, config,
                 .pRangeProfilerObject = profiler, .configSize = schedule->config.size,
                 .pConfig = schedule->config.bytes, .counterDataImageSize = counted->size,
                 .pCounterDataImage = counted->bytes,
                 .range = launches ? CUPTI_AutoRange : CUPTI_UserRange,
                 .replayMode = CUPTI_UserReplay, .maxRangesPerPass = ranges, .numNestingLevels = 1,
                 .minNestingLevel = 1, .targetNestingLevel = 1);
    return CUPTI_CALL(cupti, cuptiRangeProfilerCounterDataImageInitialize, &blank) &&
           CUPTI_CALL(cupti, cuptiRangeProfilerSetConfig, &config);
}

static bool make_passes(CUpti_RangeProfiler_Object *profiler, size_t launches,
                        const struct timed_work *work)
{
    CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params, pRangeProfilerObject, start,
                 .pRangeProfilerObject = profiler);
    CUPTI_PARAMS(CUpti_RangeProfiler_PushRange_Params, pRangeName, push,
                 .pRangeProfilerObject = profiler, .pRangeName = "call");
    CUPTI_PARAMS(CUpti_RangeProfiler_PopRange_Params, pRangeProfilerObject, pop,
                 .pRangeProfilerObject = profiler);
    CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params, isAllPassSubmitted, stop,
                 .pRangeProfilerObject = profiler);
    for (size_t pass = 0; !stop.isAllPassSubmitted; pass++) {
        if (pass > 2 * schedule->passes)
            return device_fail("CUPTI needs too many passes");
        if (!ready_for_profiler(work) || !CUPTI_CALL(cupti, cuptiRangeProfilerStart, &start) ||
            !(launches || CUPTI_CALL(cupti, cuptiRangeProfilerPushRange, &push)) ||
            !call_and_wait(work) ||
            !(launches || CUPTI_CALL(cupti, cuptiRangeProfilerPopRange, &pop)) ||
            !CUPTI_CALL(cupti, cuptiRangeProfilerStop, &stop))
            return false;
    }
    return true;
}

static bool decode(CUpti_RangeProfiler_Object *profiler, size_t ranges, struct image counted)
{
    CUPTI_PARAMS(CUpti_RangeProfiler_DecodeData_Params, numOfRangeDropped, data,
                 .pRangeProfilerObject = profiler);
    CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params, numTotalRanges, found,
                 .pCounterDataImage = counted.bytes, .counterDataImageSize = counted.size);
    return CUPTI_CALL(cupti, cuptiRangeProfilerDecodeData, &data) &&
           CUPTI_CALL(cupti, cuptiRangeProfilerGetCounterDataInfo, &found) &&
           ((found.numTotalRanges == ranges && data.numOfRangeDropped == 0) ||
            device_fail("CUPTI lost its counter data"));
}

/* A range is the whole call, or else each of that many launches. The caller frees `counted`. */
static bool count(const struct timed_work *work, size_t launches, struct image *counted)
{
    CUPTI_PARAMS(CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject, enable, .ctx = context);
    if (!CUPTI_CALL(cupti, cuptiRangeProfilerEnable, &enable))
        return false;
    CUpti_RangeProfiler_Object *profiler = enable.pRangeProfilerObject;
    const bool fine = configure(profiler, launches, counted) &&
                      make_passes(profiler, launches, work) &&
                      decode(profiler, launches ? launches : 1, *counted);
    CUPTI_PARAMS(CUpti_RangeProfiler_Disable_Params, pRangeProfilerObject, disable,
                 .pRangeProfilerObject = profiler);
    cupti.cuptiRangeProfilerDisable(&disable);
    return fine;
}

static bool put_ranges(struct image counted, const size_t *ranges, size_t range_count,
                       json_t *holder)
{
    const struct strings *counters = &schedule->counters;
    double *sums = allocate_zeroed(counters->count, sizeof *sums);
    double *values = allocate_zeroed(counters->count, sizeof *values);
    bool fine = true;
    for (size_t i = 0; fine && i < range_count; i++) {
        fine = schedule_evaluate(schedule, counted, ranges[i], values);
        counters_add(counters, sums, values);
    }
    if (fine)
        counters_put(counters, sums, holder);
    free(sums);
    free(values);
    return fine;
}

static int by_number(const void *a, const void *b)
{
    return ORDER(((const struct tallied_launch *)a)->number,
                 ((const struct tallied_launch *)b)->number);
}

/* If this fails, as it does for a graph, the call's counters still stand. */
static void count_kernels(const struct timed_work *work, struct kernel_tally *tally)
{
    struct image counted = {0};
    const bool fine = count(work, tally->launch_count, &counted);
    qsort(tally->launches, tally->launch_count, sizeof *tally->launches, by_number);
    for (size_t k = 0; fine && k < tally->list.count; k++) {
        struct kernel_facts *kernel = &tally->list.items[k];
        size_t ranges[MOST_LAUNCHES], range_count = 0;
        for (size_t i = 0; i < tally->launch_count; i++)
            if (tally->launches[i].kernel == k)
                ranges[range_count++] = i;
        json_t *holder = json_object();
        if (kernel->seconds >= NOTABLE_KERNEL_SHARE * kernel_tally_seconds(tally) &&
            put_ranges(counted, ranges, range_count, holder))
            kernel_take_metrics(kernel, holder, &tally->names);
        json_decref(holder);
    }
    free(counted.bytes);
}

bool counters_take(const struct timed_work *work, json_t *reply)
{
    struct kernel_tally tally = {0};
    const bool has_timeline = timeline_take(work, &tally);
    struct image counted = {0};
    const bool fine =
        count(work, WHOLE_CALL, &counted) && put_ranges(counted, &(size_t){0}, 1, reply);
    free(counted.bytes);
    if (fine && has_timeline && tally.list.count > 1 && tally.launch_count <= MOST_LAUNCHES) {
        count_kernels(work, &tally);
        kernel_tally_put(&tally, reply);
    }
    kernel_tally_free(&tally);
    return fine;
}
