#include "protocol/warning_codes.h"
#include "util/memory.h"
#include "util/text.h"

static const struct {
    const char *code, *explanation;
} warnings[] = {
    {WARNING_ABOVE_ROOF,
     "Faster than the measured ceilings allow. Either the plugin declares more work "
     "than it does, or the machine was busy while its ceilings were measured."},
    {WARNING_CACHE_RESIDENT,
     "The data fits in a cache and stays there between calls, so main memory's "
     "roof does not bind. Use cache = cold or a larger size to measure memory."},
    {WARNING_LAUNCH_BOUND,
     "Little longer than an empty kernel, so this times the launch more than the "
     "work. Use a larger size to judge the kernel."},
    {WARNING_NOISY,
     "The time did not settle to max-noise within max-time. Raise max-time, or use a "
     "quieter machine."},
    {WARNING_FEW_SAMPLES,
     "Under ten samples, too few for an interval. Raise max-time, or leave out "
     "--quick."},
    {WARNING_SHARED_GPU,
     "Another process was using the GPU, and the two took turns, so times may be far "
     "too long. Run again when nvidia-smi shows it idle."},
    {WARNING_THROTTLED, "The clock dropped while this ran, as it does at a power or heat limit. A "
                        "shorter burst may be faster."},
    {WARNING_OTHER_STREAM,
     "The variant left work outside the stream it was given, so the host's clock "
     "timed it, launch included. Enqueue everything on c->stream."},
    {WARNING_SYNCHRONISES, "run_gpu waits for the device, so it was timed without the gate, launch "
                           "included. It should only enqueue."},
    {WARNING_FP_MODE,
     "The floating-point mode changed, as when a library built with -ffast-math is "
     "loaded. Denormals and rounding may behave differently."},
    {WARNING_NO_ENERGY,
     "measure-energy was asked for, but this device has no energy counter that can be "
     "read."},
};

const char *warning_explanation(const char *warning)
{
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        if (text_equal(warnings[i].code, warning))
            return warnings[i].explanation;
    return NULL;
}
