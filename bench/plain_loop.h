/* Timing as one would do it by hand, with nothing of perflab. */
#ifndef BENCH_PLAIN_LOOP_H
#define BENCH_PLAIN_LOOP_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum {
    EXIT_UNAVAILABLE = 77
};

static inline double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

static inline int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Prints the median seconds of half a second's calls, and of five at least. */
static inline void print_median(void (*call)(const void *), const void *argument)
{
    static double samples[4096];
    size_t count = 0;
    call(argument);
    const double end = clock_seconds() + 0.5;
    while (count < 5 || (count < sizeof samples / sizeof *samples && clock_seconds() < end)) {
        const double start = clock_seconds();
        call(argument);
        samples[count++] = clock_seconds() - start;
    }
    qsort(samples, count, sizeof *samples, by_value);
    printf("%.9g\n", samples[count / 2]);
}

/* `count` floats or doubles in [-1, 1). They ask for huge pages, as perflab's buffers and NumPy's
 * do: strided passes would otherwise wait for the TLB. */
static inline void *random_array(size_t count, size_t element_bytes)
{
    const size_t huge_page = 2 << 20, bytes = (count * element_bytes / huge_page + 1) * huge_page;
    void *array = aligned_alloc(huge_page, bytes);
    if (!array) {
        perror("allocating an array");
        exit(1);
    }
    madvise(array, bytes, MADV_HUGEPAGE);
    for (size_t i = 0; i < count; i++)
        if (element_bytes == sizeof(float))
            ((float *)array)[i] = 2 * drand48() - 1;
        else
            ((double *)array)[i] = 2 * drand48() - 1;
    return array;
}

/* 0 unless the text is a number from 1 to 65536. */
static inline int small_count(const char *text)
{
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    return *end == '\0' && value >= 1 && value <= 65536 ? value : 0;
}

#endif
