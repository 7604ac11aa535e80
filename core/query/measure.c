#include "query/measure.h"

#include <stdio.h>
#include <string.h>

static struct interval per_second(double work, struct interval seconds)
{
    return (struct interval){work / seconds.median, work / seconds.high, work / seconds.low};
}

static struct interval unchecked_measure(struct measure measure, const struct outcome *outcome,
                                         bool with_transfers)
{
    const struct record *record = outcome->record;
    const struct interval seconds = with_transfers ? outcome->with_transfers : outcome->seconds;
    switch (measure.kind) {
    case MEASURE_FLOPS:
        return per_second(record->flops / 1e9, seconds);
    case MEASURE_BYTES:
        return per_second(record->work.bytes / 1e9, seconds);
    case MEASURE_ITEMS:
        return per_second(record->items, seconds);
    case MEASURE_ROOF:
        return per_second(100 * outcome->roof.share * outcome->seconds.median, seconds);
    case MEASURE_ENERGY:
        return (struct interval){
            with_transfers ? NAN : fields_number(&outcome->metrics, METRIC_WORK_PER_JOULE) / 1e9,
            NAN, NAN};
    case MEASURE_METRIC:
        return (struct interval){
            with_transfers ? NAN : fields_number(&outcome->metrics, measure.metric), NAN, NAN};
    case MEASURE_SPEEDUP:
        return with_transfers ? outcome->speedup_with_transfers : outcome->speedup;
    default:
        return seconds;
    }
}

static struct interval relative_measure(struct measure measure, const struct outcome *outcome,
                                        bool with_transfers)
{
    const struct outcome *baseline = outcome->baseline;
    if (!baseline)
        return (struct interval){NAN, NAN, NAN};
    const struct interval ratio = interval_ratio(
        unchecked_measure(measure, outcome, with_transfers),
        unchecked_measure(measure, baseline, with_transfers && baseline->record->gpu));
    return baseline == outcome ? (struct interval){ratio.median, NAN, NAN} : ratio;
}

struct interval measure_of(struct measure measure, const struct outcome *outcome,
                           bool with_transfers)
{
    const struct interval value = (measure.is_relative ? relative_measure : unchecked_measure)(
        measure, outcome, with_transfers);
    /* A metric, such as spills, may be zero. For the rest, zero means that a count is missing. */
    if (!is_drawable(value.median) || (value.median <= 0 && measure.kind != MEASURE_METRIC))
        return (struct interval){NAN, NAN, NAN};
    if (!(value.low > 0 && value.low <= value.high && is_drawable(value.low) &&
          is_drawable(value.high)))
        return (struct interval){value.median, NAN, NAN};
    return value;
}

/* Flops make a rate only if they are nominal: the same for every variant of a problem. */
enum measure_kind experiment_rate(const struct study_part *part)
{
    bool flops = true, items = true, nominal = true;
    const struct record *before = NULL;
    for (size_t i = 0; i < part->outcome_count; i++) {
        const struct record *record = part->outcomes[i].record;
        if (!outcome_is_ok(&part->outcomes[i]))
            continue;
        flops &= record->flops > 0;
        items &= record->items > 0;
        bool is_conflict = before && record->flops != before->flops;
        for (size_t k = 0; is_conflict && k < record->params.count; k++) {
            const struct field *other = fields_find(&before->params, record->params.items[k].name);
            is_conflict = !other || text_equal(other->text, record->params.items[k].text);
        }
        nominal &= !is_conflict;
        before = record;
    }
    return flops && (nominal || !items) ? MEASURE_FLOPS : items ? MEASURE_ITEMS : MEASURE_BYTES;
}

/* Flops if each experiment's table gives them, unless memory limits every case. */
enum measure_kind natural_rate(const struct cases *cases)
{
    bool flops = true, bytes = true, items = true, memory_bound = true;
    for (size_t i = 0; i < cases->count; i++) {
        const struct selected_case *one = cases->items[i];
        if (i == 0 || one->part != cases->items[i - 1]->part)
            flops &= experiment_rate(one->part) == MEASURE_FLOPS;
        bytes &= one->outcome->record->work.bytes > 0;
        items &= one->outcome->record->items > 0;
        memory_bound &= one->outcome->roof.memory_bound;
    }
    if (bytes && memory_bound)
        return MEASURE_BYTES;
    return flops ? MEASURE_FLOPS : items ? MEASURE_ITEMS : bytes ? MEASURE_BYTES : MEASURE_TIME;
}

double work_of(enum measure_kind rate, const struct record *record)
{
    return rate == MEASURE_FLOPS   ? record->flops
           : rate == MEASURE_ITEMS ? record->items
                                   : record->work.bytes;
}

struct short_text rate_text(enum measure_kind rate, const struct outcome *outcome)
{
    const double speed = work_of(rate, outcome->record) / outcome->seconds.median;
    if (!isfinite(speed) || speed <= 0)
        return (struct short_text){""};
    if (rate != MEASURE_ITEMS)
        return si_text(speed, rate == MEASURE_FLOPS ? "FLOP/s" : "B/s");
    const char *name = outcome->record->item_name;
    char unit[32];
    if (snprintf(unit, sizeof unit, "%s/s", name) >= (int)sizeof unit)
        return si_text(speed, "items/s");
    return si_text(speed, unit);
}

bool measure_is_ratio(struct measure measure)
{
    return measure.is_relative || measure.kind == MEASURE_SPEEDUP;
}

bool measure_is_timed(struct measure measure)
{
    return measure.kind != MEASURE_ENERGY && measure.kind != MEASURE_METRIC;
}

static bool has_measure(const struct selected_case *one, const void *measure)
{
    return !isnan(measure_of(*(const struct measure *)measure, one->outcome, false).median);
}

static const char *item_name(const struct cases *cases)
{
    const char *name = cases->items[0]->outcome->record->item_name;
    for (size_t i = 1; i < cases->count; i++)
        if (!text_equal(name, cases->items[i]->outcome->record->item_name))
            return "items";
    return *name ? name : "items";
}

static const char *energy_label(const struct cases *cases, struct arena *arena)
{
    size_t with_flops = 0;
    for (size_t i = 0; i < cases->count; i++)
        with_flops += cases->items[i]->outcome->record->flops > 0;
    if (with_flops == cases->count)
        return "Efficiency (GFLOP/J)";
    return arena_format(arena, "Efficiency (billion %s%s/J)", with_flops ? "FLOP or " : "",
                        item_name(cases));
}

static enum unit metric_unit(const struct cases *cases, const char *name)
{
    for (size_t i = 0; i < cases->count; i++) {
        const double value = fields_number(&cases->items[i]->outcome->metrics, name);
        if (value != floor(value))
            return UNIT_PLAIN;
    }
    return UNIT_COUNT;
}

static const char *name_own_baselines(struct view *view)
{
    struct arena *arena = view->arena;
    struct tally baselines = {0};
    bool fastest = true;
    for (size_t i = 0; i < view->shown.count; i++) {
        const struct outcome *outcome = view->shown.items[i]->outcome;
        const char *label = query_label(view->query, outcome->baseline->record->variant);
        const bool is_plain = label && outcome->experiment->baseline.binding_count == 0;
        tally_add(&baselines,
                  is_plain ? label : arena_adopt(arena, outcome_baseline_line_label(outcome)));
        fastest &= !outcome->experiment->baseline.variant;
    }
    const char *name = arena_list(arena, &baselines.names, 1);
    if (baselines.names.count > 1) {
        name = fastest ? "the fastest CPU variant" : "the baseline";
        struct strings first = {baselines.names.items, (size_t)fmin(baselines.names.count, 6)};
        strings_format(view->caption, "Baselines: %s%s.",
                       arena_adopt(arena, strings_join(&first, "; ")),
                       first.count < baselines.names.count ? "; and more" : "");
    }
    tally_free(&baselines);
    return name;
}

void label_ratio(struct view *view, struct measure *measure)
{
    struct arena *arena = view->arena;
    const struct study *folder = baseline_folder(view->sources, view->query);
    const char *name =
        !folder ? name_own_baselines(view)
        : text_equal(folder->results->label, view->query->baseline_text)
            ? folder->results->label
            : arena_format(arena, "%s in %s", name_own_baselines(view), folder->results->label);
    const char *label = measure->label, *unit = strstr(label, " (");
    const int length = (int)(unit ? (size_t)(unit - label) : strlen(label));
    measure->label = measure->is_relative
                         ? arena_format(arena, "%.*s relative to %s", length, label, name)
                         : arena_format(arena, "Speed-up over %s", name);
    measure->label_in_thousands = NULL;
    measure->unit = UNIT_TIMES;
}

const char *take_measure(struct view *view, struct measure *measure)
{
    static const struct {
        const char *label, *label_in_thousands;
        const char *needs; /* what a case must have */
        enum unit unit;
    } kinds[] = {
        [MEASURE_FLOPS] = {"Performance (GFLOP/s)", "Performance (TFLOP/s)", "a count of flops",
                           UNIT_PLAIN},
        [MEASURE_BYTES] = {"Bandwidth (GB/s)", "Bandwidth (TB/s)", "a count of bytes", UNIT_PLAIN},
        [MEASURE_ITEMS] = {NULL, NULL, "a count of items", UNIT_RATE},
        [MEASURE_ROOF] = {"Share of the roof (%)", NULL, "a measured roof", UNIT_PLAIN},
        [MEASURE_ENERGY] = {NULL, NULL, "measured energy", UNIT_PLAIN},
        [MEASURE_TIME] = {"Time per call", NULL, "a time", UNIT_SECONDS},
        [MEASURE_SPEEDUP] = {"Speed-up", NULL, "a baseline", UNIT_TIMES},
        [MEASURE_METRIC] = {NULL, NULL, NULL, UNIT_PLAIN},
    };
    const struct query *query = view->query;
    const enum measure_kind kind =
        query->measure.kind == MEASURE_AUTO ? natural_rate(&view->shown) : query->measure.kind;
    *measure = (struct measure){kind,
                                query->measure.metric,
                                query->baseline_text && kind != MEASURE_SPEEDUP,
                                kinds[kind].unit,
                                kinds[kind].label,
                                kinds[kind].label_in_thousands};
    const char *needs = query->baseline_text
                            ? arena_format(view->arena, "the baseline %s", query->baseline_text)
                        : measure->metric ? measure->metric
                                          : kinds[kind].needs;
    if (!keep_cases(view, has_measure, measure, arena_format(view->arena, "without %s", needs)))
        return arena_format(view->arena, "no case has %s", needs);
    if (kind == MEASURE_ITEMS)
        measure->label = arena_format(view->arena, "Throughput (%s/s)", item_name(&view->shown));
    if (kind == MEASURE_ENERGY)
        measure->label = energy_label(&view->shown, view->arena);
    if (kind == MEASURE_METRIC) {
        measure->label = metric_named(measure->metric).label;
        measure->unit = metric_unit(&view->shown, measure->metric);
    }
    return NULL;
}

const char *measure_text(enum unit unit, double value, struct arena *arena)
{
    if (unit == UNIT_SECONDS)
        return arena_copy(arena, seconds_text(value).text);
    if (unit == UNIT_COUNT)
        return arena_copy(arena, count_text(value).text);
    if (unit == UNIT_RATE)
        return arena_copy(arena, si_text(value, "").text);
    return arena_format(arena, "%s%s", rounded_text(value).text, unit == UNIT_TIMES ? "×" : "");
}
