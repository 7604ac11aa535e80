/* Groups the shown cases into series. Two cases are in the same series if they have the same
 * label, which names everything in which they differ except x.
 *
 * find_series() groups the cases, orders the series, shortens their labels for display, and
 * assigns styles, in that order. Afterwards every series has at least one case, and a style that
 * no other series in the chart or in a shared legend has. If series have twins, which include
 * transfers or show counted values, variations go in steps of two, and a twin takes the odd one
 * after its series'. */
#include "chart/kinds/case_series.h"

#include "chart/kinds/legend.h"
#include "util/arena.h"

#include "util/scan.h"
#include "util/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SERIES = 48,
    /* Beyond this many settings of a variant, dashes no longer tell them apart and colours must. */
    MOST_DASHED_SETTINGS = 4,
    /* The variations before this are for the grey legend entries that explain twins. */
    FIRST_SUSPECT_VARIATION = 2
};

double x_of(const struct selected_case *one, const struct roles *roles)
{
    const double x = roles->numeric ? case_field(one, roles->x.items[0].name).number : NAN;
    return is_drawable(x) ? x : NAN;
}

/* The number that the style file pins, or else the one that the fewest other variants have. */
int style_number_of(const struct chart_input *input, const char *variant)
{
    int number = style_pinned_number(input->style, variant);
    if (number)
        return number;
    const struct strings *variants = input->variants;
    size_t users[SERIES_STYLE_COUNT + 1] = {0};
    for (size_t i = 0; i < variants->count; i++)
        users[style_pinned_number(input->style, variants->items[i])]++;
    for (size_t i = 0; i < variants->count; i++) {
        if (style_pinned_number(input->style, variants->items[i]))
            continue;
        number = 1;
        for (int other = 2; other <= SERIES_STYLE_COUNT; other++)
            number = users[other] < users[number] ? other : number;
        users[number]++;
        if (text_equal(variants->items[i], variant))
            break;
    }
    return number;
}

/* The number of threads that did work may change along a line. Gives the case with the most, whose
 * count the label shows. */
static const struct outcome *busiest_like(const struct chart_input *input,
                                          const struct selected_case *one)
{
    const struct outcome *busiest = one->outcome;
    for (size_t i = 0; i < input->view.shown.count &&
                       record_working_threads(busiest->record) < busiest->record->threads;
         i++) {
        const struct record *other = input->view.shown.items[i]->outcome->record,
                            *own = busiest->record;
        if (text_equal(other->variant, own->variant) &&
            (text_equal(other->plugin, own->plugin) || workload_key(&input->view.roles.x)) &&
            other->threads == own->threads &&
            text_equal(input->view.shown.items[i]->origin, one->origin) &&
            (!other->threads_worked || other->threads_worked > own->threads_worked))
            busiest = input->view.shown.items[i]->outcome;
    }
    return busiest;
}

static struct case_series series_of(struct chart_input *input, const struct selected_case *one,
                                    bool by_experiment, bool by_plugin)
{
    struct arena *arena = input->view.arena;
    const struct roles *roles = &input->view.roles;
    const struct record *record = one->outcome->record;
    const bool threads_elsewhere = !keys_find(&roles->constant, "threads");
    struct case_series group = {
        .name = threads_elsewhere
                    ? record->variant
                    : arena_adopt(arena, outcome_line_label(busiest_like(input, one))),
        .setting = arena_pair(arena, keys_phrase(&roles->series, one, arena), one->origin),
        .lacks_x = isnan(x_of(one, roles)),
        .has_only_transfers = one->has_only_transfers,
        .suspect = one->outcome->suspect};
    if (one->has_only_transfers)
        group.setting = arena_pair(arena, group.setting,
                                   arena_format(arena, "%s transfers", record->transfer_memory));
    const char *after = group.name + strlen(record->variant);
    group.manner = after + strspn(after, ", ");
    group.prefix =
        by_experiment || by_plugin
            ? arena_format(arena, "%s: ", by_experiment ? record->experiment : record->plugin)
            : "";
    group.name = arena_format(arena, "%s%s", group.prefix, group.name);
    if (group.suspect)
        group.name = arena_format(arena, "%s (suspect)", group.name);
    group.label = arena_pair(arena, group.name, group.setting);
    return group;
}

static bool has_several_plugins(const struct cases *cases)
{
    for (size_t i = 1; i < cases->count; i++)
        if (!text_equal(cases->items[i]->outcome->record->plugin,
                        cases->items[0]->outcome->record->plugin))
            return true;
    return false;
}

static bool same_baseline(const struct baseline *a, const struct baseline *b)
{
    bool same = text_equal(a->variant, b->variant) && a->binding_count == b->binding_count;
    for (size_t i = 0; same && i < a->binding_count; i++)
        same = text_equal(a->bindings[i].key, b->bindings[i].key) &&
               text_equal(a->bindings[i].text, b->bindings[i].text);
    return same;
}

/* Whether labels must name the experiment. Several experiments may share a line, unless two have a
 * point at the same x or they have different baselines. */
static bool must_name_experiments(struct chart_input *input, bool by_plugin)
{
    const struct cases *drawn = &input->view.shown;
    struct arena *arena = input->view.arena;
    if (keys_find(&input->view.roles.x, "experiment") || input->spec->query.experiments.count == 1)
        return false;
    bool must = strings_find(&input->spec->query.series, "experiment") >= 0;
    struct map places = {0};
    for (size_t i = 0; i < drawn->count && !must; i++) {
        const struct outline_experiment *own = drawn->items[i]->outcome->experiment;
        const char *place =
            arena_format(arena, "%s\n%s", series_of(input, drawn->items[i], false, by_plugin).label,
                         keys_phrase(&input->view.roles.x, drawn->items[i], arena));
        const struct outline_experiment *other = map_get(&places, place);
        map_put(&places, place, own);
        must = (other && !text_equal(other->name, own->name)) ||
               (has_trait(input->spec, CHART_AGAINST_BASELINE) &&
                !workload_key(&input->view.roles.x) &&
                !same_baseline(&own->baseline, &drawn->items[0]->outcome->experiment->baseline));
    }
    map_free(&places);
    return must;
}

static int compare_x(const void *a, const void *b, void *roles)
{
    const double first = x_of(*(const struct selected_case *const *)a, roles);
    const double second = x_of(*(const struct selected_case *const *)b, roles);
    return ORDER(first, second);
}

static const struct record *first_record(const struct case_series *group)
{
    return group->cases.items[0]->outcome->record;
}

/* The order of `variants` if the section has that key, or else CPU variants first. */
static long rank_of(const struct chart_spec *spec, const struct case_series *group)
{
    const struct record *record = first_record(group);
    return spec->query.variants.count
               ? strings_find_any_case(&spec->query.variants, record->variant)
               : record->gpu;
}

/* By rank, with each variant's series together; otherwise as they were met. */
static struct series_set in_order(const struct chart_spec *spec, struct series_set met,
                                  struct arena *arena)
{
    struct series_set ordered = {arena_take(arena, met.count, sizeof *met.items), 0};
    for (long rank = 0; ordered.count < met.count; rank++) {
        for (size_t i = 0; i < met.count; i++) {
            if (!met.items[i].cases.count || rank_of(spec, &met.items[i]) > rank)
                continue;
            const char *name = met.items[i].name;
            for (size_t j = i; j < met.count; j++) {
                if (met.items[j].cases.count && text_equal(met.items[j].name, name)) {
                    ordered.items[ordered.count++] = met.items[j];
                    met.items[j].cases.count = 0;
                }
            }
        }
    }
    return ordered;
}

bool style_is_taken(const struct chart_input *input, const struct series_set *groups, size_t count,
                    const struct case_series *group)
{
    for (size_t i = 0; i < count; i++)
        if (same_style(groups->items[i].style, group->style))
            return true;
    for (size_t i = 0; input->shared && i < input->shared->legend_count; i++)
        if (same_style(input->shared->legend[i].style, group->style) &&
            !text_equal(input->shared->legend[i].label, group->shown))
            return true;
    return false;
}

static void assign_styles(const struct chart_input *input, struct series_set *groups, int step)
{
    /* Each device counts its own settings, since only a CPU's have threads. */
    struct tally names = {0}, settings[2] = {0};
    for (size_t i = 0; i < groups->count; i++) {
        tally_add(&names, groups->items[i].name);
        tally_add(&settings[first_record(&groups->items[i])->gpu], groups->items[i].setting);
    }
    const size_t most = (size_t)fmax(settings[0].names.count, settings[1].names.count);
    const bool colour_settings = most > MOST_DASHED_SETTINGS && most > names.names.count;
    for (size_t i = 0; i < groups->count; i++) {
        struct case_series *group = &groups->items[i];
        const struct record *record = first_record(group);
        const int setting =
            (int)tally_add(&settings[record->gpu && !colour_settings], group->setting);
        const int name = (int)tally_add(&names, group->name);
        group->style =
            colour_settings
                ? (struct series_style){setting % SERIES_STYLE_COUNT + 1,
                                        step * (name + setting / SERIES_STYLE_COUNT *
                                                           (int)names.names.count)}
                : (struct series_style){style_number_of(input, record->variant), step * setting};
        if (group->suspect)
            group->style = (struct series_style){NEUTRAL_STYLE, FIRST_SUSPECT_VARIATION};
        for (size_t k = 0; input->shared && k < input->shared->legend_count; k++)
            if (text_equal(input->shared->legend[k].label, group->shown))
                group->style = input->shared->legend[k].style;
        while (style_is_taken(input, groups, i, group))
            group->style.variation += step;
    }
    tally_free(&names);
    tally_free(&settings[0]);
    tally_free(&settings[1]);
}

/* A line of nothing but baselines would only hide the 1x line. */
static void drop_baselines(struct series_set *groups)
{
    size_t kept = 0;
    for (size_t i = 0; i < groups->count; i++) {
        struct case_series *group = &groups->items[i];
        bool compared = false;
        for (size_t j = 0; j < group->cases.count; j++)
            compared |= group->cases.items[j]->outcome->baseline != group->cases.items[j]->outcome;
        if (compared)
            groups->items[kept++] = *group;
    }
    groups->count = kept;
}

struct series_set find_series(struct chart_input *input, int step)
{
    const bool by_plugin =
        has_several_plugins(&input->view.shown) && !workload_key(&input->view.roles.x);
    const bool by_experiment = must_name_experiments(input, by_plugin);
    struct series_set groups = {0};
    struct tally labels = {0};
    for (size_t i = 0; i < input->view.shown.count; i++) {
        const struct selected_case *one = input->view.shown.items[i];
        const struct case_series group = series_of(input, one, by_experiment, by_plugin);
        const size_t index = tally_add(&labels, group.label);
        if (index >= MOST_SERIES)
            continue;
        if (index == groups.count)
            *ARENA_APPEND(input->view.arena, groups.items, groups.count) = group;
        cases_add(&groups.items[index].cases, one, input->view.arena);
    }
    if (labels.names.count > groups.count)
        strings_format(&input->view.left_out, "%zu more series", labels.names.count - groups.count);
    tally_free(&labels);
    for (size_t i = 0; i < groups.count && input->view.roles.numeric; i++)
        qsort_r(groups.items[i].cases.items, groups.items[i].cases.count,
                sizeof(const struct selected_case *), compare_x, &input->view.roles);
    groups = in_order(input->spec, groups, input->view.arena);
    if (has_trait(input->spec, CHART_AGAINST_BASELINE) && input->view.roles.x.count)
        drop_baselines(&groups);
    word_series(input, &groups);
    /* Another panel may show the same series with its twin. */
    assign_styles(input, &groups, input->shared ? 2 : step);
    return groups;
}

enum mark series_mark(const struct case_series *group, enum mark usual)
{
    return usual == MARK_LINE && group->lacks_x ? MARK_LEVEL : usual;
}
