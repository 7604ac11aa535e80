/* Random choices for property tests: the same on every run, unless PERFLAB_TEST_SEED is set. */
#ifndef PERFLAB_TESTS_SEEDED_H
#define PERFLAB_TESTS_SEEDED_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* From `low` to `high`, both included. */
static inline int64_t draw(int64_t low, int64_t high)
{
    static unsigned short state[3];
    static bool seeded;
    if (!seeded) {
        const char *seed = getenv("PERFLAB_TEST_SEED");
        state[2] = seed ? (unsigned short)strtoul(seed, NULL, 10) : 1;
        seeded = true;
    }
    return low + (int64_t)(erand48(state) * ((double)(high - low) + 1));
}

#define DRAW_FROM(array) ((array)[draw(0, (int64_t)(sizeof(array) / sizeof((array)[0])) - 1)])

#endif
