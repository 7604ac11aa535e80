#include "worker/device/cpu/evict.h"

#include "util/memory.h"
#include "worker/device/cpu/threads.h"

enum {
    LINE_BYTES = 64,
    PAGE_BYTES = 4096,
    PIECE_BYTES = 4 * PAGE_BYTES
};

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#include <setjmp.h>
#include <signal.h>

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

/* Where a thread that is flushing goes on after a fault. */
static _Thread_local sigjmp_buf *volatile after_fault;
static struct sigaction usual_action;

/* A fault in any other thread is repeated, under the usual action. */
static void on_fault(int number)
{
    if (after_fault)
        siglongjmp(*after_fault, 1);
    sigaction(number, &usual_action, NULL);
}

/* The code under test may have threads that unmap or protect its memory at any time. */
__attribute__((target("clflushopt"))) static void flush_if_readable(char *start, size_t bytes)
{
    sigjmp_buf place;
    volatile size_t done = 0;
    if (sigsetjmp(place, 0))
        done += PAGE_BYTES - (uintptr_t)(start + done) % PAGE_BYTES;
    after_fault = &place;
    for (size_t at = done; at < bytes; at += LINE_BYTES) {
        done = at;
        _mm_clflushopt(start + at);
    }
    after_fault = NULL;
}

static void flush(const struct span *spans, size_t count)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_NODEFER},
              &usual_action);
#pragma omp parallel num_threads(threads_team())
    {
        for (size_t s = 0; s < count; s++) {
            const size_t before = (uintptr_t)spans[s].data % LINE_BYTES;
            char *data = (char *)spans[s].data - before;
            const size_t bytes = spans[s].bytes + before;
#pragma omp for schedule(static) nowait
            for (size_t at = 0; at < bytes; at += PIECE_BYTES)
                flush_if_readable(data + at, bytes - at < PIECE_BYTES ? bytes - at : PIECE_BYTES);
        }
        _mm_mfence();
    }
    sigaction(SIGSEGV, &usual_action, NULL);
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
