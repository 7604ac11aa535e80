/* The kernels of a call and their times, from CUPTI's activity records. It needs no privilege. */
#include "worker/device/cuda/cuda_private.h"

#include "util/memory.h"
#include "worker/device/cuda/cupti_library.h"

#include <cupti_activity.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    BUFFER_BYTES = 1 << 20
};

/* Without the driver's records, libraries' kernels are said to be missed. */
static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_DRIVER,
                                           CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

static struct {
    CUPTI_MEMBER(cuptiActivityRegisterCallbacks);
    CUPTI_MEMBER(cuptiActivityEnable);
    CUPTI_MEMBER(cuptiActivityDisable);
    CUPTI_MEMBER(cuptiActivityFlushAll);
    CUPTI_MEMBER(cuptiActivityGetNextRecord);
} cupti;

/* CUPTI may hand records over on a thread of its own. */
static struct {
    pthread_mutex_t lock;
    const struct cudaDeviceProp *chip;
    struct kernel_tally *kernels; /* NULL between calls */
} timeline = {.lock = PTHREAD_MUTEX_INITIALIZER};

static double seconds_between(uint64_t start, uint64_t end)
{
    return end > 0 && end >= start ? 1e-9 * (double)(end - start) : NAN;
}

static void take_kernel(const CUpti_ActivityKernel9 *record)
{
    struct kernel_facts launch = {
        .name = record->name ? record->name : "",
        .grid = {record->gridX, record->gridY, record->gridZ},
        .block = {record->blockX, record->blockY, record->blockZ},
        .registers = record->registersPerThread,
        /* It is what the driver reserved, and so none is no proof of none. */
        .spill_bytes = record->localMemoryPerThread ? (double)record->localMemoryPerThread : NAN,
        .shared_bytes = record->staticSharedMemory + record->dynamicSharedMemory};
    add_occupancy(&launch, timeline.chip);
    kernel_tally_add(timeline.kernels, launch, seconds_between(record->start, record->end));
    timeline.kernels->launches[timeline.kernels->launch_count - 1].number = record->gridId;
}

/* Later versions of these records only add to their ends. */
static void take_record(const CUpti_Activity *record)
{
    const CUpti_ActivityMemcpy5 *copy = (const void *)record;
    const CUpti_ActivityMemset4 *fill = (const void *)record;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        take_kernel((const void *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        timeline.kernels->other_seconds += seconds_between(copy->start, copy->end);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        timeline.kernels->other_seconds += seconds_between(fill->start, fill->end);
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = allocate_zeroed(BUFFER_BYTES, 1);
    *size = BUFFER_BYTES;
    *most_records = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t filled)
{
    (void)context, (void)stream, (void)size;
    pthread_mutex_lock(&timeline.lock);
    CUpti_Activity *record = NULL;
    while (timeline.kernels &&
           cupti.cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS)
        take_record(record);
    pthread_mutex_unlock(&timeline.lock);
    free(buffer);
}

static void collect_into(struct kernel_tally *kernels)
{
    pthread_mutex_lock(&timeline.lock);
    timeline.kernels = kernels;
    pthread_mutex_unlock(&timeline.lock);
}

bool timeline_open(const struct cudaDeviceProp *chip)
{
    if (!timeline.chip && CUPTI_FIND(cupti, cuptiActivityRegisterCallbacks) &&
        CUPTI_FIND(cupti, cuptiActivityEnable) && CUPTI_FIND(cupti, cuptiActivityDisable) &&
        CUPTI_FIND(cupti, cuptiActivityFlushAll) && CUPTI_FIND(cupti, cuptiActivityGetNextRecord) &&
        CUPTI_CALL(cupti, cuptiActivityRegisterCallbacks, give_buffer, take_buffer))
        timeline.chip = chip;
    return timeline.chip;
}

bool timeline_take(const struct timed_work *work, struct kernel_tally *kernels)
{
    bool fine = ready_for_profiler(work);
    collect_into(kernels);
    for (size_t i = 0; fine && i < COUNT_OF(kinds); i++)
        fine = CUPTI_CALL(cupti, cuptiActivityEnable, kinds[i]);
    fine = fine && call_and_wait(work);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        cupti.cuptiActivityDisable(kinds[i]);
    fine = fine && CUPTI_CALL(cupti, cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    collect_into(NULL);
    kernels->list.is_known = fine && (kernels->list.count > 0 || kernels->other_seconds != 0);
    return kernels->list.is_known || (fine && device_fail("CUPTI saw no work in a call"));
}
