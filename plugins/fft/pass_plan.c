#include "pass_plan.h"

#include <math.h>
#include <sys/param.h>

enum {
    MAX_SPLIT = 5,
    LONGEST_SPLIT_LINE = 4096,
    /* A butterfly of a larger prime has more arithmetic than Rader's shorter line saves. */
    LARGEST_RADER_FACTOR = 13,
    LONGEST_RADER_LINE = 65535, /* its logarithms have 16 bits */
    /* In blocks' worth of shared memory, which is roughly how chips' caches scale. */
    CACHED_ARRAY = 90, /* so much stays in the L2 cache between two kernels */
    LARGEST_GROUP = 40,
    SLACK = 36,       /* what the blocks in flight cover, so that few have to wait */
    LONGEST_LEAD = 54 /* a group and its slack; more would be evicted before its use */
};

/* One axis of an array [outer][length][inner], and what is to be done along it. */
struct axis {
    number outer, inner, edge;
    number length; /* of the transform: the edge, or that of its convolution */
    number bins;   /* that are wanted */
    bool is_real, convolves;
    enum array source, target;
};

static bool add_pass(struct plan *plan, struct pass pass, struct tile_request request,
                     enum array source, enum array target)
{
    request.lines = pass.lines;
    request.in_columns = pass.across * pass.inner > 1;
    request.transposes = request.in_columns && pass.target_done * pass.inner == 1;
    request.untangles = pass.untangles;
    request.permutes = pass.permutes;
    if (plan->pass_count == MAX_PASSES || !plan_tile(&plan->budget, &request, &pass.tile))
        return false;
    plan->requests[plan->pass_count] = request;
    plan->sources[plan->pass_count] = source;
    plan->targets[plan->pass_count] = target;
    plan->passes[plan->pass_count++] = pass;
    return true;
}

/* The last pass writes where it reads, so the one before may already write into the target. */
static enum array target_after(const struct axis *axis, enum array source, int passes_left)
{
    const bool is_room = axis->bins == axis->length && source != axis->target;
    if (passes_left == 0 || (passes_left == 1 && is_room))
        return axis->target;
    return source == ARRAY_WORK ? ARRAY_OTHER_WORK : ARRAY_WORK;
}

static bool add_split_axis(struct plan *plan, const struct axis *axis, int count,
                           const number *factors)
{
    const int passes = axis->convolves ? 2 * count - 1 : count;
    /* The first of two passes over real points gives conjugate pairs, and keeps one of each. */
    const bool halves = axis->is_real && passes == 2;
    const bool permutes = axis->convolves && plan->generator, chirps = axis->convolves && !permutes;
    if (permutes && count > 1)
        return false;
    number done = 1, length = axis->convolves ? axis->edge : axis->length;
    enum array source = axis->source;
    for (int i = 0; i < passes; i++) {
        const number points = factors[i < count ? i : 2 * count - 2 - i];
        const bool is_last = i + 1 == passes, turns = axis->convolves && i + 1 == count;
        struct pass pass = {.across = (halves && is_last ? length : axis->length) / points,
                            .inner = axis->inner,
                            .done = done,
                            .target_done = turns ? 1 : done,
                            .source_length = length,
                            .kept = halves && !is_last ? points / 2 + 1 : points,
                            .edge = axis->edge,
                            .real_source = axis->is_real && i == 0,
                            .chirps = chirps && i == 0,
                            .unchirps = chirps && is_last,
                            .permutes = permutes,
                            .mirrors = halves && is_last};
        pass.lines = axis->outer * pass.across * pass.inner;
        pass.target_length = length = is_last ? axis->bins : pass.across * pass.kept;
        const enum array target = target_after(axis, source, passes - 1 - i);
        if (!add_pass(plan, pass, (struct tile_request){.lengths = {points}, .convolves = turns},
                      source, target))
            return false;
        source = target;
        done = pass.target_done * points;
    }
    return true;
}

static bool add_axis(struct plan *plan, const struct axis *axis)
{
    const int before = plan->pass_count;
    for (int count = 1; count <= MAX_SPLIT; count++) {
        number factors[MAX_SPLIT];
        if (factor_evenly(axis->length, count, count > 1 ? LONGEST_SPLIT_LINE : axis->length,
                          factors) &&
            add_split_axis(plan, axis, count, factors))
            return true;
        plan->pass_count = before;
    }
    return false;
}

static number power(number base, int exponent)
{
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

/* The innermost `axes` axes in one pass. */
static bool add_whole_tiles(struct plan *plan, const struct problem *p, int axes)
{
    const number rows = power(p->n, axes - 1), row_length = p->real_input ? p->n / 2 : p->n;
    const struct pass pass = {.lines = p->batch * p->lines / rows,
                              .across = 1,
                              .inner = 1,
                              .done = 1,
                              .target_done = 1,
                              .source_length = rows * row_length,
                              .target_length = rows * p->bins,
                              .kept = rows * row_length,
                              .edge = p->n,
                              .untangles = p->real_input};
    const struct tile_request request = {
        .lengths = {row_length, axes > 1 ? p->n : 0, axes > 2 ? p->n : 0}};
    return !(p->real_input && p->n % 2) && add_pass(plan, pass, request, ARRAY_INPUT, ARRAY_OUTPUT);
}

/* Butterflies of 2 alone are the cheapest. */
static double convolution_work(const struct budget *budget, number length, int more_stages)
{
    number radices[MAX_FACTORS];
    const int stages = choose_radices(budget, length, radices);
    return stages > 0
               ? (double)length * (stages + 1 + more_stages) * (length & (length - 1) ? 1 : 0.85)
               : INFINITY;
}

/* The product of 2, 3 and 5 that takes the least work. */
static number bluestein_length(const struct budget *budget, const struct problem *p)
{
    const number least = p->n + (p->rank == 1 ? p->bins : p->n) - 1;
    number best = 0;
    double least_work = INFINITY;
    for (number fives = 1; fives < 2 * least; fives *= 5)
        for (number odd = fives; odd < 2 * least; odd *= 3) {
            number length = odd;
            while (length < least)
                length *= 2;
            const double work = convolution_work(budget, length, 0);
            if (work < least_work) {
                least_work = work;
                best = length;
            }
        }
    return best;
}

/* The least number whose powers modulo n are all of 1 to n - 1. 0 unless n is an odd prime. */
static number generator_of(number n)
{
    for (number candidate = 2; candidate < n && n % candidate != 0; candidate++) {
        number order = 1;
        for (number residue = candidate; residue != 1; residue = residue * candidate % n)
            order++;
        if (order == n - 1)
            return candidate;
    }
    return 0;
}

/* The two stages that permute count as one of a transform, which a convolution takes twice. */
static bool is_rader_cheaper(const struct budget *budget, const struct problem *p)
{
    number rest = p->n - 1;
    for (number factor = 2; factor <= LARGEST_RADER_FACTOR; factor++)
        while (rest % factor == 0)
            rest /= factor;
    return rest == 1 && p->n <= LONGEST_RADER_LINE &&
           convolution_work(budget, p->n - 1, 1) <
               convolution_work(budget, bluestein_length(budget, p), 0);
}

static bool add_filter(struct plan *plan, const struct problem *p)
{
    plan->convolution_bins = p->rank == 1 ? p->bins : p->n;
    const number length = plan->generator ? p->n - 1 : bluestein_length(&plan->budget, p);
    plan->convolution_length = plan->elements[ARRAY_WORK] = length;
    plan->elements[ARRAY_TABLE] = p->n;
    const struct axis axis = {
        1, 1, p->n, length, length, .source = ARRAY_WORK, .target = ARRAY_FILTER};
    const bool fits = add_axis(plan, &axis);
    plan->filter_passes = plan->pass_count;
    return fits;
}

static number outer_count(const struct pass *pass)
{
    return pass->lines / (pass->across * pass->inner);
}

static number array_elements(const struct pass *pass, number axis_length)
{
    return pass->lines / pass->across * axis_length;
}

/* A group is all that shares an outer index in the second pass. */
static bool join_with_next(struct plan *plan, int index)
{
    struct pass *first = &plan->passes[index], *second = first + 1;
    const number groups = outer_count(second);
    const number bytes = array_elements(first, first->target_length) * plan->budget.complex_bytes;
    const double size = (double)bytes / (double)plan->budget.shared_bytes;
    const bool overwrites_other_groups = plan->targets[index + 1] == plan->sources[index] &&
                                         array_elements(second, second->target_length) !=
                                             array_elements(first, first->source_length);
    /* Those are bound by their arithmetic, and lose more by a common block size than they gain. */
    if (first->untangles || plan->convolution_length)
        return false;
    if (size <= CACHED_ARRAY || size / (double)groups > LARGEST_GROUP || overwrites_other_groups ||
        !match_tiles(&plan->budget, &plan->requests[index], &first->tile, &second->tile))
        return false;
    first->group_lines = first->lines / groups;
    second->group_lines = second->lines / groups;
    const number needed_lines = first->group_lines + first->lines / tiles_of(second);
    const double slack = fmin(SLACK, LONGEST_LEAD - size / (double)groups);
    const number slack_lines = (number)(slack / size * (double)first->lines);
    first->lead = (needed_lines + slack_lines) / first->tile.lines + 4;
    plan->elements[ARRAY_COUNTS] = MAX(plan->elements[ARRAY_COUNTS], groups);
    return true;
}

static void make_kernels(struct plan *plan)
{
    bool backwards = false;
    for (int i = plan->filter_passes; i < plan->pass_count;
         i += passes_in_kernel(&plan->passes[i])) {
        const bool joins = i + 1 < plan->pass_count && join_with_next(plan, i);
        plan->passes[i].backwards = backwards && !joins;
        backwards = !plan->passes[i].backwards;
    }
}

static bool add_passes(struct plan *plan, const struct problem *p, bool convolves)
{
    if (convolves && (p->n > UINT32_MAX || !add_filter(plan, p))) /* the chirp squares its index */
        return false;

    int axes = convolves ? 0 : p->rank;
    while (axes > 0 && !add_whole_tiles(plan, p, axes))
        axes--;
    for (; axes < p->rank; axes++) {
        const struct axis axis = {.outer = p->batch * power(p->n, p->rank - 1 - axes),
                                  .inner = axes ? p->bins * power(p->n, axes - 1) : 1,
                                  .edge = p->n,
                                  .length = convolves ? plan->convolution_length : p->n,
                                  .bins = axes ? p->n : p->bins,
                                  .is_real = p->real_input && !axes,
                                  .convolves = convolves,
                                  .source = axes ? ARRAY_OUTPUT : ARRAY_INPUT,
                                  .target = ARRAY_OUTPUT};
        if (!add_axis(plan, &axis))
            return false;
    }
    for (int i = 0; i < plan->pass_count; i++) {
        const struct pass *pass = &plan->passes[i];
        number *elements = &plan->elements[plan->targets[i]];
        *elements = MAX(*elements, array_elements(pass, pass->target_length));
    }
    make_kernels(plan);
    return true;
}

bool plan_passes(const struct problem *p, number shared_bytes, struct plan *plan)
{
    const struct budget budget = {p->type == PERFLAB_F64 ? 16 : 8, shared_bytes};
    *plan = (struct plan){.budget = budget};
    if (pow((double)p->n, p->rank) * (double)p->batch > 0x1p38)
        return false;
    number radices[MAX_FACTORS];
    const bool convolves = !choose_radices(&budget, p->n, radices);
    plan->generator = convolves && is_rader_cheaper(&budget, p) ? generator_of(p->n) : 0;
    if (plan->generator && add_passes(plan, p, true))
        return true;
    *plan = (struct plan){.budget = budget};
    return add_passes(plan, p, convolves);
}
