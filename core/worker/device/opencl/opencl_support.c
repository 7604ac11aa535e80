/* Launches the core's own OpenCL kernels. */
#include "worker/device/opencl/opencl_private.h"

#include "util/memory.h"
#include "worker/device/support.h"

#include <math.h>

extern const char opencl_support_source[];

enum {
    THREADS = 128,
    TILE_STEPS = 8,
    MOST_BLOCKS = 2048,
    BLOCKS_PER_UNIT = 12,
    /* Some drivers keep a little of a block's local memory for themselves. */
    RESERVED_LOCAL_BYTES = 256
};

static struct {
    struct module *kernels;
    void *sums, *filler;
    uint64_t filler_blocks;
} support;

#define LAUNCH(name, blocks, ...)                                                                  \
    launch(name, blocks, (void *[]){__VA_ARGS__}, COUNT_OF(((void *[]){__VA_ARGS__})))

static bool launch(const char *name, uint64_t blocks, void *const *arguments, uint32_t count)
{
    const perflab_kernel_call call = {.kernel = name,
                                      .grid = {.blocks = {blocks}, .threads = {THREADS}},
                                      .arguments = arguments,
                                      .argument_count = count};
    return program_launch(support.kernels, &call, NULL, NULL) == LAUNCH_OK;
}

static uint64_t busy_blocks(void)
{
    return (uint64_t)fmin(BLOCKS_PER_UNIT * opencl.gpu->facts.multiprocessors, MOST_BLOCKS);
}

static uint32_t word_of(int byte)
{
    return 0x01010101U * (uint32_t)byte;
}

bool support_mark(cl_event *done)
{
    const perflab_kernel_call call = {.kernel = "mark",
                                      .grid = perflab_cover(1, 1),
                                      .arguments = (void *[]){&(int){0}},
                                      .argument_count = 1};
    return program_launch(support.kernels, &call, NULL, done) == LAUNCH_OK;
}

bool support_delay(uint64_t turns, cl_event after, cl_event *done)
{
    const perflab_kernel_call call = {.kernel = "delay",
                                      .grid = perflab_cover(1, 1),
                                      .arguments = (void *[]){&support.sums, &turns},
                                      .argument_count = 2};
    return program_launch(support.kernels, &call, after, done) == LAUNCH_OK;
}

bool support_checksum(const void *memory, size_t bytes, uint64_t *sum)
{
    uint64_t count = bytes / 8, sums[MOST_BLOCKS];
    const uint64_t all_tiles = count / THREADS / TILE_STEPS + 1;
    const uint64_t blocks = all_tiles < busy_blocks() ? all_tiles : busy_blocks();
    uint64_t tiles = (all_tiles + blocks - 1) / blocks;
    unsigned char tail[8] = {0};
    if (!LAUNCH("checksum", blocks, &memory, &count, &tiles, &support.sums) || !memory_wait() ||
        !memory_copy(sums, support.sums, blocks * sizeof *sums) ||
        !memory_copy(tail, (const char *)memory + 8 * count, bytes % 8))
        return false;
    *sum = checksum_term(checksum_tail_word(tail, bytes % 8), count);
    for (uint64_t i = 0; i < blocks; i++)
        *sum += sums[i];
    return true;
}

/* The filler is as dirty as the work's own data will be, for the reason that cuda_cache.c gives. */
bool support_flush_cache(double written_share)
{
    uint32_t word = word_of(FILLER_BYTE), shares = (uint32_t)lround(written_share * FILLER_SHARES);
    return LAUNCH("touch_filler", support.filler_blocks, &support.filler, &word, &shares);
}

bool support_fill_local_memory(int byte)
{
    uint32_t bytes = (uint32_t)(opencl.gpu->facts.max_shared_bytes - RESERVED_LOCAL_BYTES);
    uint32_t count = bytes / sizeof(uint32_t), word = word_of(byte);
    return LAUNCH("fill_local_memory", busy_blocks(), &bytes, &count, &word);
}

static bool load_kernels(void)
{
    char *defines = format_text("-DTHREADS=%d -DTILE_STEPS=%d -DFILLER_SHARES=%d", THREADS,
                                TILE_STEPS, FILLER_SHARES);
    support.kernels = compile_and_load(opencl.gpu, compile_opencl, opencl_support_source, defines);
    free(defines);
    return support.kernels;
}

bool support_start(void)
{
    const size_t block_bytes = (size_t)THREADS * FILLER_UNIT_BYTES;
    const double wanted = 2.0 * (double)opencl.gpu->facts.cache_bytes;
    support.filler_blocks = (uint64_t)fmin(wanted, (double)opencl.largest_allocation) / block_bytes;
    const size_t bytes = support.filler_blocks * block_bytes;
    return load_kernels() && (support.sums = memory_allocate(MOST_BLOCKS * sizeof(uint64_t))) &&
           (support.filler = memory_allocate(bytes)) &&
           memory_fill(support.filler, FILLER_BYTE, bytes) && support_mark(NULL) &&
           support_delay(0, NULL, NULL) && memory_wait();
}
