#include "chart/suggest.h"

#include "chart/metric.h"

#include <math.h>

/* How far apart two things must be for a chart of their difference. */
#define WORTH_SHOWING 4.0

static bool spans_intensities(const struct chart_cases *ok)
{
    double least = NAN, most = NAN;
    for (size_t i = 0; i < ok->count; i++) {
        const struct record *record = ok->items[i]->outcome->record;
        if (record->flops > 0 && record->work.bytes > 0) {
            least = fmin(least, record->flops / record->work.bytes);
            most = fmax(most, record->flops / record->work.bytes);
        }
    }
    return most >= WORTH_SHOWING * least;
}

static bool same_problem(const struct record *a, const struct record *b)
{
    bool same = text_equal(a->plugin, b->plugin) && a->params.count == b->params.count;
    for (size_t i = 0; same && i < a->params.count; i++)
        same = text_equal(a->params.items[i].text, b->params.items[i].text);
    return same;
}

/* Variants that are held to very different tolerances on one problem trade error for speed. */
static bool trades_accuracy(const struct chart_cases *ok)
{
    for (size_t i = 1; i < ok->count; i++) {
        const struct record *a = ok->items[i - 1]->outcome->record,
                            *b = ok->items[i]->outcome->record;
        if (fmax(a->tolerance, b->tolerance) > WORTH_SHOWING * fmin(a->tolerance, b->tolerance) &&
            same_problem(a, b))
            return true;
    }
    return false;
}

static bool has_search(const struct chart_cases *ok)
{
    for (size_t i = 0; i < ok->count; i++)
        if (ok->items[i]->outcome->trial_count > 1)
            return true;
    return false;
}

static bool has_sweep(const struct chart_cases *ok)
{
    const struct chart_spec unasked = spec_default(CHART_TIME);
    struct roles roles = assign_roles(ok, &unasked);
    const bool numeric = roles.numeric;
    roles_free(&roles);
    return numeric;
}

bool chart_suits(enum chart_kind kind, const struct chart_cases *ok)
{
    switch (kind) {
    case CHART_SPEEDUP:
        return has_comparison(ok);
    case CHART_ROOFLINE:
        return spans_intensities(ok);
    case CHART_THROUGHPUT:
        return natural_rate(ok) != MEASURE_TIME;
    case CHART_TIME:
        return natural_rate(ok) == MEASURE_TIME || has_sweep(ok);
    case CHART_TUNING:
        return has_search(ok);
    default:
        return trades_accuracy(ok);
    }
}
