#include "plan/spec_cases.h"

#include "plan/values.h"
#include "spec/binding.h"
#include "util/memory.h"

#include <stdlib.h>

static bool is_files_tunable(const struct param_info *param)
{
    return starts_with(param->key, TUNABLE_KEY_PREFIX);
}

/* The scope's first values are the tables' parameters, as far as the variant sees them. `variant`
 * may be NULL, and so may `one`, which leaves them all undecided. */
static struct scope open_scope(const struct plugin_info *tables, const struct variant_info *variant,
                               const struct plan_case *one, bool is_configured,
                               struct diagnostics *diagnostics)
{
    struct scope scope = {.spec = tables->spec,
                          .variant = variant ? variant->spec : NULL,
                          .diagnostics = diagnostics,
                          .is_open = !tables->spec->is_whole || tables->spec->problem};
    for (size_t p = 0; p < tables->param_count; p++) {
        const struct param_info *param = &tables->params[p];
        const bool is_tunable = is_files_tunable(param);
        if (is_tunable && !(variant && variant->defaults[p]))
            continue;
        const bool is_decided = one && (is_configured || !is_searched_slot(one->experiment, p));
        const struct operand value =
            one ? value_operand(param, one->values[p]) : (struct operand){0};
        scope_add_value(&scope, is_tunable ? NAME_TUNABLE : NAME_PARAM,
                        is_tunable ? param->name : param->key, is_decided ? &value : NULL);
    }
    if (variant)
        scope_add_value(&scope, NAME_MACHINE, variant->gpu ? "sm_count" : "threads", NULL);
    return scope;
}

/* The workload's keys see no tunables, so they have a scope of their own. */
static void bind_both(struct scope *workload, struct scope *variant)
{
    if (workload->spec->is_whole && !workload->buffer_count)
        bind_workload(workload);
    for (size_t i = 0; i < workload->buffer_count; i++)
        *scope_add_buffer(variant, "") = *workload->buffers[i];
    bind_variant(variant);
}

static void evaluate_lets(struct scope *scope, const struct definitions *lets)
{
    struct operand unused;
    for (size_t i = 0; i < lets->count; i++)
        scope_evaluate(scope, lets->items[i].value, &unused);
}

/* A workload's let may serve its variants alone, and then use their tunables. */
static void check_workload_lets(const struct plugin_info *tables, struct diagnostics *diagnostics)
{
    struct scope scope = open_scope(tables, NULL, NULL, false, diagnostics);
    scope.is_portable = true;
    for (size_t p = 0; p < tables->param_count; p++)
        if (is_files_tunable(&tables->params[p]))
            scope_add_value(&scope, NAME_TUNABLE, tables->params[p].name, NULL);
    evaluate_lets(&scope, &tables->spec->lets);
    scope_free(&scope);
}

/* A misspelt word would quietly rule every case out. */
static void check_required_words(const struct plugin_info *tables, const struct expression *require,
                                 struct diagnostics *diagnostics)
{
    const struct strings *names = expression_names(require);
    struct name_type *types = allocate_zeroed(names->count, sizeof *types);
    for (size_t i = 0; i < names->count; i++) {
        const long p = plugin_info_param(tables, names->items[i]);
        const bool is_choice = p >= 0 && tables->params[p].type == PERFLAB_CHOICE;
        types[i] = (struct name_type){.number = true,
                                      .any_text = p < 0 || tables->params[p].type == PERFLAB_PATH,
                                      .choices = is_choice ? &tables->params[p].choices : NULL};
    }
    expression_check(require, names, types, diagnostics);
    free(types);
}

static void mark_used_params(const struct plugin_info *tables, struct variant_info *variant,
                             const struct scope *scope)
{
    for (size_t p = 0; p < tables->param_count && !is_files_tunable(&tables->params[p]); p++) {
        variant->uses[p] |= scope->values[p].is_used;
        for (size_t own = 0; own < tables->param_count; own++)
            variant->uses[p] |= text_equal(variant->defaults[own], tables->params[p].name);
    }
}

void check_spec_names(struct plugin_info *tables, struct diagnostics *diagnostics)
{
    struct scope workload = open_scope(tables, NULL, NULL, false, diagnostics);
    check_workload_lets(tables, diagnostics);
    for (size_t v = 0; v < tables->variant_count; v++) {
        struct variant_info *variant = &tables->variants[v];
        if (!variant->spec)
            continue;
        struct scope scope = open_scope(tables, variant, NULL, false, diagnostics);
        meets_requirement(&scope);
        if (variant->spec->require)
            check_required_words(tables, variant->spec->require, diagnostics);
        bind_both(&workload, &scope);
        evaluate_lets(&scope, &variant->spec->lets);
        mark_used_params(tables, variant, &scope);
        variant->names_plugins_data = scope.has_met_unknown;
        scope_free(&scope);
    }
    scope_free(&workload);
}

void check_spec_cases(const struct plan *plan, const struct experiment *experiment,
                      struct diagnostics *diagnostics)
{
    const struct plugin_info *tables = experiment->plugin;
    const size_t before = diagnostics->raised;
    struct scope workload = {0};
    for (size_t i = 0; tables->spec && i < experiment->case_count && diagnostics->raised == before;
         i++) {
        const struct plan_case *one = &plan->cases[experiment->first_case + i];
        if (i == 0 || one->problem != one[-1].problem) {
            scope_free(&workload);
            workload = open_scope(tables, NULL, one, false, diagnostics);
        }
        if (!one->variant->spec)
            continue;
        struct scope scope = open_scope(tables, one->variant, one, false, diagnostics);
        meets_requirement(&scope);
        bind_both(&workload, &scope);
        scope_free(&scope);
    }
    scope_free(&workload);
}

bool has_requirement(const struct variant_info *variant)
{
    return variant->spec && variant->spec->require;
}

bool case_meets_requirement(const struct plan_case *one, bool is_configured)
{
    if (!has_requirement(one->variant))
        return true;
    struct diagnostics reported_elsewhere = {0};
    struct scope scope =
        open_scope(one->experiment->plugin, one->variant, one, is_configured, &reported_elsewhere);
    const bool is_met = meets_requirement(&scope);
    scope_free(&scope);
    free(diagnostics_take(&reported_elsewhere));
    return is_met;
}
