/* The model of the core knows all but the cache misses and the branch predictor. A misprediction
 * has a fixed cost. The cost of a sparse access is whatever makes the traced code do the declared
 * work in the measured time. */
#include "worker/profile/loops.h"

#include "util/memory.h"
#include "worker/profile/core_model.h"

#include <math.h>

#define MISPREDICTION_CYCLES 20.0
/* A predictor learns this many branches by heart when a hot call repeats them. */
#define LEARNT_MISPREDICTIONS 8000.0
#define MOST_MISS_CYCLES 500.0
/* Where no work is declared, for data that cannot stay in L2. */
#define USUAL_MISS_CYCLES 8.0
#define L1_BYTES 32768.0
#define L2_BYTES 2e6
/* The model is not believed if it would do less than this share of the declared work. */
#define LEAST_MODELLED_WORK 0.4
/* A fault counts if the code would be this much faster without it alone. */
#define NOTABLE 1.4
#define SCALAR_SHARE 0.2
/* A loop is strided if it has a sparse access for every so many bytes that it touches. */
#define STRIDED_BYTES 48.0
#define NEARLY_EQUAL 0.85
#define L2_BYTES_PER_CYCLE 40.0
/* The loads that a core can wait for at once, when they do not depend on each other. */
#define OVERLAPPED_MISSES 8.0

enum {
    SHORTEST_TRACE = 96
};

static bool works_on_data(const struct site *site)
{
    return site->first->flops || site->first->vector_bytes || site->is_moving;
}

static void sum_up(struct loop *loop)
{
    double on_data = 0, on_vectors = 0;
    for (int i = 0; i < loop->patterns.site_count; i++) {
        const struct site *site = &loop->patterns.sites[i];
        const struct instruction *one = site->first;
        loop->mispredictions += site->mispredictions;
        loop->sparse_accesses += site->sparse_accesses;
        const unsigned bytes = one->is_gather ? one->vector_bytes : one->memory_bytes;
        loop->flops += (double)site->executions * one->flops;
        loop->accessed_bytes +=
            one->is_on_stack ? 0 : (double)site->executions * (one->loads + one->stores) * bytes;
        /* Scalar code copies and clears its registers with vector instructions. */
        const bool counts = works_on_data(site) && (one->flops || one->loads || one->stores ||
                                                    (!one->is_float && one->kind != KIND_MOVE));
        on_data += counts ? site->executions : 0;
        on_vectors += counts && one->vector_bytes ? site->executions : 0;
    }
    loop->vector_share = on_data ? on_vectors / on_data : 0;
}

struct loops loops_of(const struct recording *recording)
{
    struct loops loops = {allocate_zeroed(recording->trace_count + 1, sizeof *loops.items), 0};
    for (size_t i = 0; i < recording->trace_count; i++) {
        struct loop *loop = &loops.items[loops.count];
        decode_trace(&recording->traces[i], &loop->code);
        if (loop->code.count < SHORTEST_TRACE)
            continue;
        loop->thread = recording->traces[i].thread;
        find_patterns(&loop->code, &loop->patterns);
        sum_up(loop);
        loops.count++;
    }
    return loops;
}

const struct site *loop_site(const struct loop *loop, uintptr_t address)
{
    for (int i = 0; i < loop->patterns.site_count; i++)
        if (loop->patterns.sites[i].first->address == address)
            return &loop->patterns.sites[i];
    return NULL;
}

/* Each of these says how much a site contributes to one fault. */
typedef double site_score(const struct site *site);

static double by_sparse_accesses(const struct site *site)
{
    return site->sparse_accesses;
}

static double by_steady_strides(const struct site *site)
{
    return site->stride > 0 ? site->sparse_accesses : 0;
}

static double by_moving_stores(const struct site *site)
{
    return site->first->stores && site->is_moving ? site->executions : 0;
}

static double by_chased_pointers(const struct site *site)
{
    return site->is_indirect && site->is_carried && !site->stride ? site->sparse_accesses : 0;
}

static double by_mispredictions(const struct site *site)
{
    return site->mispredictions;
}

static double by_slowness(const struct site *site)
{
    return is_slow(site->first->kind) ? site->executions * latency_of(site->first) : 0;
}

static double by_atomics(const struct site *site)
{
    return site->first->kind == KIND_ATOMIC ? site->executions : 0;
}

/* A chain that is carried round the loop counts most, unless it is only a counter's. */
static double by_latency(const struct site *site)
{
    const double latency = latency_of(site->first) + 4 * (site->is_indirect && site->is_carried);
    return site->executions * latency *
           (site->is_carried && (latency > 1 || site->depends_on_data) ? 100 : 1);
}

static double by_scalar_work(const struct site *site)
{
    const bool counts = !site->first->vector_bytes && works_on_data(site);
    return counts ? site->executions * (site->first->flops ? 2 : 1) : 0;
}

/* What a compiler cannot turn into vector code, whatever else is fixed. */
static double by_obstacles(const struct site *site)
{
    const enum instruction_kind kind = site->first->kind;
    const bool is_obstacle = kind == KIND_CALL || kind == KIND_STRING || kind == KIND_ATOMIC ||
                             (site->is_indirect && site->is_moving) || site->is_erratic;
    return is_obstacle && site->executions > 1 ? site->executions : 0;
}

/* What may keep it from that, so that scalar code is not itself a fault. */
static double by_excuses(const struct site *site)
{
    const bool is_excuse = site->depends_on_data && site->executions > 1 &&
                           (site->is_carried || site->first->kind == KIND_BRANCH);
    return is_excuse || site->sparse_accesses ? site->executions : 0;
}

/* NULL if none scores. Of an unrolled loop's copies it is the last, since GCC may leave the first
 * with the line that came before the loop. */
static const struct site *worst_site(const struct loop *loop, site_score *score)
{
    const struct site *sites = loop->patterns.sites, *end = sites + loop->patterns.site_count;
    const struct site *worst = NULL;
    double most = 0;
    for (const struct site *site = sites; site < end; site++)
        most = fmax(most, score(site));
    for (const struct site *site = sites; most > 0 && site < end; site++)
        if (score(site) >= NEARLY_EQUAL * most &&
            (!worst || site->first->address > worst->first->address))
            worst = site;
    return worst;
}

static struct finding finding_of(const struct loop *loop, enum cause cause, site_score *score,
                                 double fixed_cycles)
{
    const struct site *culprit = worst_site(loop, score);
    return culprit && fixed_cycles < loop->cycles
               ? (struct finding){cause, culprit->first->address, 1 - fixed_cycles / loop->cycles}
               : (struct finding){.cause = NO_CAUSE};
}

/* By how much vector code would divide its instructions. */
static double lanes_to_gain(const struct loop *loop, const struct call_facts *call)
{
    const struct site *main = worst_site(loop, by_scalar_work);
    if (!main || loop->vector_share > SCALAR_SHARE || worst_site(loop, by_obstacles))
        return 1;
    return call->vector_bytes / (main->first->element_bytes ? main->first->element_bytes : 4);
}

/* A compiler makes many instructions of a strided access, which are no guide to the fixed code. */
static double cycles_if_contiguous(const struct loop *loop, const struct call_facts *call)
{
    return worst_site(loop, by_obstacles)
               ? INFINITY
               : fmax(loop->accessed_bytes / L2_BYTES_PER_CYCLE,
                      loop->flops / (2 * call->vector_bytes / sizeof(float)));
}

static bool fits_in_l1(const struct call_facts *call)
{
    return call->bytes > 0 && call->bytes < L1_BYTES;
}

/* Not if several branches are at fault, as in a sort; nor if only some rounds store, one after the
 * other, as in a filter. */
static bool vectorises_without_branch(const struct loop *loop)
{
    const struct site *store = worst_site(loop, by_moving_stores);
    const struct site *branch = worst_site(loop, by_mispredictions);
    return branch && branch->mispredictions >= NEARLY_EQUAL * loop->mispredictions &&
           !(store && store->stride == store->first->memory_bytes &&
             store->executions < NEARLY_EQUAL * branch->executions);
}

/* A chain whose every value is stored, as in a running sum, cannot be split as a reduction can. */
static bool is_recurrence(const struct loop *loop)
{
    const struct site *link = worst_site(loop, by_latency);
    const struct site *store = worst_site(loop, by_moving_stores);
    return link && store && link->is_carried && 2 * store->executions >= link->executions;
}

/* Fixed code is taken to be free of the other faults too, and vectorised if it can be. */
static struct finding judge(const struct loop *loop, const struct call_facts *call,
                            double miss_cycles)
{
    const double in_core = modelled_cycles(&loop->code, 0);
    const double with_fast = modelled_cycles(&loop->code, WITHOUT_SLOW_INSTRUCTIONS);
    const double ideal =
        modelled_cycles(&loop->code, WITHOUT_SLOW_INSTRUCTIONS | WITHOUT_DEPENDENCIES);
    const double lanes = lanes_to_gain(loop, call), fixed = ideal / lanes;
    const double contiguous = fmin(fixed, cycles_if_contiguous(loop, call));
    const double missing = loop->sparse_accesses * miss_cycles;
    const double mispredicting = loop->mispredictions * MISPREDICTION_CYCLES;
    const double cycles = loop->cycles;
    if (cycles > NOTABLE * (cycles - missing) && missing > mispredicting)
        return worst_site(loop, by_chased_pointers)
                   ? finding_of(loop, CAUSE_DEPENDENCY, by_chased_pointers,
                                cycles / OVERLAPPED_MISSES)
                   : finding_of(loop, CAUSE_STRIDED, by_sparse_accesses, contiguous);
    if (cycles > NOTABLE * (cycles - mispredicting))
        return finding_of(loop, CAUSE_BRANCHES, by_mispredictions,
                          (vectorises_without_branch(loop) ? fixed : ideal) + missing);
    const bool is_chained = cycles > NOTABLE * (cycles - with_fast + ideal);
    /* Even where the prefetcher keeps up, a stride stands in the way of every other fix. */
    const bool has_stride = !fits_in_l1(call) && worst_site(loop, by_steady_strides) &&
                            loop->accessed_bytes <= STRIDED_BYTES * loop->sparse_accesses;
    if (cycles > NOTABLE * (cycles - in_core + with_fast))
        return finding_of(loop, CAUSE_SLOW_INSTRUCTION, by_slowness, fixed + missing);
    if (has_stride && cycles > NOTABLE * NOTABLE * contiguous)
        return finding_of(loop, CAUSE_STRIDED, by_steady_strides, contiguous);
    if (is_chained)
        return finding_of(loop, CAUSE_DEPENDENCY, by_latency,
                          (is_recurrence(loop) ? ideal : fixed) + mispredicting);
    if (lanes > 1 && !worst_site(loop, by_excuses))
        return finding_of(loop, CAUSE_SCALAR, by_scalar_work, in_core / lanes);
    return (struct finding){.cause = NO_CAUSE};
}

static struct finding suspect_of(const struct loop *loop, const struct loops *all, int threads)
{
    int denormals[TRACE_STEPS] = {0}, worst = 0;
    for (int i = 0; i < loop->code.count; i++) {
        const int site = loop->patterns.site_of[i];
        const struct instruction *one = &loop->code.items[i];
        /* Most cores add denormal numbers at full speed. */
        denormals[site] += one->meets_denormal * (one->kind == KIND_FLOAT_ADD ? 1 : 2);
        worst = denormals[site] > denormals[worst] ? site : worst;
    }
    if (denormals[worst])
        return (struct finding){CAUSE_DENORMALS, loop->patterns.sites[worst].first->address, 0};
    const struct site *atomic = worst_site(loop, by_atomics);
    if (threads > 1 && atomic && atomic->executions > 1)
        return (struct finding){CAUSE_CONTENTION, atomic->first->address,
                                1 - modelled_cycles(&loop->code, WITHOUT_SLOW_INSTRUCTIONS) /
                                        modelled_cycles(&loop->code, 0)};
    for (const struct loop *other = all->items; other < all->items + all->count; other++)
        for (int i = 0; other->thread != loop->thread && i < loop->patterns.site_count; i++)
            if (shares_lines(&loop->code, &loop->patterns.sites[i], &other->code))
                return (struct finding){CAUSE_CONTENTION, loop->patterns.sites[i].first->address,
                                        0};
    return (struct finding){.cause = NO_CAUSE};
}

/* The flops and the bytes that the loops would get through in a call, each over what is declared;
 * NaN where that tells nothing. `cycles` must be without the misses. */
static void modelled_work(const struct loops *loops, const struct call_facts *call,
                          double miss_cycles, double shares[2])
{
    double flops = 0, bytes = 0;
    for (const struct loop *loop = loops->items; loop < loops->items + loops->count; loop++) {
        const double repeats =
            loop->weight * call->clock_hz / (loop->cycles + miss_cycles * loop->sparse_accesses);
        flops += repeats * loop->flops;
        bytes += repeats * loop->accessed_bytes;
    }
    shares[0] = flops > 0 && call->flops > 0 ? flops / call->flops : NAN;
    shares[1] = bytes > 0 && call->bytes > 0 ? bytes / call->bytes : NAN;
}

static double fit_miss_cycles(const struct loops *loops, const struct call_facts *call)
{
    double low = 0, high = fits_in_l1(call) ? 0 : MOST_MISS_CYCLES;
    for (int halving = 0; halving < 12; halving++) {
        const double middle = (low + high) / 2;
        double shares[2];
        modelled_work(loops, call, middle, shares);
        /* Bytes that are used many times tell no more than that the code is fast enough. */
        if (isnan(shares[0]) && !(shares[1] > 0))
            return call->bytes > L2_BYTES ? USUAL_MISS_CYCLES : 0;
        *(fmin(shares[0], shares[1]) > 1 ? &low : &high) = middle;
    }
    return low;
}

void loops_judge(struct loops *loops, const struct call_facts *call)
{
    struct loop *end = loops->items + loops->count;
    const bool is_learnt = call->is_hot && call->seconds * call->clock_hz <
                                               LEARNT_MISPREDICTIONS * MISPREDICTION_CYCLES;
    for (struct loop *loop = loops->items; loop < end; loop++) {
        loop->mispredictions = is_learnt ? 0 : loop->mispredictions;
        loop->cycles =
            modelled_cycles(&loop->code, 0) + loop->mispredictions * MISPREDICTION_CYCLES;
    }
    double shares[2];
    modelled_work(loops, call, 0, shares);
    const bool is_credible = !(fmax(shares[0], shares[1]) < LEAST_MODELLED_WORK);
    const double miss_cycles = fit_miss_cycles(loops, call);
    for (struct loop *loop = loops->items; loop < end; loop++) {
        loop->cycles += loop->sparse_accesses * miss_cycles;
        loop->modelled =
            is_credible ? judge(loop, call, miss_cycles) : (struct finding){.cause = NO_CAUSE};
        loop->suspected = suspect_of(loop, loops, call->threads);
    }
}
