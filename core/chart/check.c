#include "chart/check.h"

#include "chart/spec.h"
#include "chart/strings.h"
#include "chart/style.h"

static struct vocabulary vocabulary_of(const struct plan *plan, const struct chart_spec *spec)
{
    struct vocabulary known = vocabulary_new();
    for (size_t i = 0; i < plan->outline->experiment_count; i++)
        names_add(&known.experiments, plan->outline->experiments[i].name);
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct plugin_info *plugin = plan->experiments[i].plugin;
        if (!spec_takes_experiment(spec, plan->experiments[i].name))
            continue;
        for (size_t j = 0; j < plugin->variant_count; j++)
            add_once(&known.variants, plugin->variants[j].name);
        for (size_t j = 0; j < plugin->param_count; j++)
            add_once(&known.keys, plugin->params[j].name);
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
