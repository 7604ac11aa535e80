#include "worker/profile/patterns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A site is sparse if this share of its accesses are the first to their cache line, and the whole
 * trace uses at most that share of those lines. */
#define SPARSE_NEW_LINES 0.45
#define SPARSE_LINE_USE 0.25
#define STEADY_SHARE 0.7
/* A branch that is wrong more rarely may only be the end of a loop, which a predictor learns. */
#define LEAST_MISS_RATE 0.2
#define LEAST_MISS_RATE_ON_DATA 0.05

enum {
    FEWEST_EXECUTIONS = 6,
    LONGEST_PERIOD = 16,
    SMALL_TABLE_BYTES = 32 << 10, /* stays in L1, in whatever order it is read */
    FEWEST_SHARED_ACCESSES = 3
};

static bool has_known_address(const struct instruction *one)
{
    return (one->loads || one->stores) && !one->is_gather && one->kind != KIND_STRING &&
           one->kind != KIND_CALL && one->kind != KIND_JUMP;
}

static bool touches_data(const struct instruction *one)
{
    return has_known_address(one) && !one->is_on_stack;
}

static uintptr_t line_of(const struct instruction *one)
{
    return one->memory / LINE_BYTES;
}

/* The bytes of its first cache line that it touches, one in each bit. */
static uint64_t bytes_of(const struct instruction *one)
{
    const uint64_t all =
        one->memory_bytes < LINE_BYTES ? (UINT64_C(1) << one->memory_bytes) - 1 : UINT64_MAX;
    return all << one->memory % LINE_BYTES;
}

/* If the access is the trace's first to its line, the bytes of that line that the trace uses. */
static int use_of_new_line(const struct instructions *code, int place)
{
    uint64_t used = 0;
    for (int i = 0; i < code->count; i++) {
        if (!touches_data(&code->items[i]) ||
            line_of(&code->items[i]) != line_of(&code->items[place]))
            continue;
        if (i < place)
            return 0;
        used |= bytes_of(&code->items[i]);
    }
    /* A vector that lies across two lines uses the rest of itself in the next. */
    return (int)fmax(__builtin_popcountll(used), code->items[place].memory_bytes);
}

/* The places of a site's executions. */
struct executions {
    int places[TRACE_STEPS];
    int count;
};

static void executions_at(const struct instructions *code, uintptr_t address, struct executions *to)
{
    to->count = 0;
    for (int i = 0; i < code->count; i++)
        if (code->items[i].address == address)
            to->places[to->count++] = i;
}

static intptr_t move_before(const struct instructions *code, const struct executions *runs, int run)
{
    return (intptr_t)(code->items[runs->places[run]].memory -
                      code->items[runs->places[run - 1]].memory);
}

static double steady_stride(const struct instructions *code, const struct executions *runs)
{
    for (int tried = 1; tried < runs->count && tried <= 3; tried++) {
        int same = 0;
        for (int run = 1; run < runs->count; run++)
            same += move_before(code, runs, run) == move_before(code, runs, tried);
        if (same >= STEADY_SHARE * (runs->count - 1))
            return fabs((double)move_before(code, runs, tried));
    }
    return 0;
}

/* Gives the longest of them. */
static double study_moves(const struct instructions *code, const struct executions *runs,
                          struct site *site)
{
    double longest = 0;
    int backwards = 0, forwards = 0;
    for (int run = 1; run < runs->count; run++) {
        longest = fmax(longest, fabs((double)move_before(code, runs, run)));
        backwards += move_before(code, runs, run) < 0;
        forwards += move_before(code, runs, run) > 0;
    }
    site->is_moving = longest > 0;
    site->stride = steady_stride(code, runs);
    site->is_erratic = !site->stride && 4 * fmin(backwards, forwards) >= runs->count;
    return longest;
}

static void study_accesses(const struct instructions *code, const struct executions *runs,
                           struct site *site, double *used_bytes)
{
    const double longest_move = study_moves(code, runs, site);
    if (!touches_data(site->first))
        return;
    int new_lines = 0, used = 0;
    for (int run = 0; run < runs->count; run++) {
        const int use = use_of_new_line(code, runs->places[run]);
        new_lines += use > 0;
        used += use;
    }
    *used_bytes += used;

    if (runs->count >= FEWEST_EXECUTIONS && new_lines >= SPARSE_NEW_LINES * runs->count &&
        used <= SPARSE_LINE_USE * LINE_BYTES * new_lines &&
        (site->stride > 0 || longest_move > SMALL_TABLE_BYTES))
        site->sparse_accesses = new_lines;
}

/* A predictor is taken to guess the commoner way, or to repeat a short period if that is better. */
static double miss_rate(const struct instructions *code, const struct executions *runs)
{
    int taken = 0;
    for (int run = 0; run < runs->count; run++)
        taken += code->items[runs->places[run]].is_taken;
    const double rate = fmin(taken, runs->count - taken) / runs->count;
    for (int period = 1; period <= LONGEST_PERIOD && 2 * period <= runs->count; period++) {
        int changes = 0;
        for (int run = period; run < runs->count; run++)
            changes += code->items[runs->places[run]].is_taken !=
                       code->items[runs->places[run - period]].is_taken;
        /* Of many periods, one fits a little by chance. */
        const double rate_with_period = (double)changes / (runs->count - period);
        if (rate_with_period < rate / 3)
            return rate_with_period;
    }
    return rate;
}

static bool needs_own_result(const struct instructions *code, int place)
{
    const int previous = code->items[place].previous;
    if (previous < 0)
        return false;
    bool is_needed[TRACE_STEPS] = {0};
    is_needed[place] = true;
    for (int i = place; i > previous; i--)
        for (int p = 0; is_needed[i] && p < code->items[i].producer_count; p++)
            is_needed[code->items[i].producers[p]] = true;
    return is_needed[previous];
}

static void follow_data(const struct instructions *code, struct patterns *patterns)
{
    bool has_data[TRACE_STEPS] = {0};
    for (int i = 0; i < code->count; i++) {
        const struct instruction *one = &code->items[i];
        struct site *site = &patterns->sites[patterns->site_of[i]];
        has_data[i] = one->loads && (site->is_moving || one->is_gather);
        for (int p = 0; p < one->producer_count; p++) {
            has_data[i] |= has_data[one->producers[p]];
            site->is_indirect |= p < one->address_producer_count && has_data[one->producers[p]];
        }
        site->depends_on_data |= has_data[i];
        site->is_carried = site->is_carried || needs_own_result(code, i);
    }
}

void find_patterns(const struct instructions *code, struct patterns *patterns)
{
    memset(patterns, 0, sizeof *patterns);
    for (int i = 0; i < code->count; i++) {
        const struct instruction *one = &code->items[i];
        patterns->site_of[i] =
            one->previous < 0 ? patterns->site_count++ : patterns->site_of[one->previous];
        struct site *site = &patterns->sites[patterns->site_of[i]];
        site->first = site->first ? site->first : one;
        site->executions++;
    }
    struct executions runs;
    for (struct site *site = patterns->sites; site < patterns->sites + patterns->site_count;
         site++) {
        executions_at(code, site->first->address, &runs);
        if (has_known_address(site->first))
            study_accesses(code, &runs, site, &patterns->used_bytes);
        if (site->first->kind == KIND_BRANCH && runs.count >= FEWEST_EXECUTIONS)
            site->mispredictions = miss_rate(code, &runs) * runs.count;
    }
    follow_data(code, patterns);
    for (struct site *site = patterns->sites; site < patterns->sites + patterns->site_count;
         site++) {
        const double least = site->depends_on_data ? LEAST_MISS_RATE_ON_DATA : LEAST_MISS_RATE;
        if (site->mispredictions < least * site->executions)
            site->mispredictions = 0;
        /* A compiler gathers by a counter only what lies at a stride. */
        const struct instruction *one = site->first;
        if (one->is_gather && !site->is_indirect && one->memory_bytes)
            site->sparse_accesses = site->executions * (int)(one->vector_bytes / one->memory_bytes);
    }
}

double source_stride(const struct instructions *code, const struct patterns *patterns,
                     const struct site *site)
{
    double stride = site->stride;
    for (int i = 0; i < code->count; i++) {
        const double apart = fabs((double)(intptr_t)(code->items[i].memory - site->first->memory));
        if (patterns->sites[patterns->site_of[i]].stride == site->stride && apart > 0 &&
            apart < stride && fmod(site->stride, apart) == 0 && apart >= LINE_BYTES / 2.0)
            stride = apart;
    }
    return stride;
}

static int accesses_to(const struct instructions *code, uintptr_t line, bool only_stores)
{
    int count = 0;
    for (const struct instruction *one = code->items; one < code->items + code->count; one++)
        count += (one->stores || (one->loads && !only_stores)) && line_of(one) == line;
    return count;
}

/* Threads that take every second or third element each are traced at different places in the array,
 * but at different remainders of the stride. */
static bool is_interleaved(const struct site *site, const struct instructions *other_thread)
{
    const struct instruction *own = site->first;
    if (site->stride <= own->memory_bytes || site->stride > LINE_BYTES)
        return false;
    struct executions runs;
    executions_at(other_thread, own->address, &runs);
    return runs.count >= FEWEST_EXECUTIONS && steady_stride(other_thread, &runs) == site->stride &&
           labs((intptr_t)(other_thread->items[runs.places[0]].memory - own->memory)) %
                   (intptr_t)site->stride !=
               0;
}

bool shares_lines(const struct instructions *code, const struct site *site,
                  const struct instructions *other_thread)
{
    const uintptr_t line = line_of(site->first);
    return site->first->stores && !site->first->is_gather &&
           ((!site->is_moving || site->is_indirect) &&
                    accesses_to(code, line, true) >= FEWEST_SHARED_ACCESSES
                ? accesses_to(other_thread, line, false) >= FEWEST_SHARED_ACCESSES
                : is_interleaved(site, other_thread));
}
