#include "protocol/warning_codes.h"
#include "util/memory.h"
#include "util/text.h"

struct warning {
    const char *code, *explanation;
};

static const struct warning cautions[] = {
    {WARNING_ABOVE_ROOF, "The case ran faster than the measured ceilings allow. Check that the "
                         "declared flops and bytes are not too high. If they are right, the "
                         "machine may have been busy while its ceilings were measured."},
    {WARNING_CACHE_RESIDENT, "The data fits in a cache and stays there between calls, so the limit "
                             "is the cache's bandwidth and not main memory's. To measure main "
                             "memory, set cache = cold or use a larger size."},
    {WARNING_LAUNCH_BOUND, "The call takes little longer than an empty kernel, so most of the time "
                           "is launch overhead. Use a larger size to measure the kernel itself."},
    {WARNING_TIMER_FLOOR, "The call is so short that reading the clock is a noticeable part of its "
                          "time. Use a larger size, or set cache = hot, which times calls in "
                          "batches unless data must be restored between them."},
    {WARNING_NOISY, "The confidence interval was still wider than max-noise when max-time ran out. "
                    "Raise max-time, or use a quieter machine."},
    {WARNING_FEW_SAMPLES, "There were fewer than ten samples, which is too few for a confidence "
                          "interval. Raise max-time, or run without --quick."},
    {WARNING_UNEVEN, "Some calls are far slower than the rest, so the median understates the "
                     "average cost. Quote the mean instead, which perflab export gives."},
    {WARNING_DRIFT,
     "The time changed between the first samples and the last, so the result depends on how long "
     "it is measured. Look for state that builds up between calls, or set min-time."},
    {WARNING_SHARED_CPU, "Other programs used the same cores during the measurement, so the times "
                         "may be too long. Run again on an idle machine, or on reserved cores."},
    {WARNING_SHARED_GPU, "Another process used the GPU during the measurement, so the times may be "
                         "far too long. Run again when nvidia-smi shows that the GPU is idle."},
    {WARNING_THROTTLED,
     "The clock frequency dropped during the measurement, as it does at a power or temperature "
     "limit. A shorter run may be faster, so check the cooling and the power limit."},
    {WARNING_BURST, "This heavy tensor-core work was measured for under a second, and the power "
                    "limit may slow a longer run. Set min-time = 4s to get the sustained rate."},
    {WARNING_CALLS_OVERLAP,
     "Consecutive calls overlap on the GPU, so this is the average time per call in a batch, and a "
     "single call takes longer. Set cache = cold to time a single call."},
    {WARNING_OTHER_STREAM,
     "The variant ran work outside the stream that it was given, so it was timed with the host's "
     "clock, which includes launch overhead. Enqueue all work on that stream."},
    {WARNING_SYNCHRONISES, "The call waits for the GPU, so its time includes launch overhead. "
                           "Remove the synchronisation, so that the call only enqueues work."},
    {WARNING_FP_MODE,
     "The floating-point mode changed, so rounding and denormals may behave differently. Restore "
     "the mode, and look for a library that was linked with -ffast-math."},
    {WARNING_UNEXAMINED,
     "The code failed or hung on modified data, so perflab could not check whether the variant "
     "caches its result or the tolerance is too loose. If an input must not change, declare it "
     "resident (in a plugin, PERFLAB_RESIDENT)."},
    {WARNING_FEWER_THREADS, "This baseline is clearly faster on fewer threads, so the speed-ups "
                            "over it are too high. Set threads = best."},
    {WARNING_FAILED_RIVAL, "The variant failed with another thread count or library, which might "
                           "have been faster. The `tried` field in cases.jsonl has the error."},
    {WARNING_UNVERIFIED, "This result was imported from another tool. perflab neither timed it nor "
                         "checked its answer."},
    {WARNING_MEAN_TIME, "The imported time is a mean, whereas perflab's own times are medians."},
    {WARNING_UNPINNED,
     "Host memory could not be pinned, so transfers were timed from pageable memory, which is "
     "slower. Try a smaller size: WSL2, for example, pins only about 500 MB."},
    {WARNING_NO_ENERGY, "measure-energy is set, but energy could not be measured for this case. "
                        "The `message` field in cases.jsonl says why."},
    {WARNING_UNKNOWN_BYTES,
     "No bandwidth is shown, because the kernel seems to touch only part of its buffers. Set bytes "
     "in the [workload] section to the amount that a call moves."},
    {WARNING_OVERSTATED_WORK,
     "The GPU counted under a quarter of the declared operations on the declared unit, so the rate "
     "or the share of the roof is too high. Check the declared flops and unit (in a plugin, also "
     "executed_ops), and that the compiler has not removed the work."},
};

static const struct warning suspicions[] = {
    {WARNING_STALE_ANSWER,
     "The variant reuses a cached result from its setup or from an earlier call, so the time "
     "leaves out that work. Do all the work in every call. If an input never changes, declare it "
     "resident (in a plugin, PERFLAB_RESIDENT)."},
    {WARNING_UNTIMED_WORK, "The code in stage or collect does part of the computation, but those "
                           "steps are not timed and should only move data. Move that work into "
                           "run, or into setup if it depends only on resident inputs."},
    {WARNING_SKIPS_OUTPUTS, "The answer depends on what the outputs held before the call. Write "
                            "every element in every call, or declare the buffer in-out or zeroed "
                            "(in a plugin, PERFLAB_IN_OUT or PERFLAB_ZEROED)."},
    {WARNING_UNSET_MEMORY, "The answer is correct only if scratch or shared memory happens to "
                           "start at zero. Initialise that memory before reading it."},
    {WARNING_READS_OUTSIDE, "The variant reads outside a buffer and uses the value, even if only "
                            "to multiply it by zero. Keep every read within bounds."},
    {WARNING_UNSTEADY_ANSWER,
     "The variant failed or gave a wrong answer when it was set up and run a second time. Look for "
     "a data race, uninitialised memory, or state left over from the first time."},
    {WARNING_UNFINISHED, "The outputs were still changing after the call returned, so the time "
                         "leaves out some work. Wait for every thread before returning."},
    {WARNING_EXTRA_THREADS, "The variant uses more threads than are reported for it. Start no more "
                            "than `threads` (in a plugin, c->threads). If it is parallel, remove "
                            "threads-used = one (in a plugin, PERFLAB_SERIAL)."},
    {WARNING_HOST_WORK,
     "The call keeps the CPU busy for far longer than its launches need, and the GPU's time leaves "
     "that out. Move that work into a kernel, or make it a cpu/ variant."},
    {WARNING_FAR_ABOVE_ROOF,
     "The rate is several times what this device can do. Check the declared flops, bytes and unit, "
     "and that the compiler has not removed the work."},
    {WARNING_FOLDED_WORK, "This case declares several times the work of another, but gives the "
                          "same answer in about the same time. The compiler has probably removed "
                          "repeated passes. Make each pass depend on the one before."},
    {WARNING_LOOSE_VERIFY,
     "Verification also accepts a clearly wrong output, such as zeros or a half-finished update. "
     "Tighten the tolerance and compare every output. If the kernel makes a small update, make it "
     "larger than the rounding error."},
    {WARNING_DROPPED_NAN, "The workload's verify computes a NaN for some elements and then ignores "
                          "it, as fmax and comparisons do, so those elements may be wrong. Count "
                          "the failures instead: error += !(fabs(e) <= limit);"},
    {WARNING_IGNORES_INPUTS, "The answer did not change when the inputs did, so returning a "
                             "constant would pass. Check that the variant does not cache its "
                             "result, and draw the inputs from a range in which they affect it."},
};

static const char *explanation_in(const struct warning *table, size_t count, const char *code)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(table[i].code, code))
            return table[i].explanation;
    return NULL;
}

const char *warning_explanation(const char *warning)
{
    const char *explanation = explanation_in(cautions, COUNT_OF(cautions), warning);
    return explanation ? explanation : explanation_in(suspicions, COUNT_OF(suspicions), warning);
}

bool warning_makes_suspect(const char *warning)
{
    return explanation_in(suspicions, COUNT_OF(suspicions), warning);
}
