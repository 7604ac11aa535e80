#include "worker/device/evict.h"

#include "util/memory.h"
#include "worker/device/threads.h"

enum {
    LINE_BYTES = 64
};

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>

static bool can_flush(void)
{
    /* cpuid traps in a virtual machine, so it is asked once. */
    static int answer = -1;
    unsigned unused = 0;
    unsigned features = 0;
    if (answer < 0)
        answer = __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) &&
                 (features & bit_CLFLUSHOPT);
    return answer;
}

__attribute__((target("clflushopt"))) static void flush(const struct span *spans, size_t count)
{
#pragma omp parallel num_threads(threads_team())
    {
        for (size_t s = 0; s < count; s++) {
            const size_t before = (uintptr_t)spans[s].data % LINE_BYTES;
            char *data = (char *)spans[s].data - before;
            const size_t bytes = spans[s].bytes + before;
#pragma omp for schedule(static) nowait
            for (size_t at = 0; at < bytes; at += LINE_BYTES)
                _mm_clflushopt(data + at);
        }
        _mm_mfence();
    }
}
#endif

/* Replacement is not strictly oldest-first, so it takes four times the caches to displace them. */
static void sweep(void)
{
    static volatile char *filler;
    static size_t bytes;
    if (!filler) {
        for (int level = 1; level <= CACHE_LEVELS; level++)
            bytes += 4 * threads_cache_bytes(level, threads_limit());
        bytes = bytes ? bytes : (size_t)256 << 20;
        filler = memset(allocate_zeroed(bytes, 1), 1, bytes);
    }
#pragma omp parallel for schedule(static) num_threads(threads_team())
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        (void)filler[at];
}

void evict_from_caches(const struct span *spans, size_t count)
{
#ifdef __x86_64__
    if (can_flush()) {
        flush(spans, count);
        return;
    }
#endif
    (void)spans;
    (void)count;
    sweep();
}
