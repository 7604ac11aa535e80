#include "present/limiter_rules.h"

#include "util/memory.h"
#include "util/text.h"

// clang-format off
static const struct {
    const char *limiter, *on_gpu, *on_cpu;
} advice[] = {
    {"memory",
     "Move fewer bytes: fuse kernels, use a narrower type, or reuse data in shared memory.",
     "Move fewer bytes: fuse loops, use a narrower type, or work on blocks that fit in a cache."},
    {"arithmetic",
     "Do fewer operations, or use a narrower type or the tensor cores.",
     "Do fewer operations, or use a narrower type."},
    {"imbalance",
     "Split the long blocks, or give every block about the same work.",
     "Give the threads equal work, or hand it out in small pieces with schedule(dynamic)."},

    {"launch", .on_gpu = "Fuse the kernels, give each one more work, or launch them as a CUDA graph."},
    {"host", .on_gpu = "Move the host's work into setup, or launch the kernels as a CUDA graph."},
    {"tail", .on_gpu = "Use smaller blocks, or a grid that is a whole number of waves."},
    {"precision", .on_gpu = "Use float literals and functions, such as 0.5f and sqrtf, unless you need the precision."},
    {"power", .on_gpu = "The code may be fine. Compare kernels at a fixed clock, or raise the power limit."},
    {"small-grid", .on_gpu = "Split the work into more blocks."},
    {"atomics", .on_gpu = "Combine the values within each warp or block before the atomic operation."},
    {"spills", .on_gpu = "Keep fewer values in each thread, and index its arrays only by constants."},
    {"bank-conflicts", .on_gpu = "Pad or swizzle the shared array, so that a warp's lanes use different banks."},
    {"uncoalesced", .on_gpu = "Make neighbouring threads access neighbouring addresses."},
    {"extra-traffic", .on_gpu = "Fuse the passes, or keep reused data in registers or shared memory."},
    {"divergence", .on_gpu = "Arrange the work so that the lanes of a warp take the same path."},
    {"occupancy", .on_gpu = "Use fewer registers or less shared memory, so that more warps fit."},
    {"latency", .on_gpu = "Give each thread several independent loads or operations, or wider loads such as float4."},

    {"scalar", .on_cpu = "Add restrict or #pragma omp simd, and check the compiler's vectorisation report."},
    {"strided", .on_cpu = "Make the inner loop access neighbouring addresses: swap the loops, tile them, or change the data layout."},
    {"dependency", .on_cpu = "Work on several independent chains at once, for example with several partial sums."},
    {"branches", .on_cpu = "Replace the branch with arithmetic or a conditional move."},
    {"slow-instruction", .on_cpu = "Move the operation out of the loop, or use a cheaper form of it."},
    {"denormals", .on_cpu = "Avoid such tiny values, or turn on flush-to-zero."},
    {"page-faults", .on_cpu = "Allocate the memory once, and reuse it in every call."},
    {"contention", .on_cpu = "Give each thread its own data on separate cache lines, and combine the results at the end."},
    {"serial", .on_cpu = "Divide that work among the threads."},
};
// clang-format on

const char *advice_on(const char *limiter, bool gpu)
{
    for (size_t i = 0; i < COUNT_OF(advice); i++) {
        const char *sentence = gpu ? advice[i].on_gpu : advice[i].on_cpu;
        if (sentence && text_equal(advice[i].limiter, limiter))
            return sentence;
    }
    return "";
}
