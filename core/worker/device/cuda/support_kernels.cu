/* The kernels that the core itself needs for timing and checking. */
#include "../support.h"

static __device__ long long nanoseconds()
{
    long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// The timer moves in steps of up to a microsecond; only the moment of a step is known exactly.
static __device__ long long next_tick()
{
    const long long before = nanoseconds();
    long long now = before;
    while (now == before)
        now = nanoseconds();
    return now;
}

// Holds the stream until the host has queued the work, and reads the clock rate meanwhile.
extern "C" __global__ void hold_gate(gate_arguments a)
{
    const long long shortest = 10000;
    const long long start = next_tick();
    const long long start_cycle = clock64();
    bool open = false;
    for (long long waited = 0; waited < (open ? shortest : a.limit_nanoseconds);
         waited = nanoseconds() - start)
        open = a.gate->open;
    const long long end = next_tick();
    a.gate->cycles = clock64() - start_cycle;
    a.gate->nanoseconds = end - start;
    a.gate->expired = !open;
}

// Stays on the GPU for a while, and adds up the long gaps in which it did not run.
extern "C" __global__ void watch_for_gaps(watch_arguments a)
{
    const long long shortest_gap = 100000;
    long long lost = 0;
    long long last = nanoseconds();
    for (const long long end = last + a.nanoseconds; last < end;) {
        const long long now = nanoseconds();
        lost += now - last > shortest_gap ? now - last : 0;
        last = now;
    }
    *a.lost_nanoseconds = lost;
}

extern "C" __global__ void add_checksum(checksum_arguments a)
{
    const unsigned long long first = 1ULL * blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned long long *words = static_cast<const unsigned long long *>(a.memory);
    unsigned long long sum = first == 0 ? checksum_tail(a.memory, a.bytes) : 0;
#pragma unroll 4
    for (unsigned long long i = first; i < a.bytes / 8; i += 1ULL * gridDim.x * blockDim.x)
        sum += checksum_term(words[i], i);
    for (int lanes = 16; lanes > 0; lanes /= 2)
        sum += __shfl_down_sync(~0U, sum, lanes);
    if (threadIdx.x % 32 == 0)
        atomicAdd(a.sum, sum);
}

// Displaces the L2. A warp's four lines are all written or all read, as a hash of their place says.
extern "C" __global__ void touch_filler(filler_arguments a)
{
    const unsigned long long i = 1ULL * blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= a.units)
        return;
    uint4 *unit = static_cast<uint4 *>(a.filler) + i;
    const unsigned word = 0x01010101U * FILLER_BYTE;
    // The filler holds nothing else, which the compiler cannot know, so the read stays.
    if (checksum_term(0, i / 32) % FILLER_SHARES < a.written_shares || __ldcg(unit).x != word)
        *unit = uint4{word, word, word, word};
}

extern "C" __global__ void fill_shared_memory(shared_arguments a)
{
    extern __shared__ volatile unsigned words[];
    for (unsigned i = threadIdx.x; i < a.words; i += blockDim.x)
        words[i] = a.word;
}
