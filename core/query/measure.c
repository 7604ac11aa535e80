#include "query/measure.h"

#include "present/varying_keys.h"
#include "util/arena.h"
#include "util/number_text.h"

#include <math.h>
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
    /* No spills at all is a result; no flops at all is a missing count. */
    if (!is_drawable(value.median) || (value.median <= 0 && measure.kind != MEASURE_METRIC))
        return (struct interval){NAN, NAN, NAN};
    if (!(value.low > 0 && value.low <= value.high && is_drawable(value.low) &&
          is_drawable(value.high)))
        return (struct interval){value.median, NAN, NAN};
    return value;
}

/* Flops where the table gives them, unless memory limits every case. */
enum measure_kind natural_rate(const struct chart_cases *cases)
{
    bool flops = true, bytes = true, items = true, memory_bound = true;
    for (size_t i = 0; i < cases->count; i++) {
        const struct chart_case *one = cases->items[i];
        if (i == 0 || one->part != cases->items[i - 1]->part) {
            struct varying_keys varying = varying_keys_of(one->part);
            flops &= varying.rate == RATE_FLOPS;
            varying_keys_free(&varying);
        }
        bytes &= one->outcome->record->work.bytes > 0;
        items &= one->outcome->record->items > 0;
        memory_bound &= one->outcome->roof.memory_bound;
    }
    if (bytes && memory_bound)
        return MEASURE_BYTES;
    return flops ? MEASURE_FLOPS : items ? MEASURE_ITEMS : bytes ? MEASURE_BYTES : MEASURE_TIME;
}

struct measure chosen_measure(const struct chart_input *input)
{
    const struct chart_spec *spec = input->spec;
    struct measure measure = spec->y;
    if (spec->kind->measure != MEASURE_AUTO)
        measure.kind = spec->kind->measure;
    else if (measure.kind == MEASURE_AUTO)
        measure.kind = has_trait(spec, CHART_OVER_FOLDERS | CHART_IS_NO_PLOT)
                           ? MEASURE_TIME
                           : natural_rate(&input->drawn);
    measure.is_relative = spec->baseline_text && measure.kind != MEASURE_SPEEDUP;
    return measure;
}

bool measure_is_ratio(struct measure measure)
{
    return measure.is_relative || measure.kind == MEASURE_SPEEDUP;
}

bool measure_is_timed(struct measure measure)
{
    return measure.kind != MEASURE_ENERGY && measure.kind != MEASURE_METRIC;
}

static bool has_measure(const struct chart_case *one, const void *measure)
{
    return !isnan(measure_of(*(const struct measure *)measure, one->outcome, false).median);
}

static const char *item_name(const struct chart_cases *cases)
{
    const char *name = cases->items[0]->outcome->record->item_name;
    for (size_t i = 1; i < cases->count; i++)
        if (!text_equal(name, cases->items[i]->outcome->record->item_name))
            return "items";
    return *name ? name : "items";
}

static const char *energy_label(const struct chart_cases *cases, struct arena *arena)
{
    size_t with_flops = 0;
    for (size_t i = 0; i < cases->count; i++)
        with_flops += cases->items[i]->outcome->record->flops > 0;
    if (with_flops == cases->count)
        return "Efficiency (GFLOP/J)";
    return arena_format(arena, "Efficiency (billion %s%s/J)", with_flops ? "FLOP or " : "",
                        item_name(cases));
}

static void describe_metric(const struct chart_cases *cases, const char *name, struct axis *axis)
{
    axis->label = metric_named(name).label;
    axis->unit = AXIS_COUNT;
    for (size_t i = 0; i < cases->count; i++) {
        const double value = fields_number(&cases->items[i]->outcome->metrics, name);
        if (value != floor(value))
            axis->unit = AXIS_PLAIN;
        if (value < 0)
            axis_include(axis, 0); /* where bars start */
    }
}

static const char *name_own_baselines(struct chart_input *input)
{
    struct arena *arena = &input->figure->arena;
    struct tally baselines = {0};
    bool fastest = true;
    for (size_t i = 0; i < input->drawn.count; i++) {
        const struct outcome *outcome = input->drawn.items[i]->outcome;
        const char *label = spec_label(input->spec, outcome->baseline->record->variant);
        const bool is_plain = label && outcome->experiment->baseline.binding_count == 0;
        tally_add(&baselines,
                  is_plain ? label : arena_adopt(arena, outcome_baseline_line_label(outcome)));
        fastest &= !outcome->experiment->baseline.variant;
    }
    const char *name = arena_list(arena, &baselines.names, 1);
    if (baselines.names.count > 1) {
        name = fastest ? "the fastest CPU variant" : "the baseline";
        struct names first = {baselines.names.items, (size_t)fmin(baselines.names.count, 6)};
        figure_note(input->figure, "Baselines: %s%s.", arena_adopt(arena, names_join(&first, "; ")),
                    first.count < baselines.names.count ? "; and more" : "");
    }
    tally_free(&baselines);
    return name;
}

void label_ratio(struct chart_input *input, struct measure measure, struct axis *axis)
{
    struct arena *arena = &input->figure->arena;
    const struct study *folder = baseline_folder(input->sources, input->spec);
    const char *name =
        !folder ? name_own_baselines(input)
        : text_equal(folder->results->label, input->spec->baseline_text)
            ? folder->results->label
            : arena_format(arena, "%s in %s", name_own_baselines(input), folder->results->label);
    const char *unit = strstr(axis->label, " (");
    axis->label =
        measure.is_relative
            ? arena_format(arena, "%.*s relative to %s",
                           (int)(unit ? (size_t)(unit - axis->label) : strlen(axis->label)),
                           axis->label, name)
            : arena_format(arena, "Speed-up over %s", name);
    axis->label_in_thousands = NULL;
    axis->unit = AXIS_TIMES;
    axis_include(axis, 1);
}

const char *take_measure(struct chart_input *input, struct measure measure, struct axis *axis)
{
    static const struct {
        const char *label, *lack;
        enum axis_unit unit;
    } measures[] = {
        [MEASURE_FLOPS] = {"Performance (GFLOP/s)", "a count of flops", AXIS_PLAIN},
        [MEASURE_BYTES] = {"Bandwidth (GB/s)", "a count of bytes", AXIS_PLAIN},
        [MEASURE_ITEMS] = {NULL, "a count of items", AXIS_RATE},
        [MEASURE_ROOF] = {"Share of the roof (%)", "a measured roof", AXIS_PLAIN},
        [MEASURE_ENERGY] = {NULL, "measured energy", AXIS_PLAIN},
        [MEASURE_TIME] = {"Time per call", "a time", AXIS_SECONDS},
        [MEASURE_SPEEDUP] = {"Speed-up", "a baseline", AXIS_TIMES},
        [MEASURE_METRIC] = {NULL, NULL, AXIS_PLAIN},
    };
    struct arena *arena = &input->figure->arena;
    const char *lack = measure.metric ? measure.metric : measures[measure.kind].lack;
    if (measure_is_ratio(measure) && input->spec->baseline_text)
        lack = arena_format(arena, "the baseline %s", input->spec->baseline_text);
    if (!keep_cases(input, has_measure, &measure, arena_format(arena, "without %s", lack)))
        return arena_format(arena, "no case has %s", lack);
    axis->label = measures[measure.kind].label;
    if (measure.kind == MEASURE_ITEMS)
        axis->label = arena_format(arena, "Throughput (%s/s)", item_name(&input->drawn));
    if (measure.kind == MEASURE_ENERGY)
        axis->label = energy_label(&input->drawn, arena);
    axis->label_in_thousands = measure.kind == MEASURE_FLOPS   ? "Performance (TFLOP/s)"
                               : measure.kind == MEASURE_BYTES ? "Bandwidth (TB/s)"
                                                               : NULL;
    axis->unit = measures[measure.kind].unit;
    if (measure.kind == MEASURE_METRIC)
        describe_metric(&input->drawn, measure.metric, axis);
    axis->from_zero = true;
    return NULL;
}

void choose_measure_scale(struct axis *axis, double widest_linear)
{
    axis->log = axis->least > 0 && axis_spread(axis) > widest_linear;
}

const char *measure_text(const struct axis *axis, double value, struct arena *arena)
{
    if (axis->unit == AXIS_SECONDS)
        return arena_copy(arena, seconds_text(value).text);
    if (axis->unit == AXIS_COUNT)
        return arena_copy(arena, count_text(value).text);
    if (axis->unit == AXIS_RATE)
        return arena_copy(arena, si_text(value, "").text);
    return arena_format(arena, "%s%s", rounded_text(axis->in_thousands ? value / 1000 : value).text,
                        axis->unit == AXIS_TIMES ? "×" : "");
}
