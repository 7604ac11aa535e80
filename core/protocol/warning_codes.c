#include "protocol/warning_codes.h"
#include "util/memory.h"
#include "util/text.h"

struct warning {
    const char *code, *explanation;
};

static const struct warning cautions[] = {
    {WARNING_ABOVE_ROOF,
     "Faster than the measured ceilings allow. Either the workload declares more work "
     "than it does, or the machine was busy while its ceilings were measured."},
    {WARNING_CACHE_RESIDENT,
     "The data fits in a cache and stays there between calls, so main memory's "
     "roof does not bind. Use cache = cold or a larger size to measure memory."},
    {WARNING_LAUNCH_BOUND,
     "Little longer than an empty kernel, so this times the launch more than the "
     "work. Use a larger size to judge the kernel."},
    {WARNING_TIMER_FLOOR,
     "So short that reading the clock, tens of nanoseconds and more when the caches are cold, is "
     "part of the time. Use a larger size. cache = hot helps too, unless data must be restored "
     "or staged between calls."},
    {WARNING_NOISY,
     "The time did not settle to max-noise within max-time. Raise max-time, or use a "
     "quieter machine."},
    {WARNING_FEW_SAMPLES,
     "Under ten samples, too few for an interval. Raise max-time, or leave out "
     "--quick."},
    {WARNING_UNEVEN, "Some calls are far slower than the rest, so the median understates the cost "
                     "of many. Quote the mean, which the exports have."},
    {WARNING_DRIFT, "The first samples and the last lie far apart, so the figure depends on how "
                    "long it is sampled. Look for state that the calls build up, or set min-time."},
    {WARNING_SHARED_CPU,
     "Other work had these cores for part of the time, so times may be too long, however many are "
     "taken. Run again on an idle machine, or on cores of your own."},
    {WARNING_SHARED_GPU,
     "Another process was using the GPU, and the two took turns, so times may be far "
     "too long. Run again when nvidia-smi shows it idle."},
    {WARNING_THROTTLED, "The clock dropped while this ran, as it does at a power or heat limit. A "
                        "shorter burst may be faster."},
    {WARNING_BURST, "Heavy work on the tensor cores, sampled for under a second. The power limit "
                    "may slow a longer run: set min-time = 4s for the sustained rate."},
    {WARNING_CALLS_OVERLAP, "Hot calls overlap on the GPU, so this is the pace of a stream of "
                            "calls, and one call takes longer. Use cache = cold to time one."},
    {WARNING_OTHER_STREAM,
     "The variant left work outside the stream it was given, so the host's clock "
     "timed it, launch included. Enqueue everything on that stream."},
    {WARNING_SYNCHRONISES,
     "The call waits for the device, so it was timed without the gate, launch "
     "included. It should only enqueue."},
    {WARNING_FP_MODE,
     "The floating-point mode changed, as when a library built with -ffast-math is "
     "loaded. Denormals and rounding may behave differently."},
    {WARNING_UNEXAMINED,
     "The plugin refused other inputs or a spoiled answer, or hung or died of them, "
     "so a kept answer or a loose verify would not have been seen. Declare fixed inputs "
     "resident (PERFLAB_RESIDENT)."},
    {WARNING_FEWER_THREADS, "It is clearly faster on fewer threads, so speed-ups over it are too "
                            "high. Set threads = best."},
    {WARNING_FAILED_RIVAL,
     "In looking for the best, it failed on another thread count or library, which may have been "
     "faster. The record's `tried` says how."},
    {WARNING_UNVERIFIED,
     "Imported from another tool. perflab neither timed it nor checked its answer."},
    {WARNING_MEAN_TIME, "The time is that tool's own figure, a mean rather than a median."},
    {WARNING_UNPINNED,
     "The host's memory could not be pinned, as happens under WSL2 beyond some 500 MB, so its "
     "transfers were timed from pageable memory."},
    {WARNING_NO_ENERGY,
     "measure-energy was asked for, but this device has no energy counter that can be "
     "read."},
    {WARNING_UNKNOWN_BYTES, "No bandwidth is shown. The default for bytes is the whole size of the "
                            "buffers, and this kernel "
                            "seems to touch only a part. Set bytes = in the [workload] section."},
    {WARNING_OVERSTATED_WORK,
     "The GPU counted under a quarter of the declared operations on the declared unit, so the rate "
     "or the share of the roof flatters it. Check flops, executed_ops and unit, and that the "
     "compiler has not removed the work."},
};

static const struct warning suspicions[] = {
    {WARNING_STALE_ANSWER,
     "The answer, or part of it, is kept from setup, prepare or an earlier call, so the time "
     "leaves that work out. Do it in every call, or declare an input that never changes "
     "resident (PERFLAB_RESIDENT)."},
    {WARNING_UNTIMED_WORK,
     "stage or collect works the answer out, or part of it, so the time leaves that work out. They "
     "should only move data. Move the work into run; or into setup, if its input is resident."},
    {WARNING_SKIPS_OUTPUTS,
     "The answer depends on what the outputs held before, as when finished ones are skipped. Write "
     "every element in every call, or declare the buffer in-out or zeroed (PERFLAB_IN_OUT, "
     "PERFLAB_ZEROED)."},
    {WARNING_UNSET_MEMORY, "The answer is right only while scratch or shared memory happens to "
                           "start at zero. Write it before reading it."},
    {WARNING_READS_OUTSIDE, "The answer depends on what lies beside a buffer, if only with a "
                            "weight of zero. Keep every read within bounds."},
    {WARNING_UNSTEADY_ANSWER,
     "Prepared again, with NaNs in its scratch and beside its buffers, it failed or gave a wrong "
     "answer. Look for a race, unset memory, or state that release leaves behind."},
    {WARNING_UNFINISHED, "The outputs were still changing after the call had returned, so the time "
                         "leaves work out. Wait for every thread."},
    {WARNING_EXTRA_THREADS,
     "It works on more threads than it is listed with. Start no more than "
     "it is given, and do not call it serial (threads-used = one, PERFLAB_SERIAL)."},
    {WARNING_HOST_WORK,
     "The call keeps the host busy for far longer than enqueueing takes, which the device's time "
     "leaves out. Move that work into a kernel, or make it a cpu/ variant."},
    {WARNING_FAR_ABOVE_ROOF,
     "Several times faster than this device can be. Check the declared flops, bytes and unit, and "
     "that the compiler has not removed the work."},
    {WARNING_FOLDED_WORK,
     "It declares several times the work of another case, but gives the same answer in about the "
     "same time. The compiler has probably kept one of several passes: make each depend on the "
     "last."},
    {WARNING_LOOSE_VERIFY,
     "The check also passes zeros, an output that is far off, or one that is half "
     "left undone, so it proves nothing. Tighten the tolerance, compare every "
     "output, and make an update larger than rounding."},
    {WARNING_DROPPED_NAN,
     "The workload's verify gets a NaN for some elements of this answer, and drops it, as fmax and "
     "comparisons do. Those elements may be wrong. Count the failures instead: "
     "error += !(fabs(e) <= limit);"},
    {WARNING_IGNORES_INPUTS,
     "The answer is the same for other inputs, so a constant would pass. Either the variant keeps "
     "it for good, or the inputs need a range in which they matter."},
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
