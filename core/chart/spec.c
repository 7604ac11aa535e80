#include "chart/spec.h"

#include "chart/kinds/kinds.h"
#include "ini/baseline_syntax.h"
#include "query/section.h"
#include "util/memory.h"
#include "util/scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct chart_kind figure_section = {
    .name = "figure",
    .keys = "panels columns share title caption size style",
    .traits = CHART_IS_NO_PLOT};
static const struct chart_kind table_section = {
    .name = "table",
    .keys = "experiments variants where rows columns value transfers baseline label. intervals "
            "bold summary title caption",
    .traits = CHART_IS_NO_PLOT};

#define FIELD(member) offsetof(struct chart_spec, member)

static const struct plot_key {
    const char *name; /* one that ends in a dot is followed by a name */
    spec_value_reader *read;
    size_t offset;
    enum {
        EVERY_KIND, /* of plot */
        SOME_KINDS, /* those that list it */
        NO_PLOT
    } taken_by;
} KEYS[] = {
    {"kind", read_spec_kind, FIELD(kind), EVERY_KIND},
    {"title", read_spec_text, FIELD(title), EVERY_KIND},
    {"caption", read_spec_text, FIELD(caption), EVERY_KIND},
    {"experiments", read_spec_list, FIELD(experiments), EVERY_KIND},
    {"variants", read_spec_list, FIELD(variants), EVERY_KIND},
    {"where", read_spec_where, FIELD(where), EVERY_KIND},
    {"x", read_spec_x, 0, EVERY_KIND},
    {"y", read_spec_measure, FIELD(y), SOME_KINDS},
    {"series", read_spec_words, FIELD(series), SOME_KINDS},
    {"split", read_spec_words, FIELD(split), EVERY_KIND},
    {"transfers", read_spec_answer, FIELD(transfers), SOME_KINDS},
    {"counted", read_spec_answer, FIELD(counted), SOME_KINDS},
    {"roofs", read_spec_list, FIELD(roofs), SOME_KINDS},
    {"x-label", read_spec_text, FIELD(x_axis.label), EVERY_KIND},
    {"y-label", read_spec_text, FIELD(y_axis.label), EVERY_KIND},
    {"x-range", read_spec_axis_range, FIELD(x_axis), EVERY_KIND},
    {"y-range", read_spec_axis_range, FIELD(y_axis), EVERY_KIND},
    {"x-scale", read_spec_scale, FIELD(x_axis.scale), SOME_KINDS},
    {"y-scale", read_spec_scale, FIELD(y_axis.scale), SOME_KINDS},
    {"size", read_spec_size, 0, EVERY_KIND},
    {"style", read_spec_styles, FIELD(styles), EVERY_KIND},
    {"label.", read_spec_label, 0, SOME_KINDS},
    {"full-labels", read_spec_answer, FIELD(full_labels), SOME_KINDS},
    {"names", read_spec_answer, FIELD(names_points), SOME_KINDS},
    {"baseline", read_spec_baseline, 0, SOME_KINDS},
    {"x-line", read_spec_lines, FIELD(x_lines), SOME_KINDS},
    {"y-line", read_spec_lines, FIELD(y_lines), SOME_KINDS},
    {"note", read_spec_notes, FIELD(notes), SOME_KINDS},
    {"data.", read_spec_published, 0, SOME_KINDS},
    {"bars", read_spec_bars, FIELD(bars), SOME_KINDS},
    {"sort", read_spec_sort, FIELD(sort), SOME_KINDS},
    {"summary", read_spec_summary, FIELD(summary), SOME_KINDS},
    {"panels", read_spec_list, FIELD(panels), NO_PLOT},
    {"share", read_spec_shared_axes, FIELD(shared_axes), NO_PLOT},
    {"rows", read_spec_words, FIELD(rows), NO_PLOT},
    {"columns", read_spec_columns, 0, NO_PLOT},
    {"value", read_spec_table_value, FIELD(y), NO_PLOT},
    {"intervals", read_spec_answer, FIELD(intervals), NO_PLOT},
    {"bold", read_spec_answer, FIELD(bold), NO_PLOT},
};

static bool takes_name(const char *key)
{
    return key[strlen(key) - 1] == '.';
}

static bool spells(const char *typed, const char *key)
{
    return takes_name(key) ? starts_with(typed, key) : same_word(typed, key);
}

static const struct entry *find_entry(const struct section *section, const char *key)
{
    for (size_t i = 0; i < section->entry_count; i++)
        if (spells(section->entries[i].key, key))
            return &section->entries[i];
    return NULL;
}

static bool section_has(const struct chart_spec *spec, const struct plot_key *key)
{
    return has_trait(spec, CHART_IS_NO_PLOT) ? kind_takes(spec->kind, key->name)
                                             : key->taken_by != NO_PLOT;
}

static void read_entry(const struct reading *reading)
{
    const struct entry *entry = reading->entry;
    const struct plot_key *key = KEYS;
    while (key < KEYS + COUNT_OF(KEYS) &&
           !(spells(entry->key, key->name) && section_has(reading->spec, key)))
        key++;
    if (key == KEYS + COUNT_OF(KEYS)) {
        struct names known = {0};
        for (size_t i = 0; i < COUNT_OF(KEYS); i++)
            if (section_has(reading->spec, &KEYS[i]))
                *APPEND(known.items, known.count) =
                    format_text("%s%s", KEYS[i].name, takes_name(KEYS[i].name) ? "NAME" : "");
        reject_unknown(reading, "key", entry->key, &known);
        names_free(&known);
    } else if (!takes_name(key->name) && find_entry(reading->spec->section, key->name) != entry) {
        REJECT(reading, "%s is given twice", key->name);
    } else {
        key->read(reading, (char *)reading->spec + key->offset);
    }
}

static void check_log_range(const struct chart_spec *spec, const struct axis_request *axis,
                            const char *key, struct diagnostics *diagnostics)
{
    const bool log = axis->scale == SCALE_LOG || has_trait(spec, CHART_LOG_AXES);
    if (log && (axis->min <= 0 || axis->max <= 0))
        diagnose(diagnostics, find_entry(spec->section, key)->place, key,
                 "a log axis has no place for zero or less");
}

/* What is wrong only in the light of other keys. */
static void check_together(const struct chart_spec *spec, struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const struct entry *entry = find_entry(spec->section, KEYS[i].name);
        const bool says_log =
            entry && KEYS[i].read == read_spec_scale && same_word(entry->value, "log");
        if (entry && !says_log && KEYS[i].taken_by == SOME_KINDS &&
            !kind_takes(spec->kind, KEYS[i].name))
            diagnose(diagnostics, entry->place, entry->key, "a %s chart has no such choice",
                     spec->kind->name);
    }
    const bool has_rows = has_trait(spec, CHART_HAS_BARS);
    const char *misplaced = spec->y_axis.scale == SCALE_CATEGORIES                ? "y-scale"
                            : spec->x_axis.scale == SCALE_CATEGORIES && !has_rows ? "x-scale"
                                                                                  : NULL;
    if (misplaced) {
        char *kinds = kinds_text(CHART_HAS_BARS);
        diagnose(diagnostics, find_entry(spec->section, misplaced)->place, misplaced,
                 "categories are for the x of a %s chart", kinds);
        free(kinds);
    }
    check_log_range(spec, &spec->x_axis, "x-range", diagnostics);
    check_log_range(spec, &spec->y_axis, "y-range", diagnostics);
}

struct chart_spec spec_default(const struct chart_kind *kind)
{
    const struct axis_request fitted = {.min = NAN, .max = NAN};
    return (struct chart_spec){.kind = kind, .x_axis = fitted, .y_axis = fitted};
}

static struct chart_spec read_section(const struct section *section, const struct chart_kind *kind,
                                      const struct names *metrics, struct diagnostics *diagnostics)
{
    struct chart_spec spec = spec_default(kind);
    spec.section = section;
    spec.name = section->name;
    for (size_t i = 0; i < section->entry_count; i++)
        read_entry(&(struct reading){&spec, &section->entries[i], metrics, diagnostics});
    return spec;
}

struct chart_spec figure_spec_read(const struct section *section, const struct outline *file,
                                   struct diagnostics *diagnostics)
{
    struct chart_spec spec =
        read_section(section, &figure_section, &(struct names){0}, diagnostics);
    if (!find_entry(section, "panels"))
        diagnose(diagnostics, section->place, "panels",
                 "[figure %s] needs them: names of [plot] sections", section->name);
    struct names plots = {0};
    for (size_t i = 0; i < file->plot_count; i++)
        *APPEND(plots.items, plots.count) = file->plots[i].name;
    for (size_t i = 0; i < spec.panels.count; i++)
        if (!has_any_case(&plots, spec.panels.items[i]))
            diagnose_unknown(diagnostics, spec_place(&spec, "panels"), "panels", "plot",
                             spec.panels.items[i], &plots);
    free(plots.items);
    return spec;
}

struct chart_spec table_spec_read(const struct section *section, const struct names *metrics,
                                  struct diagnostics *diagnostics)
{
    struct chart_spec spec = read_section(section, &table_section, metrics, diagnostics);
    for (size_t i = 0; i < spec.columns.count; i++)
        if (names_find(&spec.rows, spec.columns.items[i]) >= 0)
            diagnose(diagnostics, spec_place(&spec, "columns"), "columns",
                     "%s is among the rows too", spec.columns.items[i]);
    return spec;
}

struct chart_spec spec_read(const struct section *section, const struct names *metrics,
                            struct diagnostics *diagnostics)
{
    const size_t mistakes = diagnostics->count;
    struct chart_spec spec = read_section(section, chart_kinds, metrics, diagnostics);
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
    free(spec->x);
    free(spec->sort);
    struct names *lists[] = {&spec->experiments, &spec->variants, &spec->series,
                             &spec->split,       &spec->roofs,    &spec->styles,
                             &spec->labelled,    &spec->labels,   &spec->panels,
                             &spec->shared_axes, &spec->rows,     &spec->columns};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        names_free(lists[i]);
    baseline_free(&spec->baseline);
    annotations_free(&spec->x_lines);
    annotations_free(&spec->y_lines);
    annotations_free(&spec->notes);
    for (size_t i = 0; i < spec->published_count; i++) {
        free(spec->published[i].name);
        annotations_free(&spec->published[i].points);
    }
    free(spec->published);
    if (spec->where)
        expression_free(spec->where);
}

const char *spec_label(const struct chart_spec *spec, const char *variant)
{
    const long found = names_find_any_case(&spec->labelled, variant);
    return found < 0 ? NULL : spec->labels.items[found];
}

bool spec_wants_bars(const struct chart_spec *spec)
{
    return spec->x_axis.scale == SCALE_CATEGORIES || spec->bars || spec->sort || spec->summary;
}

bool spec_takes_experiment(const struct chart_spec *spec, const char *name)
{
    return spec->experiments.count == 0 || has_any_case(&spec->experiments, name);
}

struct place spec_place(const struct chart_spec *spec, const char *key)
{
    return find_entry(spec->section, key)->place;
}
