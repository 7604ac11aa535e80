/* Plans as short text, so that a test states every case that it expects. */
#ifndef PERFLAB_TESTS_PLANNING_H
#define PERFLAB_TESTS_PLANNING_H

#include "sample_plugins.h"
#include "unit.h"

#include "plan/values.h"

#include <stdio.h>
#include <stdlib.h>

#define MM "[experiment a]\nplugin = mm\n"
#define ONE "[experiment a]\nplugin = one\n"

/* Cases as "cpu/blas 64 f32; ...", showing `keys`, which may include "variant" and "experiment". */
static inline char *list_cases(const struct plan *plan, const char *keys)
{
    struct strings shown = strings_split(keys, " "), cases = {0};
    for (size_t i = 0; i < plan->case_count; i++) {
        const struct plan_case *one = &plan->cases[i];
        const struct plugin_info *plugin = one->experiment->plugin;
        struct strings words = {0};
        for (size_t k = 0; k < shown.count; k++) {
            const long slot = slot_named(plugin, shown.items[k]);
            if (slot >= 0)
                *APPEND(words.items, words.count) =
                    value_text(slot_info(plugin, (size_t)slot), case_value(one, (size_t)slot));
            else if (text_equal(shown.items[k], "variant"))
                strings_add(&words, one->variant->name);
            else if (text_equal(shown.items[k], "experiment"))
                strings_add(&words, one->experiment->name);
        }
        *APPEND(cases.items, cases.count) = strings_join(&words, " ");
        strings_free(&words);
    }
    char *text = strings_join(&cases, "; ");
    strings_free(&cases);
    strings_free(&shown);
    return text;
}

static inline struct plan *plan_bytes(const char *bytes, size_t size, struct plan_request request)
{
    struct diagnostics diagnostics = {0};
    struct plan *plan = plan_parse(bytes, size, &request, &diagnostics);
    if (!plan) {
        fail_msg("%.2000s\nwas refused: %s", bytes, diagnostics_take(&diagnostics));
        abort();
    }
    free(diagnostics_take(&diagnostics));
    return plan;
}

/* Also checks that the plan's config text, planned from elsewhere, gives that plan again. */
static inline struct plan *plan_with(const char *text, struct plan_request request)
{
    static const char all[] =
        "experiment variant n m precision block shared alpha max_time file threads cache";
    struct plan *plan = plan_bytes(text, strlen(text), request);
    char *config = plan_config_text(plan);
    struct plan_request plain = sample_request();
    plain.path = "/config.ini";
    struct plan *again = plan_bytes(config, strlen(config), plain);
    char *texts[] = {plan_config_text(again), list_cases(plan, all), list_cases(again, all)};
    assert_string_equal(texts[0], config);
    assert_string_equal(texts[1], texts[2]);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    plan_free(again);
    free(config);
    return plan;
}

static inline struct plan *plan_of(const char *text)
{
    return plan_with(text, sample_request());
}

/* Frees the plan. */
static inline void assert_plan(struct plan *plan, const char *keys, const char *expected)
{
    char *cases = list_cases(plan, keys);
    assert_string_equal(cases, expected);
    free(cases);
    plan_free(plan);
}

static inline void assert_cases(const char *text, const char *keys, const char *expected)
{
    assert_plan(plan_of(text), keys, expected);
}

static inline void assert_bytes_refused(const char *bytes, size_t size, struct plan_request request,
                                        const char *cause)
{
    struct diagnostics diagnostics = {0};
    const struct plan *plan = plan_parse(bytes, size, &request, &diagnostics);
    char *errors = diagnostics_take(&diagnostics);
    if (plan || !strstr(errors, cause))
        fail_msg("%.2000s\ngave \"%s\", not \"%s\"", bytes, errors, cause);
    free(errors);
}

static inline void assert_refused_with(const char *text, struct plan_request request,
                                       const char *cause)
{
    assert_bytes_refused(text, strlen(text), request, cause);
}

static inline void assert_refused(const char *text, const char *cause)
{
    assert_refused_with(text, sample_request(), cause);
}

#endif
