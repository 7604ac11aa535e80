/* The figures lie between those of Intel's cores since Skylake and AMD's since Zen 3. Where these
 * differ much, the faster is favoured, so that the model rather misses a fault than invents one. */
#include "worker/profile/core_model.h"

#include "util/clock.h"

#include <math.h>

#define ISSUE_WIDTH 5.0
#define LOAD_LATENCY 5.0
#define LOADS_PER_CYCLE 2.5
#define STORES_PER_CYCLE 1.5
#define GATHER_CYCLES 10.0

enum {
    /* The instructions that a core looks ahead while the oldest is waiting. */
    WINDOW = 192
};

enum unit {
    UNIT_NONE,
    UNIT_MULTIPLIER,
    UNIT_FLOAT_ADDER,
    UNIT_FLOAT_MULTIPLIER,
    UNIT_VECTOR,
    UNIT_DIVIDER,
    UNIT_LOAD,
    UNIT_STORE,
    UNIT_TAKEN_BRANCH,
    UNIT_COUNT
};

static const struct cost {
    double latency;
    double cycles; /* for which it keeps its unit from the next instruction */
    enum unit unit;
} costs[INSTRUCTION_KINDS] = {
    [KIND_INTEGER] = {1},
    [KIND_INTEGER_MULTIPLY] = {3, 0.7, UNIT_MULTIPLIER},
    [KIND_FLOAT_ADD] = {3, 0.5, UNIT_FLOAT_ADDER},
    [KIND_FLOAT_MULTIPLY] = {4, 0.5, UNIT_FLOAT_MULTIPLIER},
    [KIND_OTHER_VECTOR] = {1.5, 0.4, UNIT_VECTOR},
    [KIND_FLOAT_DIVIDE] = {12, 4, UNIT_DIVIDER},
    [KIND_INTEGER_DIVIDE] = {13, 6, UNIT_DIVIDER},
    [KIND_X87] = {4, 1, UNIT_DIVIDER},
    [KIND_ATOMIC] = {12, 12, UNIT_DIVIDER},
};

bool is_slow(enum instruction_kind kind)
{
    return costs[kind].unit == UNIT_DIVIDER;
}

double latency_of(const struct instruction *one)
{
    return costs[one->kind].latency;
}

static struct cost cost_of(const struct instruction *one, unsigned without)
{
    if (!is_slow(one->kind) || !(without & WITHOUT_SLOW_INSTRUCTIONS))
        return costs[one->kind];
    /* Many of the x87's instructions only move its stack. */
    return costs[one->kind == KIND_FLOAT_DIVIDE ? KIND_FLOAT_MULTIPLY
                 : one->kind == KIND_X87        ? KIND_INTEGER
                                                : KIND_INTEGER_MULTIPLY];
}

static double cycles_of_busiest_unit(const struct instructions *code, unsigned without)
{
    double busy[UNIT_COUNT] = {0};
    for (const struct instruction *one = code->items; one < code->items + code->count; one++) {
        const struct cost cost = cost_of(one, without);
        busy[cost.unit] += cost.cycles;
        busy[UNIT_LOAD] += one->is_gather ? GATHER_CYCLES : one->loads / LOADS_PER_CYCLE;
        busy[UNIT_STORE] += one->stores / STORES_PER_CYCLE;
        busy[UNIT_TAKEN_BRANCH] += one->is_taken;
    }
    double most = code->count / ISSUE_WIDTH;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        most = fmax(most, busy[unit]);
    return most;
}

/* The first third only fills the pipeline. */
static double cycles_by_dependencies(const struct instructions *code, unsigned without)
{
    double done[TRACE_STEPS], retired[TRACE_STEPS], issued = 0;
    for (int i = 0; i < code->count; i++) {
        const struct instruction *one = &code->items[i];
        issued = fmax(issued + 1 / ISSUE_WIDTH, i >= WINDOW ? retired[i - WINDOW] : 0);
        double start = issued + (one->loads ? LOAD_LATENCY : 0);
        for (int p = 0; p < one->producer_count; p++) {
            const struct instruction *producer = &code->items[one->producers[p]];
            /* Recent cores pass an integer from a store to a load at no cost. */
            const bool waits_for_load = one->loads && (p < one->address_producer_count ||
                                                       (producer->stores && one->is_float));
            start = fmax(start, done[one->producers[p]] + (waits_for_load ? LOAD_LATENCY : 0));
        }
        done[i] = start + cost_of(one, without).latency;
        retired[i] = fmax(done[i], i ? retired[i - 1] : 0);
    }
    const int first = code->count / 3, last = code->count - 1;
    return last > first ? (retired[last] - retired[first]) * code->count / (last - first) : 0;
}

double modelled_cycles(const struct instructions *code, unsigned without)
{
    return fmax(cycles_of_busiest_unit(code, without),
                without & WITHOUT_DEPENDENCIES ? 0 : cycles_by_dependencies(code, without));
}

double measure_clock_hz(void)
{
    const int rounds = 20000;
    double shortest = INFINITY;
    for (int attempt = 0; attempt < 5; attempt++) {
        const double start = seconds_now();
        uint64_t product = 3;
        for (int i = 0; i < rounds; i++) {
            product *= product;
            __asm__ volatile("" : "+r"(product));
        }
        shortest = fmin(shortest, seconds_now() - start);
    }
    return rounds * costs[KIND_INTEGER_MULTIPLY].latency / shortest;
}
