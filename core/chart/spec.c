#include "chart/spec.h"

#include "chart/style.h"
#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const KINDS[] = {"speedup", "roofline", "throughput", "time",
                                    "tuning",  "accuracy", NULL};
static const char *const MEASURES[] = {"auto", "flops",  "bytes", "items",
                                       "roof", "energy", "time",  NULL};
static const char *const SCALES[] = {"auto", "linear", "log", "categories", NULL};
static const char *const ANSWERS[] = {"auto", "yes", "no", NULL};

struct reading {
    struct chart_spec *spec;
    const struct entry *entry;
    struct diagnostics *diagnostics;
};

#define REJECT(reading, ...)                                                                       \
    diagnose((reading)->diagnostics, (reading)->entry->place, (reading)->entry->key, __VA_ARGS__)

/* Letter case, hyphens and underscores aside, so that gnuplot's `xlabel` is `x-label`. */
static bool same_word(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "-_");
        b += strspn(b, "-_");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return *a == *b;
    }
}

static int read_choice(const struct reading *reading, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (same_word(choices[i], reading->entry->value))
            return i;
    struct names known = {0};
    for (int i = 0; choices[i]; i++)
        names_add(&known, choices[i]);
    diagnose_unknown(reading->diagnostics, reading->entry->place, reading->entry->key, "value",
                     reading->entry->value, &known);
    names_free(&known);
    return 0;
}

static void read_list(const struct reading *reading, void *field)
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
static void read_words(const struct reading *reading, void *field)
{
    const struct names *list = field;
    read_list(reading, field);
    for (size_t i = 0; i < list->count; i++)
        make_lower_case(list->items[i]);
}

static void read_text(const struct reading *reading, void *field)
{
    const char *value = reading->entry->value;
    *(const char **)field = strcasecmp(value, "none") == 0 ? "" : value;
}

static void read_x(const struct reading *reading, void *field)
{
    static const char prefix[] = "derived.";
    struct chart_spec *spec = field;
    spec->x_is_derived = starts_with(reading->entry->value, prefix);
    spec->x = copy_text(reading->entry->value + (spec->x_is_derived ? strlen(prefix) : 0));
    if (!spec->x_is_derived)
        make_lower_case(spec->x);
}

static void read_kind(const struct reading *reading, void *field)
{
    *(enum chart_kind *)field = read_choice(reading, KINDS);
}

static void read_measure(const struct reading *reading, void *field)
{
    *(enum measure *)field = read_choice(reading, MEASURES);
}

static void read_scale(const struct reading *reading, void *field)
{
    *(enum scale *)field = read_choice(reading, SCALES);
}

static void read_answer(const struct reading *reading, void *field)
{
    *(enum answer *)field = read_choice(reading, ANSWERS);
}

static void read_where(const struct reading *reading, void *field)
{
    *(struct expression **)field = expression_parse(reading->entry, reading->diagnostics);
}

static bool read_bound(char *text, double *bound)
{
    text = trim(text, " \t");
    if (!*text || text_equal(text, "*"))
        return true;
    if (parse_real(text, bound) && parse_duration(text, bound))
        return false;
    return *bound == 0 || (fabs(*bound) >= SMALLEST_DRAWN && fabs(*bound) <= LARGEST_DRAWN);
}

static void read_range(const struct reading *reading, void *field)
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

static void read_size(const struct reading *reading, void *field)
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
static void read_styles(const struct reading *reading, void *field)
{
    read_words(reading, field);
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

#define ONLY(kind) (1U << CHART_##kind)
#define SWEEPS (ONLY(SPEEDUP) | ONLY(THROUGHPUT) | ONLY(TIME))
#define ANY_KIND (~0U)
#define FIELD(member) offsetof(struct chart_spec, member)

static const struct plot_key {
    const char *name;
    void (*read)(const struct reading *reading, void *field);
    size_t offset;
    unsigned kinds;
} KEYS[] = {
    {"kind", read_kind, FIELD(kind), ANY_KIND},
    {"title", read_text, FIELD(title), ANY_KIND},
    {"caption", read_text, FIELD(caption), ANY_KIND},
    {"experiments", read_list, FIELD(experiments), ANY_KIND},
    {"variants", read_list, FIELD(variants), ANY_KIND},
    {"where", read_where, FIELD(where), ANY_KIND},
    {"x", read_x, 0, ANY_KIND},
    {"y", read_measure, FIELD(y), ONLY(THROUGHPUT) | ONLY(ACCURACY)},
    {"series", read_words, FIELD(series), ~ONLY(TUNING)},
    {"split", read_words, FIELD(split), ANY_KIND},
    {"transfers", read_answer, FIELD(transfers), SWEEPS},
    {"roofs", read_list, FIELD(roofs), ONLY(ROOFLINE)},
    {"x-label", read_text, FIELD(x_axis.label), ANY_KIND},
    {"y-label", read_text, FIELD(y_axis.label), ANY_KIND},
    {"x-range", read_range, FIELD(x_axis), ANY_KIND},
    {"y-range", read_range, FIELD(y_axis), ANY_KIND},
    {"x-scale", read_scale, FIELD(x_axis.scale), ~ONLY(ROOFLINE)},
    {"y-scale", read_scale, FIELD(y_axis.scale), ~ONLY(ROOFLINE)},
    {"size", read_size, 0, ANY_KIND},
    {"style", read_styles, FIELD(styles), ANY_KIND},
};

static const struct entry *find_entry(const struct section *section, const char *key)
{
    for (size_t i = 0; i < section->entry_count; i++)
        if (same_word(section->entries[i].key, key))
            return &section->entries[i];
    return NULL;
}

static const struct plot_key *find_key(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (same_word(KEYS[i].name, name))
            return &KEYS[i];
    return NULL;
}

static void read_entry(const struct reading *reading)
{
    const struct entry *entry = reading->entry;
    const struct plot_key *key = find_key(entry->key);
    if (!key) {
        struct names known = {0};
        for (size_t i = 0; i < COUNT_OF(KEYS); i++)
            names_add(&known, KEYS[i].name);
        diagnose_unknown(reading->diagnostics, entry->place, entry->key, "key", entry->key, &known);
        names_free(&known);
    } else if (find_entry(reading->spec->section, key->name) != entry) {
        REJECT(reading, "%s is given twice", key->name);
    } else {
        key->read(reading, (char *)reading->spec + key->offset);
    }
}

static void check_log_range(const struct chart_spec *spec, const struct axis_request *axis,
                            const char *key, struct diagnostics *diagnostics)
{
    const bool log = axis->scale == SCALE_LOG || spec->kind == CHART_ROOFLINE;
    if (log && (axis->min <= 0 || axis->max <= 0))
        diagnose(diagnostics, find_entry(spec->section, key)->place, key,
                 "a log axis has no place for zero or less");
}

/* What is wrong only in the light of other keys. */
static void check_together(const struct chart_spec *spec, struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const struct entry *entry = find_entry(spec->section, KEYS[i].name);
        const bool says_log = entry && KEYS[i].read == read_scale && same_word(entry->value, "log");
        if (entry && !says_log && !(KEYS[i].kinds & 1U << spec->kind))
            diagnose(diagnostics, entry->place, entry->key, "a %s chart has no such choice",
                     KINDS[spec->kind]);
    }
    const bool has_rows = SWEEPS & 1U << spec->kind;
    const char *misplaced = spec->y_axis.scale == SCALE_CATEGORIES                ? "y-scale"
                            : spec->x_axis.scale == SCALE_CATEGORIES && !has_rows ? "x-scale"
                                                                                  : NULL;
    if (misplaced)
        diagnose(diagnostics, find_entry(spec->section, misplaced)->place, misplaced,
                 "categories are for the x of a speedup, throughput or time chart");
    check_log_range(spec, &spec->x_axis, "x-range", diagnostics);
    check_log_range(spec, &spec->y_axis, "y-range", diagnostics);
}

struct chart_spec spec_default(enum chart_kind kind)
{
    const struct axis_request fitted = {.min = NAN, .max = NAN};
    return (struct chart_spec){.kind = kind, .x_axis = fitted, .y_axis = fitted};
}

struct chart_spec spec_read(const struct section *section, struct diagnostics *diagnostics)
{
    struct chart_spec spec = spec_default(CHART_SPEEDUP);
    spec.section = section;
    spec.name = section->name;
    const size_t mistakes = diagnostics->count;
    for (size_t i = 0; i < section->entry_count; i++)
        read_entry(&(struct reading){&spec, &section->entries[i], diagnostics});
    if (!find_entry(section, "kind"))
        diagnose(diagnostics, section->place, "kind",
                 "[plot %s] needs one: speedup, roofline, throughput, time, tuning or accuracy",
                 section->name);
    if (diagnostics->count == mistakes)
        check_together(&spec, diagnostics);
    return spec;
}

void spec_free(struct chart_spec *spec)
{
    free(spec->x);
    names_free(&spec->experiments);
    names_free(&spec->variants);
    names_free(&spec->series);
    names_free(&spec->split);
    names_free(&spec->roofs);
    names_free(&spec->styles);
    if (spec->where)
        expression_free(spec->where);
}

static void check_name(const struct chart_spec *spec, const char *key, const char *what,
                       const char *name, const struct names *known, struct diagnostics *diagnostics)
{
    if (!has_any_case(known, name))
        diagnose_unknown(diagnostics, find_entry(spec->section, key)->place, key, what, name,
                         known);
}

static void check_list(const struct chart_spec *spec, const char *key, const char *what,
                       const struct names *list, const struct names *known,
                       struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < list->count; i++)
        check_name(spec, key, what, list->items[i], known, diagnostics);
}

void spec_check_names(const struct chart_spec *spec, const struct vocabulary *known,
                      struct diagnostics *diagnostics)
{
    check_list(spec, "experiments", "experiment", &spec->experiments, &known->experiments,
               diagnostics);
    if (known->variants.count)
        check_list(spec, "variants", "variant", &spec->variants, &known->variants, diagnostics);
    if (known->keys.count == 0)
        return;
    check_list(spec, "series", "key", &spec->series, &known->keys, diagnostics);
    check_list(spec, "split", "key", &spec->split, &known->keys, diagnostics);
    if (spec->where)
        check_list(spec, "where", "key", expression_names(spec->where), &known->keys, diagnostics);
    if (spec->x && !spec->x_is_derived)
        check_name(spec, "x", "key", spec->x, &known->keys, diagnostics);
}

void vocabulary_add_experiments(struct vocabulary *known, const struct outline *outline)
{
    for (size_t i = 0; i < outline->experiment_count; i++)
        add_once(&known->experiments, outline->experiments[i].name);
}

void vocabulary_add_core_keys(struct vocabulary *vocabulary)
{
    static const char *const keys[] = {"variant", "experiment", "plugin", "threads", "cache"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_once(&vocabulary->keys, keys[i]);
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    names_free(&vocabulary->experiments);
    names_free(&vocabulary->variants);
    names_free(&vocabulary->keys);
}

bool spec_takes_experiment(const struct chart_spec *spec, const char *name)
{
    return spec->experiments.count == 0 || has_any_case(&spec->experiments, name);
}

const char *chart_kind_name(enum chart_kind kind)
{
    return KINDS[kind];
}
