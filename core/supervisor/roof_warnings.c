/* What a device's measured limits say about a time. */
#include "supervisor/run_state.h"

#include "protocol/warning_codes.h"
#include "results/ceiling.h"

#include <math.h>

/* Two measurements of one limit differ by about this much. */
#define ABOVE_ROOF 1.02
/* Beyond what a busy machine or a nominal count of flops explains; and, for memory, output that the
 * cache has not yet written back. */
#define FAR_ABOVE_ARITHMETIC_ROOF 2.0
#define FAR_ABOVE_MEMORY_ROOF 3.0
/* Of a unit for narrow numbers, such as AMX, over the fastest that is measured. */
#define MATRIX_UNIT_GAIN 16.0
/* The innermost cache that is measured may not be the innermost. */
#define FAR_ABOVE_CACHE 10.0
/* Tensor cores at this share of their limit, in calls this long, draw more than a board's power
 * limit, which takes about a second to act. */
#define HUNGRY_SHARE 0.5
#define HUNGRY_CALL_SECONDS 100e-6
#define BURST_SECONDS 1.0
/* A cold call pays for the events around it too, which a batch of hot ones shares. */
#define LAUNCH_BOUND_COLD 3.0
#define LAUNCH_BOUND_HOT 1.0

enum {
    MOST_REMEASUREMENTS = 2
};

/* What fits in the cache may beat the memory roof, but never the arithmetic one. */
static double share_of_roof(const struct ceiling *ceiling, const json_t *reply)
{
    struct work work = work_read(reply);
    if (reply_warns(reply, WARNING_CACHE_RESIDENT))
        work.bytes = 0;
    return roof_of(ceiling, work, reply_seconds(reply)).share;
}

static double share_of_arithmetic_roof(const struct ceiling *ceiling, const json_t *reply)
{
    struct work work = work_read(reply);
    work.bytes = 0;
    return roof_of(ceiling, work, reply_seconds(reply)).share;
}

/* For a unit whose ceiling is not measured. No device does more 32-bit integer operations than
 * flops. */
static bool outruns_every_unit(const struct ceiling *ceiling, const json_t *reply)
{
    const struct work work = work_read(reply);
    double bound = NAN;
    for (size_t i = 0; i < ceiling->unit_count; i++)
        bound = fmax(bound, MATRIX_UNIT_GAIN * ceiling->units[i].per_second);
    if (text_equal(work.unit, "i32"))
        bound = ceiling_rate(ceiling, "f32");
    return isnan(ceiling_rate(ceiling, work.unit)) &&
           work.executed_ops / reply_seconds(reply) > FAR_ABOVE_ARITHMETIC_ROOF * bound;
}

static bool outruns_caches(const struct ceiling *ceiling, const json_t *reply)
{
    return ceiling->cache_count > 0 && work_read(reply).bytes / reply_seconds(reply) >
                                           FAR_ABOVE_CACHE * ceiling->caches[0].per_second;
}

static bool outruns_memory(const struct ceiling *ceiling, const json_t *reply)
{
    struct work work = work_read(reply);
    work.executed_ops = 0;
    return outruns_caches(ceiling, reply) ||
           (!reply_warns(reply, WARNING_CACHE_RESIDENT) &&
            roof_of(ceiling, work, reply_seconds(reply)).share > FAR_ABOVE_MEMORY_ROOF);
}

static bool is_burst(const struct ceiling *ceiling, const json_t *reply)
{
    return is_tensor_unit(work_read(reply).unit) &&
           share_of_arithmetic_roof(ceiling, reply) > HUNGRY_SHARE &&
           reply_seconds(reply) > HUNGRY_CALL_SECONDS &&
           reply_sampling_seconds(reply) < BURST_SECONDS;
}

/* A ceiling may have been measured in a bad moment, so it gets another chance first. */
static void remeasure(struct run *run, int threads)
{
    if (run->remeasured[threads] == MOST_REMEASUREMENTS)
        return;
    run->remeasured[threads]++;
    progress_show(&run->progress, "measuring the ceilings again");
    /* A GPU in exclusive-process mode lets in no second worker. */
    if (threads == 0)
        run_stop_worker(run);
    host_measure_ceiling(run->host, threads, NULL);
    run->cannot_write |= !folder_save_run(&run->folder);
}

void run_warn_by_ceilings(struct run *run, const struct plan_case *one, json_t *reply)
{
    const int threads = host_threads(run->host, one);
    put_busier_unit_first(reply, host_ceiling(run->host, one->variant->gpu, threads));
    /* The answer was right, so it is the assumption that is wrong. */
    if (reply_assumes_bytes(reply) &&
        outruns_memory(host_ceiling(run->host, one->variant->gpu, threads), reply))
        reply_withdraw_bytes(reply);
    if (share_of_roof(host_ceiling(run->host, one->variant->gpu, threads), reply) > ABOVE_ROOF)
        remeasure(run, threads);
    const struct ceiling *ceiling = host_ceiling(run->host, one->variant->gpu, threads);
    if (share_of_roof(ceiling, reply) > ABOVE_ROOF)
        reply_add_warning(reply, WARNING_ABOVE_ROOF);
    if (outruns_memory(ceiling, reply) || outruns_every_unit(ceiling, reply) ||
        share_of_arithmetic_roof(ceiling, reply) > FAR_ABOVE_ARITHMETIC_ROOF)
        reply_add_warning(reply, WARNING_FAR_ABOVE_ROOF);
    if (one->variant->gpu && is_burst(ceiling, reply))
        reply_add_warning(reply, WARNING_BURST);
    if (reply_seconds(reply) <
        (one->hot ? LAUNCH_BOUND_HOT : LAUNCH_BOUND_COLD) * ceiling->launch_seconds)
        reply_add_warning(reply, WARNING_LAUNCH_BOUND);
}
