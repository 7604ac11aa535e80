#include "chart/sections.h"

#include "chart/annotation_syntax.h"
#include "chart/layout/style.h"
#include "query/section.h"
#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void read_spec_kind(const struct reading *reading, void *field)
{
    struct strings known = {0};
    for (const struct chart_kind *kind = chart_kinds; kind->name; kind++)
        strings_add(&known, kind->name);
    *(const struct chart_kind **)field = &chart_kinds[choose_word(reading, &known)];
    strings_free(&known);
}

static void read_spec_panels_across(const struct reading *reading, void *field)
{
    int64_t count = 0;
    if (parse_integer(reading->entry->value, &count) || count < 1 || count > MOST_PANELS)
        REJECT(reading, "must be from 1 to %d", MOST_PANELS);
    *(size_t *)field = (size_t)count;
}

static bool read_bound(char *text, double *bound)
{
    text = trim(text, " \t");
    return !*text || text_equal(text, "*") || read_coordinate(text, bound);
}

static void read_spec_axis_range(const struct reading *reading, void *field)
{
    struct axis_request *axis = field;
    char *low = copy_text(reading->entry->value);
    char *dots = strstr(low, "..");
    if (dots)
        *dots = '\0';
    if (!dots || !read_bound(low, &axis->min) || !read_bound(dots + 2, &axis->max))
        REJECT(reading, "'%s' is not a range such as 1..100, 10us..2s or 0..*",
               reading->entry->value);
    else if (axis->min >= axis->max)
        REJECT(reading, "the first bound must be below the second");
    free(low);
}

/* Inches, or NaN. */
static double read_length(char *text)
{
    static const struct {
        const char *name;
        double per_inch;
    } units[] = {{"in", 1}, {"cm", 2.54}, {"mm", 25.4}, {"pt", 72}};
    char *unit = NULL;
    const double number = strtod(text, &unit);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(trim(unit, " \t"), units[i].name) == 0)
            return number / units[i].per_inch;
    return NAN;
}

static void read_spec_size(const struct reading *reading, void *field)
{
    struct chart_spec *spec = field;
    struct strings sides = strings_split(reading->entry->value, "xX,");
    if (sides.count == 2) {
        spec->width = read_length(sides.items[0]);
        spec->height = read_length(sides.items[1]);
    }
    if (sides.count != 2 || isnan(spec->width + spec->height))
        REJECT(reading, "'%s' is not a size such as 3.3in x 2.4in (in, cm, mm or pt)",
               reading->entry->value);
    else if (!style_allows_side(spec->width) || !style_allows_side(spec->height))
        REJECT(reading, "each side must be from %gin to %gin", SHORTEST_SIDE, LONGEST_SIDE);
    strings_free(&sides);
}

/* Only the shipped styles, since a style is gnuplot code and the file may be untrusted. */
static void read_spec_styles(const struct reading *reading, void *field)
{
    read_spec_words(reading, field);
    const struct strings *styles = field;
    struct strings shipped = shipped_styles();
    char *list = strings_join(&shipped, ", ");
    for (size_t i = 0; i < styles->count; i++) {
        if (strings_find(&shipped, styles->items[i]) < 0)
            REJECT(reading, "'%s' is none of %s; give a style file by --style or PERFLAB_STYLE",
                   styles->items[i], list);
    }
    free(list);
    strings_free(&shipped);
}

static void read_spec_shared_axes(const struct reading *reading, void *field)
{
    const struct strings *axes = field;
    read_spec_words(reading, field);
    for (size_t i = 0; i < axes->count; i++)
        if (!text_equal(axes->items[i], "x") && !text_equal(axes->items[i], "y") &&
            !text_equal(axes->items[i], "none"))
            REJECT(reading, "'%.80s' is none of x, y and none", axes->items[i]);
}

static void read_spec_published(const struct reading *reading, void *field)
{
    struct chart_spec *spec = field;
    struct published *published = APPEND(spec->published, spec->published_count);
    published->name = name_after_dot(reading);
    annotations_read(&published->points, reading->entry, FORM_POINT, reading->diagnostics);
}

static void read_spec_lines(const struct reading *reading, void *field)
{
    annotations_read(field, reading->entry, FORM_LINE, reading->diagnostics);
}

static void read_spec_notes(const struct reading *reading, void *field)
{
    annotations_read(field, reading->entry, FORM_NOTE, reading->diagnostics);
}

#define FIELD(member) .offset = offsetof(struct chart_spec, member)
#define SCALES "auto linear log categories"

/* The rows of `chart_kinds` say which of these each kind takes. */
static const struct section_key PLOT_KEYS[] = {
    {"kind", read_spec_kind, FIELD(kind)},
    {"title", read_spec_text, QUERY_FIELD(title)},
    {"caption", read_spec_text, QUERY_FIELD(caption)},
    {"experiments", read_spec_list, QUERY_FIELD(experiments)},
    {"variants", read_spec_list, QUERY_FIELD(variants)},
    {"where", read_spec_where, QUERY_FIELD(where)},
    {"x", read_spec_x, WHOLE_SPEC},
    {"y", read_spec_measure, QUERY_FIELD(measure)},
    {"series", read_spec_words, QUERY_FIELD(series)},
    {"split", read_spec_words, QUERY_FIELD(split)},
    {"transfers", read_spec_choice, QUERY_FIELD(transfers), ANSWERS},
    {"counted", read_spec_choice, FIELD(counted), ANSWERS},
    {"roofs", read_spec_list, FIELD(roofs)},
    {"x-label", read_spec_text, FIELD(x_axis.label)},
    {"y-label", read_spec_text, FIELD(y_axis.label)},
    {"x-range", read_spec_axis_range, FIELD(x_axis)},
    {"y-range", read_spec_axis_range, FIELD(y_axis)},
    {"x-scale", read_spec_choice, FIELD(x_axis.scale), SCALES},
    {"y-scale", read_spec_choice, FIELD(y_axis.scale), SCALES},
    {"size", read_spec_size, WHOLE_SPEC},
    {"style", read_spec_styles, FIELD(styles)},
    {"label.", read_spec_label, WHOLE_SPEC},
    {"full-labels", read_spec_choice, FIELD(full_labels), ANSWERS},
    {"names", read_spec_choice, FIELD(names_points), ANSWERS},
    {"baseline", read_spec_baseline, WHOLE_SPEC},
    {"x-line", read_spec_lines, FIELD(x_lines)},
    {"y-line", read_spec_lines, FIELD(y_lines)},
    {"note", read_spec_notes, FIELD(notes)},
    {"data.", read_spec_published, WHOLE_SPEC},
    {"bars", read_spec_choice, FIELD(bars), "auto horizontal vertical"},
    {"sort", read_spec_sort, QUERY_FIELD(sort)},
    {"summary", read_spec_choice, QUERY_FIELD(summary), SUMMARIES},
    {0},
};

static const struct section_key FIGURE_KEYS[] = {
    {"title", read_spec_text, QUERY_FIELD(title)},
    {"caption", read_spec_text, QUERY_FIELD(caption)},
    {"size", read_spec_size, WHOLE_SPEC},
    {"style", read_spec_styles, FIELD(styles)},
    {"panels", read_spec_list, FIELD(panels)},
    {"share", read_spec_shared_axes, FIELD(shared_axes)},
    {"columns", read_spec_panels_across, FIELD(panels_across)},
    {0},
};

static void check_log_range(const struct chart_spec *spec, const struct axis_request *axis,
                            const char *key, struct diagnostics *diagnostics)
{
    const bool log = axis->scale == SCALE_LOG || has_trait(spec, CHART_LOG_AXES);
    if (log && (axis->min <= 0 || axis->max <= 0))
        diagnose(diagnostics, find_entry(spec->query.section, key)->place, key,
                 "a log axis has no place for zero or less");
}

/* Finds the keys that conflict with the kind of chart, or with each other. */
static void check_together(const struct chart_spec *spec, struct diagnostics *diagnostics)
{
    for (const struct section_key *key = PLOT_KEYS; key->name; key++) {
        const struct entry *entry = find_entry(spec->query.section, key->name);
        const bool says_log =
            entry && text_equal(key->choices, SCALES) && same_word(entry->value, "log");
        if (entry && !says_log && !kind_takes(spec->kind, key->name))
            diagnose(diagnostics, entry->place, entry->key, "a %s chart has no such choice",
                     spec->kind->name);
    }
    const bool has_rows = has_trait(spec, CHART_HAS_BARS);
    const char *misplaced = spec->y_axis.scale == SCALE_CATEGORIES                ? "y-scale"
                            : spec->x_axis.scale == SCALE_CATEGORIES && !has_rows ? "x-scale"
                                                                                  : NULL;
    if (misplaced) {
        char *kinds = kinds_text(CHART_HAS_BARS);
        diagnose(diagnostics, find_entry(spec->query.section, misplaced)->place, misplaced,
                 "categories are for the x of a %s chart", kinds);
        free(kinds);
    }
    check_log_range(spec, &spec->x_axis, "x-range", diagnostics);
    check_log_range(spec, &spec->y_axis, "y-range", diagnostics);
}

/* Sets the members of the query that follow from the kind of chart. */
static void apply_kind(struct chart_spec *spec)
{
    struct query *query = &spec->query;
    query->joins_folders = has_trait(spec, CHART_OVER_FOLDERS);
    query->has_x = !query->joins_folders && !text_equal(query->x, "variant");
    query->names_workloads = has_trait(spec, CHART_LOG_AXES);
    query->wants_categories =
        spec->x_axis.scale == SCALE_CATEGORIES || spec->bars || query->sort || query->summary;
    if (query->measure.kind == MEASURE_AUTO)
        query->measure.kind = spec->kind->measure;
}

struct chart_spec spec_default(const struct chart_kind *kind)
{
    const struct axis_request fitted = {.min = NAN, .max = NAN};
    struct chart_spec spec = {.kind = kind, .x_axis = fitted, .y_axis = fitted};
    apply_kind(&spec);
    return spec;
}

struct chart_spec figure_spec_read(const struct section *section, const struct outline *file,
                                   struct diagnostics *diagnostics)
{
    struct chart_spec spec = {0};
    read_section(&spec.query, section, FIGURE_KEYS, NULL, diagnostics);
    const struct entry *panels = find_entry(section, "panels");
    if (!panels)
        diagnose(diagnostics, section->place, "panels",
                 "[figure %s] needs them: names of [plot] sections", section->name);
    struct strings plots = {0};
    for (size_t i = 0; i < file->plot_count; i++)
        *APPEND(plots.items, plots.count) = file->plots[i].name;
    for (size_t i = 0; panels && i < spec.panels.count; i++)
        if (!has_any_case(&plots, spec.panels.items[i]))
            diagnose_unknown(diagnostics, panels->place, "panels", "plot", spec.panels.items[i],
                             &plots);
    free(plots.items);
    return spec;
}

struct chart_spec plot_spec_read(const struct section *section, const struct strings *metrics,
                                 struct diagnostics *diagnostics)
{
    const size_t mistakes = diagnostics->count;
    struct chart_spec spec = spec_default(chart_kinds);
    read_section(&spec.query, section, PLOT_KEYS, metrics, diagnostics);
    apply_kind(&spec);
    if (!find_entry(section, "kind")) {
        char *kinds = kinds_text(0);
        diagnose(diagnostics, section->place, "kind", "[plot %s] needs one: %s", section->name,
                 kinds);
        free(kinds);
    }
    if (diagnostics->count == mistakes)
        check_together(&spec, diagnostics);
    return spec;
}

void spec_free(struct chart_spec *spec)
{
    query_free(&spec->query);
    strings_free(&spec->styles);
    strings_free(&spec->roofs);
    strings_free(&spec->panels);
    strings_free(&spec->shared_axes);
    annotations_free(&spec->x_lines);
    annotations_free(&spec->y_lines);
    annotations_free(&spec->notes);
    for (size_t i = 0; i < spec->published_count; i++) {
        free(spec->published[i].name);
        annotations_free(&spec->published[i].points);
    }
    free(spec->published);
}
