#include "worker/device/cuda/cupti_sampling.h"

#include "util/memory.h"
#include "worker/device/cuda/cuda_private.h"
#include "worker/device/cuda/cupti_library.h"

#include <cupti_pcsampling.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLING_CALL(function, type, ...)                                                         \
    CUPTI_CALL(cupti, function, &(type){.size = type##Size, .ctx = sampler.context, __VA_ARGS__})
#define ATTRIBUTE(name) .attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_##name
#define STALL_PREFIX "smsp__pcsamp_warps_issue_stalled_"

enum {
    SAMPLES_A_MULTIPROCESSOR = 1000,
    SHORTEST_PERIOD = 8, /* as a power of two cycles */
    ENOUGH_SAMPLES = 50000,
    MOST_CALLS = 10,
    MOST_REASONS = 128,
    BATCH = 4096, /* instructions */
    HARDWARE_BUFFER_BYTES = 64 << 20
};

static struct {
    CUPTI_MEMBER(cuptiPCSamplingEnable);
    CUPTI_MEMBER(cuptiPCSamplingDisable);
    CUPTI_MEMBER(cuptiPCSamplingGetNumStallReasons);
    CUPTI_MEMBER(cuptiPCSamplingGetStallReasons);
    CUPTI_MEMBER(cuptiPCSamplingSetConfigurationAttribute);
    CUPTI_MEMBER(cuptiPCSamplingStart);
    CUPTI_MEMBER(cuptiPCSamplingStop);
    CUPTI_MEMBER(cuptiPCSamplingGetData);
} cupti;

static struct {
    CUcontext context;
    bool is_on;
    enum warp_state states[MOST_REASONS]; /* WARP_STATES for what is no reason */
    CUpti_PCSamplingData cuptis, own;     /* they must differ */
    struct arena arena;
} sampler;

/* Each reason is counted twice: in all cycles, and in those in which nothing is issued. */
static enum warp_state state_of(const char *reason)
{
    static const char *const waits[WARP_STATES] = {
        [STATE_AWAITS_MEMORY] = " long_scoreboard ",
        [STATE_AWAITS_MEMORY_QUEUE] = " lg_throttle tex_throttle drain ",
        [STATE_AWAITS_SHARED] = " short_scoreboard ",
        [STATE_AWAITS_SHARED_QUEUE] = " mio_throttle ",
        [STATE_AWAITS_WARPS] = " barrier membar sleeping "};
    if (!starts_with(reason, STALL_PREFIX))
        return WARP_STATES;
    reason += strlen(STALL_PREFIX);
    const char *suffix = strstr(reason, "_not_issued");
    if (!suffix)
        return text_equal(reason, "selected") ? STATE_ISSUING : STATE_BEHIND_OTHERS;
    const char *word = arena_format(&sampler.arena, " %.*s ", (int)(suffix - reason), reason);
    for (enum warp_state state = 0; state < WARP_STATES; state++)
        if (waits[state] && strstr(waits[state], word))
            return state;
    return STATE_AWAITS_UNIT;
}

static CUpti_PCSamplingData buffer_for(size_t reasons)
{
    CUpti_PCSamplingData buffer = {.size = sizeof buffer, .collectNumPcs = BATCH};
    buffer.pPcData = arena_take(&sampler.arena, BATCH, sizeof *buffer.pPcData);
    for (size_t i = 0; i < BATCH; i++)
        buffer.pPcData[i] = (CUpti_PCSamplingPCData){
            .size = sizeof *buffer.pPcData,
            .stallReason =
                arena_take(&sampler.arena, reasons, sizeof(CUpti_PCSamplingStallReason))};
    return buffer;
}

static bool learn_reasons(void)
{
    size_t count = 0;
    uint32_t numbers[MOST_REASONS];
    char *names[MOST_REASONS];
    if (!SAMPLING_CALL(cuptiPCSamplingGetNumStallReasons, CUpti_PCSamplingGetNumStallReasonsParams,
                       .numStallReasons = &count) ||
        count > MOST_REASONS)
        return false;
    for (size_t i = 0; i < count; i++)
        names[i] = arena_take(&sampler.arena, CUPTI_STALL_REASON_STRING_SIZE, 1);
    if (!SAMPLING_CALL(cuptiPCSamplingGetStallReasons, CUpti_PCSamplingGetStallReasonsParams,
                       .numStallReasons = count, .stallReasonIndex = numbers,
                       .stallReasons = names))
        return false;
    for (size_t i = 0; i < count; i++)
        sampler.states[numbers[i] % MOST_REASONS] = state_of(names[i]);
    sampler.cuptis = buffer_for(count);
    sampler.own = buffer_for(count);
    return true;
}

static bool configure(uint32_t period)
{
    CUpti_PCSamplingConfigurationInfo settings[] = {
        {ATTRIBUTE(SAMPLING_PERIOD), .attributeData.samplingPeriodData = {period}},
        {ATTRIBUTE(SAMPLING_DATA_BUFFER),
         .attributeData.samplingDataBufferData = {&sampler.cuptis}},
        {ATTRIBUTE(ENABLE_START_STOP_CONTROL), .attributeData.enableStartStopControlData = {1}},
        {ATTRIBUTE(HARDWARE_BUFFER_SIZE),
         .attributeData.hardwareBufferSizeData = {HARDWARE_BUFFER_BYTES}},
        {ATTRIBUTE(WORKER_THREAD_PERIODIC_SLEEP_SPAN),
         .attributeData.workerThreadPeriodicSleepSpanData = {2}}};
    return SAMPLING_CALL(
        cuptiPCSamplingSetConfigurationAttribute, CUpti_PCSamplingConfigurationInfoParams,
        .numAttributes = COUNT_OF(settings), .pPCSamplingConfigurationInfo = settings);
}

bool sampling_switch_on(void)
{
    if (sampler.is_on)
        return true;
    sampler.is_on =
        CUPTI_FIND(cupti, cuptiPCSamplingEnable) && CUPTI_FIND(cupti, cuptiPCSamplingDisable) &&
        CUPTI_FIND(cupti, cuptiPCSamplingGetNumStallReasons) &&
        CUPTI_FIND(cupti, cuptiPCSamplingGetStallReasons) &&
        CUPTI_FIND(cupti, cuptiPCSamplingSetConfigurationAttribute) &&
        CUPTI_FIND(cupti, cuptiPCSamplingStart) && CUPTI_FIND(cupti, cuptiPCSamplingStop) &&
        CUPTI_FIND(cupti, cuptiPCSamplingGetData) && (sampler.context = current_context()) &&
        SAMPLING_CALL(cuptiPCSamplingEnable, CUpti_PCSamplingEnableParams, .pPriv = NULL);
    if (sampler.is_on && !((sampler.own.size || learn_reasons()) && configure(SHORTEST_PERIOD)))
        sampling_switch_off();
    return sampler.is_on;
}

void sampling_switch_off(void)
{
    if (sampler.is_on)
        cupti.cuptiPCSamplingDisable(&(CUpti_PCSamplingDisableParams){
            .size = CUpti_PCSamplingDisableParamsSize, .ctx = sampler.context});
    sampler.is_on = false;
}

/* The names stay CUPTI's, since records share them. */
static bool collect(struct warp_samples *samples, double *total)
{
    do {
        if (!SAMPLING_CALL(cuptiPCSamplingGetData, CUpti_PCSamplingGetDataParams,
                           .pcSamplingData = &sampler.own))
            return false;
        for (size_t i = 0; i < sampler.own.totalNumPcs; i++) {
            const CUpti_PCSamplingPCData *data = &sampler.own.pPcData[i];
            struct sampled_instruction *one =
                ARENA_APPEND(&samples->arena, samples->items, samples->count);
            *one = (struct sampled_instruction){
                data->cubinCrc,
                arena_text(&samples->arena, data->functionName ? data->functionName : ""),
                .index = data->pcOffset / INSTRUCTION_BYTES};
            for (size_t k = 0; k < data->stallReasonCount; k++) {
                const CUpti_PCSamplingStallReason reason = data->stallReason[k];
                const enum warp_state state =
                    sampler.states[reason.pcSamplingStallReasonIndex % MOST_REASONS];
                if (state == WARP_STATES)
                    continue;
                one->counts[state] += reason.samples;
                if (state > STATE_BEHIND_OTHERS)
                    one->counts[STATE_BEHIND_OTHERS] -= reason.samples;
                else
                    *total += reason.samples;
            }
        }
    } while (sampler.own.totalNumPcs && sampler.own.remainingNumPcs);
    return true;
}

static bool sample_call(const struct timed_work *work)
{
    if (!ready_for_profiler(work) ||
        !SAMPLING_CALL(cuptiPCSamplingStart, CUpti_PCSamplingStartParams, .pPriv = NULL))
        return false;
    const bool fine = call_and_wait(work);
    return SAMPLING_CALL(cuptiPCSamplingStop, CUpti_PCSamplingStopParams, .pPriv = NULL) && fine;
}

bool sampling_take(const struct timed_work *work, double cycles, struct warp_samples *samples)
{
    bool fine = sampling_switch_on() &&
                configure((uint32_t)fmax(SHORTEST_PERIOD, log2(cycles / SAMPLES_A_MULTIPROCESSOR)));
    double total = 0;
    for (int call = 0; fine && call < MOST_CALLS && total < ENOUGH_SAMPLES; call++)
        fine = sample_call(work) && collect(samples, &total);
    sampling_switch_off();
    return fine;
}
