#include "pass_plan.h"

#include "kernel_plan.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_SPLIT = 5,
    LONGEST_SPLIT_LINE = 4096
};

/* One axis of an array [outer][length][inner], and what is to be done along it. */
struct axis {
    number outer, inner, edge;
    number length; /* of the transform: the edge, or that of its convolution */
    number bins;   /* that are wanted */
    bool is_real, convolves;
    bool untangles; /* the real points are taken in twos, and `length` is half the edge */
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
    request.pairs = pass.pairs;
    request.runs_once = target == ARRAY_FILTER;
    if (plan->convolution.generator)
        memcpy(request.lengths, plan->convolution.axes, sizeof request.lengths);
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
    const bool is_room = axis->bins == axis->length + axis->untangles && source != axis->target;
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
    const bool pairs = axis->is_real && passes == 1 && plan->convolution.bins == axis->edge;
    const bool is_rader = plan->convolution.generator, chirps = axis->convolves && !is_rader;
    if (is_rader && count > 1)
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
                            .permutes = axis->convolves && is_rader,
                            .untangles = axis->untangles && is_last,
                            .pairs = pairs,
                            .mirrors = halves && is_last};
        pass.lines = axis->outer * pass.across * pass.inner;
        const bool is_output = is_last || (axis->untangles && i + 2 == passes);
        pass.target_length = length = is_output ? axis->bins : pass.across * pass.kept;
        const enum array target = target_after(axis, source, passes - 1 - i);
        if (!add_pass(plan, pass, (struct tile_request){.lengths = {points}, .convolves = turns},
                      source, target))
            return false;
        source = target;
        done = pass.target_done * points;
    }
    return true;
}

/* A pass that untangles takes its columns in twos, so the factors before it must have an even one.
 */
static bool split(const struct axis *axis, int count, number *factors)
{
    if (!factor_evenly(axis->length, count, count > 1 ? LONGEST_SPLIT_LINE : axis->length, factors))
        return false;
    const number last = factors[count - 1];
    if (axis->untangles && axis->length / last % 2 != 0) {
        factors[count - 1] = factors[0];
        factors[0] = last;
    }
    return true;
}

static bool add_axis(struct plan *plan, const struct axis *axis, int fewest_passes)
{
    const int before = plan->pass_count;
    for (int count = fewest_passes; count <= MAX_SPLIT; count++) {
        number factors[MAX_SPLIT];
        if (split(axis, count, factors) && add_split_axis(plan, axis, count, factors))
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
    const bool pairs = p->real_input && p->n % 2, untangles = p->real_input && !pairs;
    const number rows = power(p->n, axes - 1), row_length = untangles ? p->n / 2 : p->n;
    const struct pass pass = {.lines = p->batch * p->lines / rows,
                              .across = 1,
                              .inner = 1,
                              .done = 1,
                              .target_done = 1,
                              .source_length = rows * row_length,
                              .target_length = rows * p->bins,
                              .kept = rows * row_length,
                              .edge = p->n,
                              .real_source = pairs,
                              .untangles = untangles,
                              .pairs = pairs};
    const struct tile_request request = {
        .lengths = {row_length, axes > 1 ? p->n : 0, axes > 2 ? p->n : 0}};
    return add_pass(plan, pass, request, ARRAY_INPUT, ARRAY_OUTPUT);
}

static bool add_filter(struct plan *plan, const struct problem *p)
{
    const number length = plan->elements[ARRAY_WORK] = plan->convolution.length;
    plan->elements[ARRAY_TABLE] = p->n;
    const struct axis axis = {
        1, 1, p->n, length, length, .source = ARRAY_WORK, .target = ARRAY_FILTER};
    const bool fits = add_axis(plan, &axis, 1);
    plan->filter_passes = plan->pass_count;
    return fits;
}

/* The axis that has `before` others inside it. */
static bool add_later_axis(struct plan *plan, const struct problem *p, int before)
{
    const bool convolves = plan->convolution.length;
    struct axis axis = {.outer = p->batch * power(p->n, p->rank - 1 - before),
                        .inner = before ? p->bins * power(p->n, before - 1) : 1,
                        .edge = p->n,
                        .length = convolves ? plan->convolution.length : p->n,
                        .bins = before ? p->n : p->bins,
                        .is_real = p->real_input && !before,
                        .convolves = convolves,
                        .source = before ? ARRAY_OUTPUT : ARRAY_INPUT,
                        .target = ARRAY_OUTPUT};
    if (axis.is_real && !convolves && p->n % 4 == 0 && p->n <= UINT32_MAX) {
        axis.length /= 2;
        axis.is_real = false;
        axis.untangles = true;
    }
    /* An innermost axis without a convolution comes here only if it is not to be one tile. */
    return add_axis(plan, &axis, before || convolves ? 1 : 2);
}

/* The first pass takes up to `axes` whole axes. */
static bool make_plan(struct plan *plan, const struct problem *p, struct convolution convolution,
                      int axes)
{
    *plan = (struct plan){.budget = plan->budget,
                          .largest_cluster = plan->largest_cluster,
                          .convolution = convolution};
    if (convolution.length && !add_filter(plan, p))
        return false;
    while (axes > 0 && !add_whole_tiles(plan, p, axes))
        axes--;
    for (; axes < p->rank; axes++)
        if (!add_later_axis(plan, p, axes))
            return false;
    for (int i = 0; i < plan->pass_count; i++) {
        const struct pass *pass = &plan->passes[i];
        number *elements = &plan->elements[plan->targets[i]];
        *elements = MAX(*elements, array_elements(pass, pass->target_length));
    }
    plan_kernels(plan);
    return true;
}

/* A cluster of small blocks is faster than one block that has a multiprocessor to itself. */
static bool plan_directly(struct plan *plan, const struct problem *p)
{
    const struct convolution none = {0};
    if (!make_plan(plan, p, none, p->rank))
        return false;
    if (plan->pass_count > 1 || plan->passes[0].tile.resident_blocks > 1)
        return true;
    if (make_plan(plan, p, none, p->rank - 1) && plan->pass_count == 2 && plan->passes[0].cluster)
        return true;
    return make_plan(plan, p, none, p->rank);
}

static bool plan_convolution(struct plan *plan, const struct problem *p)
{
    if (p->n > UINT32_MAX) /* the chirp squares its index */
        return false;
    const struct convolution rader = rader_for(&plan->budget, p->n);
    if (rader.length && make_plan(plan, p, rader, 0))
        return true;
    const bool has_plan = make_plan(plan, p, bluestein_for(&plan->budget, p->n, p->n), 0);
    if (p->rank > 1 || !p->real_input || (has_plan && plan->passes[plan->filter_passes].pairs))
        return has_plan;
    /* Real lines that cannot go in pairs have a shorter convolution, for half of the bins. */
    return make_plan(plan, p, bluestein_for(&plan->budget, p->n, p->bins), 0);
}

/* Beside a large prime, a stage of radix 2 or 3 has so few threads that a convolution is faster. */
static bool suits_butterflies(const struct budget *budget, number n)
{
    number radices[MAX_FACTORS];
    const int count = choose_radices(budget, n, radices);
    return count > 0 && !(count == 2 && radices[0] > usual_largest_radix(budget) && radices[1] < 4);
}

bool plan_passes(const struct problem *p, struct chip chip, struct plan *plan)
{
    *plan = (struct plan){.budget = {p->type == PERFLAB_F64 ? 16 : 8, chip.shared_bytes},
                          .largest_cluster = chip.largest_cluster};
    if (pow((double)p->n, p->rank) * (double)p->batch > 0x1p38)
        return false;
    return (suits_butterflies(&plan->budget, p->n) && plan_directly(plan, p)) ||
           plan_convolution(plan, p);
}
