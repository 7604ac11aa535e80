/* The kernels that the core itself needs for timing and checking. The sizes come as options. */

/* As in support.h. */
static ulong checksum_term(ulong word, ulong index)
{
    word += index * 0x9e3779b97f4a7c15UL;
    word = (word ^ word >> 32) * 0xd6e8feb86659fd93UL;
    return word ^ word >> 29;
}

/* NVIDIA's driver cannot describe a kernel without parameters, and then fails the whole build. */
__kernel void mark(int unused)
{
}

/* Takes a time in proportion to `turns`, since OpenCL has no clock. */
__kernel void delay(__global ulong *sink, ulong turns)
{
    ulong word = turns;
    for (ulong turn = 0; turn < turns; turn++)
        word = checksum_term(word, turn);
    *sink = word;
}

/* Each block sums a stretch of tiles. The barrier keeps a CPU device from walking a whole stretch
 * for one thread at a time. */
__kernel void checksum(__global const ulong *words, ulong count, ulong tiles, __global ulong *sums)
{
    __local ulong parts[THREADS];
    const size_t thread = get_local_id(0);
    ulong sum = 0;
    for (ulong tile = get_group_id(0) * tiles; tile < (get_group_id(0) + 1) * tiles; tile++) {
#pragma unroll
        for (int step = 0; step < TILE_STEPS; step++) {
            const ulong i = (tile * TILE_STEPS + step) * THREADS + thread;
            sum += i < count ? checksum_term(words[i], i) : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    parts[thread] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread == 0) {
        for (int i = 1; i < THREADS; i++)
            sum += parts[i];
        sums[get_group_id(0)] = sum;
    }
}

/* Displaces the cache. A block's lines are all written or all read, as a hash of its place says.
 * The filler holds nothing but `word`, which the compiler cannot know, so the read stays. */
__kernel void touch_filler(__global uint4 *filler, uint word, uint written_shares)
{
    const size_t i = get_global_id(0);
    if (checksum_term(0, get_group_id(0)) % FILLER_SHARES < written_shares || filler[i].x != word)
        filler[i] = word;
}

__kernel void fill_local_memory(__local volatile uint *words, uint count, uint word)
{
    for (uint i = get_local_id(0); i < count; i += THREADS)
        words[i] = word;
}
