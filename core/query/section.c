#include "query/section.h"

#include "chart/kinds/kinds.h"
#include "chart/layout/style.h"
#include "ini/baseline_syntax.h"
#include "protocol/metrics.h"
#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const SCALES[] = {"auto", "linear", "log", "categories", NULL};
static const char *const ANSWERS[] = {"auto", "yes", "no", NULL};

bool same_word(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "-_");
        b += strspn(b, "-_");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return *a == *b;
    }
}

void reject_unknown(const struct reading *reading, const char *what, const char *typed,
                    const struct names *known)
{
    diagnose_unknown(reading->diagnostics, reading->entry->place, reading->entry->key, what, typed,
                     known);
}

static int read_choice(const struct reading *reading, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (same_word(choices[i], reading->entry->value))
            return i;
    struct names known = {0};
    for (int i = 0; choices[i]; i++)
        names_add(&known, choices[i]);
    reject_unknown(reading, "value", reading->entry->value, &known);
    names_free(&known);
    return 0;
}

void read_spec_list(const struct reading *reading, void *field)
{
    struct names *list = field;
    struct names parts = split_list(reading->entry->value, false);
    for (size_t i = 0; i < parts.count; i++)
        *APPEND(list->items, list->count) = unquoted_copy(parts.items[i]);
    names_free(&parts);
    if (list->count == 0)
        REJECT(reading, "the list is empty");
}

/* Keys and styles are spelt in lower case, however they are typed. */
void read_spec_words(const struct reading *reading, void *field)
{
    const struct names *list = field;
    read_spec_list(reading, field);
    for (size_t i = 0; i < list->count; i++)
        make_lower_case(list->items[i]);
}

void read_spec_text(const struct reading *reading, void *field)
{
    const char *value = reading->entry->value;
    *(const char **)field = strcasecmp(value, "none") == 0 ? "" : value;
}

void read_spec_x(const struct reading *reading, void *field)
{
    struct chart_spec *spec = field;
    spec->x_is_derived = starts_with(reading->entry->value, DERIVED_PREFIX);
    spec->x = copy_text(reading->entry->value + (spec->x_is_derived ? strlen(DERIVED_PREFIX) : 0));
    if (!spec->x_is_derived)
        make_lower_case(spec->x);
}

void read_spec_kind(const struct reading *reading, void *field)
{
    struct names known = {0};
    const struct chart_kind *kind = chart_kinds;
    for (; kind->name && !same_word(kind->name, reading->entry->value); kind++)
        names_add(&known, kind->name);
    if (kind->name)
        *(const struct chart_kind **)field = kind;
    else
        reject_unknown(reading, "value", reading->entry->value, &known);
    names_free(&known);
}

void read_spec_measure(const struct reading *reading, void *field)
{
    static const char *const words[] = {
        [MEASURE_AUTO] = "auto",   [MEASURE_FLOPS] = "flops", [MEASURE_BYTES] = "bytes",
        [MEASURE_ITEMS] = "items", [MEASURE_ROOF] = "roof",   [MEASURE_ENERGY] = "energy",
        [MEASURE_TIME] = "time"};
    struct measure *measure = field;
    const char *value = reading->entry->value;
    struct names known = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        names_add(&known, words[i]);
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        names_add(&known, metric->name);
    for (size_t i = 0; i < reading->metrics->count; i++)
        add_once(&known, reading->metrics->items[i]);

    size_t word = 0;
    while (word < COUNT_OF(words) && !same_word(words[word], value))
        word++;
    if (word < COUNT_OF(words))
        measure->kind = (enum measure_kind)word;
    else if (starts_with(value, METRICS_PREFIX) && value[strlen(METRICS_PREFIX)])
        *measure = (struct measure){MEASURE_METRIC, .metric = value + strlen(METRICS_PREFIX)};
    else if (names_find(&known, value) >= 0)
        *measure = (struct measure){MEASURE_METRIC, .metric = value};
    else
        reject_unknown(reading, "value", value, &known);
    names_free(&known);
}

void read_spec_scale(const struct reading *reading, void *field)
{
    *(enum scale *)field = read_choice(reading, SCALES);
}

void read_spec_answer(const struct reading *reading, void *field)
{
    *(enum answer *)field = read_choice(reading, ANSWERS);
}

void read_spec_where(const struct reading *reading, void *field)
{
    *(struct expression **)field = expression_parse(reading->entry, reading->diagnostics);
}

static bool read_bound(char *text, double *bound)
{
    text = trim(text, " \t");
    return !*text || text_equal(text, "*") || read_coordinate(text, bound);
}

void read_spec_axis_range(const struct reading *reading, void *field)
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

void read_spec_size(const struct reading *reading, void *field)
{
    struct chart_spec *spec = field;
    struct names sides = names_split(reading->entry->value, "xX,");
    if (sides.count == 2) {
        spec->width = read_length(sides.items[0]);
        spec->height = read_length(sides.items[1]);
    }
    if (sides.count != 2 || isnan(spec->width + spec->height))
        REJECT(reading, "'%s' is not a size such as 3.3in x 2.4in (in, cm, mm or pt)",
               reading->entry->value);
    else if (!style_allows_side(spec->width) || !style_allows_side(spec->height))
        REJECT(reading, "each side must be from %gin to %gin", SHORTEST_SIDE, LONGEST_SIDE);
    names_free(&sides);
}

/* A style is gnuplot code, and an experiment file may be a stranger's. */
void read_spec_styles(const struct reading *reading, void *field)
{
    read_spec_words(reading, field);
    const struct names *styles = field;
    struct names shipped = shipped_styles();
    char *list = names_join(&shipped, ", ");
    for (size_t i = 0; i < styles->count; i++) {
        if (names_find(&shipped, styles->items[i]) < 0)
            REJECT(reading, "'%s' is none of %s; give a style file by --style or PERFLAB_STYLE",
                   styles->items[i], list);
    }
    free(list);
    names_free(&shipped);
}

void read_spec_table_value(const struct reading *reading, void *field)
{
    if (same_word(reading->entry->value, "speedup"))
        ((struct measure *)field)->kind = MEASURE_SPEEDUP;
    else
        read_spec_measure(reading, field);
}

void read_spec_bars(const struct reading *reading, void *field)
{
    *(enum bar_direction *)field =
        read_choice(reading, (const char *const[]){"auto", "horizontal", "vertical", NULL});
}

void read_spec_summary(const struct reading *reading, void *field)
{
    *(enum summary *)field = read_choice(reading, (const char *const[]){"none", "geomean", NULL});
}

void read_spec_sort(const struct reading *reading, void *field)
{
    char *sort = *(char **)field = copy_text(reading->entry->value);
    if (!starts_with(sort, DERIVED_PREFIX))
        make_lower_case(sort);
}

void read_spec_shared_axes(const struct reading *reading, void *field)
{
    const struct names *axes = field;
    read_spec_words(reading, field);
    for (size_t i = 0; i < axes->count; i++)
        if (!text_equal(axes->items[i], "x") && !text_equal(axes->items[i], "y") &&
            !text_equal(axes->items[i], "none"))
            REJECT(reading, "'%.80s' is none of x, y and none", axes->items[i]);
}

/* A table's are keys, and a figure's a count. */
void read_spec_columns(const struct reading *reading, void *field)
{
    struct chart_spec *spec = field;
    int64_t count = 0;
    if (!kind_takes(spec->kind, "panels"))
        read_spec_words(reading, &spec->columns);
    else if (parse_integer(reading->entry->value, &count) || count < 1 || count > MOST_PANELS)
        REJECT(reading, "must be from 1 to %d", MOST_PANELS);
    spec->panels_across = (size_t)count;
}

/* What has no slash may be a folder's label, whatever it looks like. */
void read_spec_baseline(const struct reading *reading, void *field)
{
    struct chart_spec *spec = field;
    spec->baseline_text = reading->entry->value;
    if (!*spec->baseline_text)
        REJECT(reading, "name a variant, or the label of an overlaid folder");
    else if (strchr(spec->baseline_text, '/'))
        spec->baseline = baseline_parse(reading->entry, reading->diagnostics);
}

static char *name_in_key(const struct reading *reading)
{
    char *name = unquoted_copy(skip_blanks(strchr(reading->entry->key, '.') + 1));
    if (!*name)
        REJECT(reading, "a name must follow the dot");
    return name;
}

void read_spec_label(const struct reading *reading, void *field)
{
    struct chart_spec *spec = field;
    *APPEND(spec->labelled.items, spec->labelled.count) = name_in_key(reading);
    names_add(&spec->labels, reading->entry->value);
    if (!*reading->entry->value)
        REJECT(reading, "the label is empty");
}

void read_spec_published(const struct reading *reading, void *field)
{
    struct chart_spec *spec = field;
    struct published *published = APPEND(spec->published, spec->published_count);
    published->name = name_in_key(reading);
    annotations_read(&published->points, reading->entry, FORM_POINT, reading->diagnostics);
}

void read_spec_lines(const struct reading *reading, void *field)
{
    annotations_read(field, reading->entry, FORM_LINE, reading->diagnostics);
}

void read_spec_notes(const struct reading *reading, void *field)
{
    annotations_read(field, reading->entry, FORM_NOTE, reading->diagnostics);
}
