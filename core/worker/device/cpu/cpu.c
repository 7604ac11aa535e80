/* The CPU as a device: mapped memory, and the host's clock. */
#include "worker/device/device.h"

#include "util/clock.h"
#include "util/memory.h"
#include "worker/device/cpu/cgroup_limits.h"
#include "worker/device/cpu/cpu_state.h"
#include "worker/device/cpu/evict.h"
#include "worker/device/cpu/footprint.h"
#include "worker/device/cpu/threads.h"
#include "worker/device/element_loops.h"
#include "worker/device/support.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum {
    CHUNK_BYTES = 1 << 18
};

typedef uint64_t unaligned_word __attribute__((aligned(1), may_alias));

static uint64_t free_bytes(void)
{
    return (uint64_t)fmin(allowed_free_bytes(""), 0x1p62);
}

static void *allocate(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        device_fail("cannot allocate %zu bytes: %s", bytes, strerror(errno));
        return NULL;
    }
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void release(void *memory, size_t bytes)
{
    munmap(memory, bytes);
}

static int team_for(size_t bytes)
{
    return bytes > CHUNK_BYTES ? threads_team() : 1;
}

static size_t chunk_at(size_t at, size_t bytes)
{
    return bytes - at < CHUNK_BYTES ? bytes - at : CHUNK_BYTES;
}

/* Split as a static OpenMP loop would be, so that a first touch puts pages near their users. */
static bool fill(void *memory, int byte, size_t bytes)
{
#pragma omp parallel for schedule(static) num_threads(team_for(bytes))
    for (size_t at = 0; at < bytes; at += CHUNK_BYTES)
        memset((char *)memory + at, byte, chunk_at(at, bytes));
    return true;
}

static bool copy(void *to, const void *from, size_t bytes)
{
#pragma omp parallel for schedule(static) num_threads(team_for(bytes))
    for (size_t at = 0; at < bytes; at += CHUNK_BYTES)
        memcpy((char *)to + at, (const char *)from + at, chunk_at(at, bytes));
    return true;
}

static bool wait_for_nothing(void)
{
    return true;
}

/* It is taken several times a case, so it should run at the speed of memory. */
FOR_EACH_VECTOR_WIDTH static uint64_t checksum_words(const void *memory, size_t first, size_t end)
{
    uint64_t total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = first; i < end; i++)
        total += checksum_term(((const unaligned_word *)memory)[i], i);
    return total;
}

static bool checksum(const void *memory, size_t bytes, uint64_t *sum)
{
    uint64_t total = checksum_tail(memory, bytes);
#pragma omp parallel for schedule(static) reduction(+ : total) num_threads(team_for(bytes))
    for (size_t at = 0; at < bytes; at += CHUNK_BYTES)
        total += checksum_words(memory, at / 8, (at + chunk_at(at, bytes)) / 8);
    *sum = total;
    return true;
}

/* The branches come last, since flushing trains the predictor too. */
static void make_cold(const struct timed_work *work)
{
    struct spans spans = {0};
    for (size_t i = 0; i < work->evict_count; i++)
        *APPEND(spans.items, spans.count) = work->evict[i];
    if (work->footprint)
        footprint_resident(work->footprint, &spans);
    evict_from_caches(spans.items, spans.count);
    free(spans.items);
#pragma omp parallel num_threads(threads_team())
    {
        scramble_branch_predictor();
        clear_upper_vector_halves();
    }
}

static bool time_work(const struct timed_work *work, struct timing *timing)
{
    if (work->evict_count)
        make_cold(work);
    struct timespec start;
    struct timespec end;
    start_interval(&start);
    for (unsigned i = 0; i < work->repeats; i++)
        if (!work->call(work->context))
            return false;
    clock_gettime(CLOCK_MONOTONIC, &end);
    *timing = (struct timing){.seconds = seconds_elapsed(start, end)};
    return true;
}

const struct device *device_cpu(void)
{
    static const struct device cpu = {
        .free_bytes = free_bytes,
        .allocate = allocate,
        .release = release,
        .fill = fill,
        .copy = copy,
        .wait = wait_for_nothing,
        .checksum = checksum,
        .time = time_work,
    };
    return &cpu;
}
