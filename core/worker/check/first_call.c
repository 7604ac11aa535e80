#include "worker/check/first_call.h"

#include "util/clock.h"
#include "worker/check/memory_search.h"
#include "worker/check/poison.h"
#include "worker/device/cpu/cpu_state.h"
#include "worker/device/cpu/threads.h"
#include "worker/device/cpu/usage.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A first call that takes this many times as long as the second suggests a memo table. */
#define SLOWER_FACTOR 3.0
/* For code and tables that are not yet in the caches. */
#define COLD_SECONDS 20e-6
/* A page of a file costs more than the plain one that is timed. */
#define PAGE_FACTOR 3.0

/* Older headers lack it, and older kernels refuse it. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum {
    MOST_POPULATED_BYTES = 64 << 20,
    INSTANCES = 4,
    TIMED_PAGES = 64
};

/* What the system takes to give a page at its first use. */
static double page_seconds(void)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = TIMED_PAGES * page;
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return INFINITY;
    const double start = seconds_now();
    for (size_t at = 0; at < bytes; at += page)
        ((volatile char *)memory)[at] = 1;
    const double seconds = (seconds_now() - start) / TIMED_PAGES;
    munmap(memory, bytes);
    return seconds;
}

/* Gives the variant's own memory its pages, whose cost could otherwise pass for filling a table. */
static void populate_pages(struct problem *problem)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct spans own = own_footprint(problem);
    for (size_t i = 0, left = MOST_POPULATED_BYTES; i < own.count; i++) {
        const struct span span = own.items[i];
        const size_t skew = (uintptr_t)span.data % page;
        if (span.bytes <= left &&
            madvise((char *)span.data - skew, skew + span.bytes, MADV_POPULATE_WRITE) == 0)
            left -= span.bytes;
    }
    free(own.items);
}

/* A huge page is one fault, and a page that is given back does not stay resident. So both count. */
struct resources {
    double faults, resident_pages;
    size_t threads;
};

static struct resources resources_now(const struct problem *problem)
{
    struct spans resident = memory_of_process(problem);
    struct thread_times times = thread_times_now();
    struct resources now = {(double)page_faults_now(), 0, times.each.count};
    for (size_t i = 0; i < resident.count; i++)
        now.resident_pages += (double)resident.items[i].bytes / (double)sysconf(_SC_PAGESIZE);
    free(resident.items);
    free(times.each.items);
    return now;
}

/* `excused` is how much of the time new pages may explain; all of it if threads were started. */
static bool time_call(struct problem *problem, double *seconds, double *excused)
{
    problem_restore_threads(problem);
    if (!poison_outputs(problem))
        return false;
    populate_pages(problem);
    const struct resources before = resources_now(problem);
#pragma omp parallel num_threads(threads_team())
    scramble_branch_predictor();
    const double start = seconds_now();
    const bool fine = problem_run(problem);
    *seconds = seconds_now() - start;
    const struct resources after = resources_now(problem);
    const double pages =
        fmax(after.faults - before.faults, after.resident_pages - before.resident_pages);
    *excused = after.threads > before.threads ? *seconds : pages * PAGE_FACTOR * page_seconds();
    return fine && problem_finish_call(problem);
}

bool first_call_does_most_work(struct problem *problem, double call_seconds, bool (*choose)(void *),
                               void *context)
{
    bool does = true;
    for (int i = 0; does && i < INSTANCES; i++) {
        double first = 0, second = 0, excused = 0, unused = 0;
        problem_release(problem);
        does = choose(context) && problem_prepare(problem) &&
               time_call(problem, &first, &excused) &&
               first - excused > SLOWER_FACTOR * call_seconds + COLD_SECONDS &&
               time_call(problem, &second, &unused) &&
               first - excused > SLOWER_FACTOR * second + COLD_SECONDS;
    }
    return does;
}
