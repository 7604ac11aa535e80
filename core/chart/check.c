#include "chart/check.h"

#include "chart/spec.h"
#include "chart/style.h"
#include "util/memory.h"
#include "util/number_text.h"

static void add_experiments(struct vocabulary *known, const struct outline *outline)
{
    for (size_t i = 0; i < outline->experiment_count; i++)
        add_once(&known->experiments, outline->experiments[i].name);
}

static struct vocabulary vocabulary_of(const struct plan *plan, const struct chart_spec *spec)
{
    struct vocabulary known = {0};
    add_experiments(&known, plan->outline);
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct plugin_info *plugin = plan->experiments[i].plugin;
        if (!spec_takes_experiment(spec, plan->experiments[i].name))
            continue;
        for (size_t j = 0; j < plugin->variant_count; j++)
            add_once(&known.variants, plugin->variants[j].name);
        for (size_t j = 0; j < plugin->param_count; j++)
            add_once(&known.keys, plugin->params[j].name);
        vocabulary_add_core_keys(&known);
    }
    return known;
}

static void check_chosen_styles(struct diagnostics *diagnostics)
{
    struct names layers = chosen_styles(NULL);
    struct style style = {0};
    if (layers.count && !style_load(&style, &layers))
        diagnose(diagnostics, (struct place){"PERFLAB_STYLE", 0}, NULL, "no chart could be drawn");
    style_free(&style);
    names_free(&layers);
}

void chart_check_plan(const struct plan *plan, struct diagnostics *diagnostics)
{
    check_chosen_styles(diagnostics);
    for (size_t i = 0; i < plan->outline->plot_count; i++) {
        struct chart_spec spec = spec_read(&plan->outline->plots[i], diagnostics);
        struct vocabulary known = vocabulary_of(plan, &spec);
        spec_check_names(&spec, &known, diagnostics);
        vocabulary_free(&known);
        spec_free(&spec);
    }
}

static void add_keys(struct vocabulary *known, const struct study_part *part)
{
    for (size_t i = 0; i < part->outcome_count; i++) {
        const struct record *record = part->outcomes[i].record;
        const struct fields *lists[] = {&record->params, &record->tuning, &record->derived};
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            for (size_t j = 0; j < lists[list]->count; j++)
                add_once(&known->keys, lists[list]->items[j].name);
    }
    vocabulary_add_core_keys(known);
}

void check_against_results(const struct chart_spec *spec, const struct sources *sources,
                           const struct outline *file, struct diagnostics *diagnostics)
{
    struct vocabulary known = {0};
    add_experiments(&known, file);
    for (size_t i = 0; i < sources->count; i++) {
        const struct study *study = sources->studies[i];
        add_experiments(&known, study->results->outline);
        for (size_t j = 0; j < study->part_count; j++) {
            add_once(&known.experiments, study->parts[j].experiment->name);
            if (spec_takes_experiment(spec, study->parts[j].experiment->name))
                add_keys(&known, &study->parts[j]);
        }
    }
    spec_check_names(spec, &known, diagnostics);
    vocabulary_free(&known);
}
