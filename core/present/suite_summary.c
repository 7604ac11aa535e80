/* A study's suites in sentences, and as JSON. */
#include "present/suite.h"
#include "present/wording.h"
#include "query/captions.h"
#include "util/json.h"

enum {
    MOST_NAMED = 6
};

static const struct {
    const char *verb, *field;
} GAPS[GAP_COUNT] = {[GAP_FAILED] = {"failed", "failed"},
                     [GAP_SUSPECT] = {"is suspect", "suspect"},
                     [GAP_SKIPPED] = {"was skipped", "skipped"},
                     [GAP_NOT_RUN] = {"was not run", "not_run"}};

/* Whether every variant has this gap on the same workloads, as when their source does not compile.
 */
static bool is_common(const struct suite *suite, size_t gap)
{
    const struct strings *first = &suite->variants->gaps[gap];
    bool is_same = true;
    for (size_t i = 1; i < suite->variant_count; i++) {
        const struct strings *own = &suite->variants[i].gaps[gap];
        is_same &= own->count == first->count;
        for (size_t k = 0; is_same && k < own->count; k++)
            is_same = strings_find(first, own->items[k]) >= 0;
    }
    return is_same;
}

/* Adds "failed on lu, and is suspect on adi", after `subject`; or nothing. With no variant, it
 * gives the gaps that all have. */
static void add_gaps(struct strbuf *text, const char *subject, const struct suite *suite,
                     const struct suite_variant *variant, struct arena *arena)
{
    bool any = false;
    for (size_t gap = 0; gap < GAP_COUNT; gap++) {
        const struct strings *names = &(variant ? variant : suite->variants)->gaps[gap];
        if (!names->count || is_common(suite, gap) != !variant)
            continue;
        strbuf_format(text, "%s %s on %s", any ? ", and" : subject, GAPS[gap].verb,
                      names->count == suite->workloads.count
                          ? "every workload"
                          : prose_list(arena, names, MOST_NAMED));
        any = true;
    }
    strbuf_add(text, any ? "." : "");
}

static double figure_of(const struct suite_variant *variant, size_t workload)
{
    const struct suite_term *term = &variant->terms[workload];
    return variant->has_weak_baseline ? term->roof_share.median : term->speedup.median;
}

static void add_range(struct strbuf *text, const struct suite *suite,
                      const struct suite_variant *variant, struct short_text (*text_of)(double))
{
    size_t least = 0, most = 0;
    for (size_t i = 1; i < suite->counted.count; i++) {
        least = figure_of(variant, i) < figure_of(variant, least) ? i : least;
        most = figure_of(variant, i) > figure_of(variant, most) ? i : most;
    }
    const struct short_text low = text_of(figure_of(variant, least)),
                            high = text_of(figure_of(variant, most));
    if (!text_equal(low.text, high.text))
        strbuf_format(text, " It ranges from %s on %s to %s on %s.", low.text,
                      suite->counted.items[least], high.text, suite->counted.items[most]);
}

static void add_roof_share(struct strbuf *text, const struct suite *suite,
                           const struct suite_variant *variant)
{
    if (!(variant->mean_roof_share.median > 0)) {
        strbuf_add(text, " has no mean, because some cases have no roof.");
        return;
    }
    strbuf_format(text, " reaches %s of its roof (geometric mean).",
                  percent_text(variant->mean_roof_share.median).text);
    add_range(text, suite, variant, percent_text);
}

static void add_speedup(struct strbuf *text, const struct suite *suite,
                        const struct suite_variant *variant)
{
    const bool is_first = variant == suite->variants || variant[-1].has_weak_baseline;
    const struct interval mean = variant->mean;
    const struct outcome *one = variant->terms->largest;
    strbuf_format(text, " is %s as fast as %s%s", times_text(mean.median).text,
                  variant->has_reduced_baseline ? "the lower-precision " : "", suite->baseline);
    if (one->record->gpu || one->baseline->record->gpu)
        strbuf_add(text, " without transfers");
    if (mean.low > 0 && isfinite(mean.high))
        strbuf_format(text, " (%s%s to %s)", is_first ? "geometric mean, 95% interval " : "",
                      times_text(mean.low).text, times_text(mean.high).text);
    else if (is_first)
        strbuf_add(text, " (geometric mean, with too few samples for an interval)");
    strbuf_add(text, mean.low <= 1 && mean.high >= 1 ? ", which is no clear difference." : ".");
    add_range(text, suite, variant, times_text);
    strbuf_add(text, variant->is_unranked ? LAUNCH_CAVEAT : "");
    if (variant->mean_with_transfers.median > 0)
        strbuf_format(text, " With transfers the mean is %s.",
                      times_text(variant->mean_with_transfers.median).text);
}

const char *suite_omissions(const struct suite *suite, struct arena *arena)
{
    struct strings names = {0};
    for (size_t i = 0; i < suite->workloads.count; i++)
        if (strings_find(&suite->counted, suite->workloads.items[i]) < 0)
            strings_add(&names, suite->workloads.items[i]);
    for (size_t i = 0; i < suite->partial.count; i++)
        strings_format(&names, "some problems of %s", suite->partial.items[i]);
    const char *text = names.count ? arena_format(arena, "Every mean leaves out %s.",
                                                  prose_list(arena, &names, MOST_NAMED))
                                   : "";
    strings_free(&names);
    return text;
}

static void add_opening(struct strbuf *text, const struct suite *suite, bool names_machine)
{
    const size_t count = suite->counted.count, total = suite->workloads.count;
    if (!suite->variants->terms)
        strbuf_format(text, "There are too few results for a mean over the %zu workloads", total);
    else if (count < total)
        strbuf_format(text, "Over %zu of %zu workloads", count, total);
    else
        strbuf_format(text, "Over %zu workloads", count);
    if (names_machine)
        strbuf_format(text, " on machine %zu", suite->machine);
    strbuf_add(text, suite->variants->terms ? ", " : ".");
}

static void add_suite(struct strings *lines, const struct suite *suite, bool names_machine,
                      struct arena *arena)
{
    const bool has_mean = suite->variants->terms;
    bool has_weak_baseline = false;
    struct strbuf text = {0};
    add_opening(&text, suite, names_machine);
    if (!has_mean)
        names_take(lines, &text);
    for (const struct suite_variant *variant = suite->variants;
         variant < suite->variants + suite->variant_count; variant++) {
        if (variant->terms) {
            strbuf_format(&text, "%s%s", variant->name,
                          variant->is_reduced ? ", at lower precision," : "");
            (variant->has_weak_baseline ? add_roof_share : add_speedup)(&text, suite, variant);
        } else if (has_mean && !variant->is_baseline) {
            strbuf_format(&text, "%s has too few results for a mean.", variant->name);
        }
        has_weak_baseline |= variant->has_weak_baseline;
        add_gaps(&text, text.length ? " It" : variant->name, suite, variant, arena);
        if (text.length)
            names_take(lines, &text);
    }
    if (has_weak_baseline)
        strings_format(lines,
                       "The reference, %s, runs on one thread. For speed-ups over it, set "
                       "baseline = %s.",
                       suite->baseline, suite->baseline);
    add_gaps(&text, "Every variant", suite, NULL, arena);
    const char *omissions = has_mean ? suite_omissions(suite, arena) : "";
    if (*omissions) {
        strbuf_separate(&text, " ");
        strbuf_add(&text, omissions);
    }
    if (has_mean && suite->problem_count > suite->counted.count) {
        strbuf_separate(&text, " ");
        strbuf_add(&text, "Each workload counts once, however many problems it has.");
    }
    if (suite->has_settings) {
        strbuf_separate(&text, " ");
        strbuf_add(&text, "A variant with several settings counts with its fastest.");
    }
    if (text.length)
        names_take(lines, &text);
    strbuf_free(&text);
}

static struct strings sentences_of(struct suites *suites, const struct study *study)
{
    struct strings lines = {0};
    for (size_t i = 0; i < suites->count; i++)
        add_suite(&lines, &suites->items[i], suites->has_several_machines, &suites->arena);
    if (suites->count && suites->others.count)
        strings_format(&lines, "No mean includes %s, for lack of the same %s.",
                       prose_list(&suites->arena, &suites->others, MOST_NAMED),
                       suites->has_several_machines ? "variants, baseline and machine"
                                                    : "variants and baseline");
    if (suites->count && *study->outcomes->record->host->imported)
        strings_add(&lines, "These times are imported, and nothing was verified.");
    if (suites->count && *shortfall_text(study))
        strings_add(&lines, shortfall_text(study));
    return lines;
}

struct strings suite_sentences(const struct study *study)
{
    struct suites suites = suites_of(study);
    const struct strings lines = sentences_of(&suites, study);
    suites_free(&suites);
    return lines;
}

static json_t *variant_json(const struct suite *suite, const struct suite_variant *variant)
{
    const struct interval none = {NAN, NAN, NAN};
    const bool has_speedup = variant->terms && !variant->has_weak_baseline;
    json_t *object = json_object(), *terms = json_object();
    put_text(object, "variant", variant->name);
    put_interval(object, "speedup", "geomean", has_speedup ? variant->mean : none);
    put_interval(object, "speedup_with_transfers", "geomean",
                 has_speedup ? variant->mean_with_transfers : none);
    put_interval(object, "roof_share", "geomean", variant->terms ? variant->mean_roof_share : none);
    for (size_t i = 0; has_speedup && i < suite->counted.count; i++)
        put_number(terms, suite->counted.items[i], variant->terms[i].speedup.median);
    json_object_set_new(object, "by_workload", terms);
    for (size_t gap = 0; gap < GAP_COUNT; gap++)
        put_texts(object, GAPS[gap].field, &variant->gaps[gap]);
    return object;
}

static json_t *suite_json(const struct suite *suite)
{
    json_t *object = json_object(), *variants = json_array();
    put_text(object, "baseline", suite->baseline);
    put_integer(object, "machine", (long long)suite->machine);
    put_texts(object, "workloads", &suite->workloads);
    for (size_t i = 0; i < suite->variant_count; i++)
        json_array_append_new(variants, variant_json(suite, &suite->variants[i]));
    json_object_set_new(object, "variants", variants);
    return object;
}

json_t *suites_json(const struct study *study)
{
    struct suites suites = suites_of(study);
    json_t *summary = suites.count ? json_object() : json_null();
    if (suites.count) {
        struct strings lines = sentences_of(&suites, study);
        json_t *list = json_array();
        for (size_t i = 0; i < suites.count; i++)
            json_array_append_new(list, suite_json(&suites.items[i]));
        put_texts(summary, "verdict", &lines);
        json_object_set_new(summary, "suites", list);
        strings_free(&lines);
    }
    suites_free(&suites);
    return summary;
}
