/* What the names in `where` stand for. */
#include "plan/design.h"

#include "ini/core_keys.h"
#include "ini/expression.h"
#include "plan/spec_cases.h"
#include "util/memory.h"
#include "util/quantity.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_PROBED = 4096 /* configurations; a larger search is left to the tuner */
};

static bool has_numeric_choices(const struct param_info *param)
{
    double number = 0;
    for (size_t i = 0; i < param->choices.count; i++)
        if (!parse_real(param->choices.items[i], &number))
            return true;
    return false;
}

void read_where(struct planner *planner, struct design *design)
{
    static char *thread_words[] = {"all", "best"};
    const struct strings all_threads = {thread_words, COUNT_OF(thread_words)};
    const struct plugin_info *plugin = design->experiment->plugin;
    const struct entry *entry = section_find(design->section, "where");
    design->experiment->where = entry ? expression_parse(entry, planner->diagnostics) : NULL;
    if (!design->experiment->where)
        return;
    struct strings known = slot_names(plugin), variants = {0};
    struct name_type *types = allocate_zeroed(known.count + 1, sizeof *types);
    for (size_t slot = 0; slot < known.count; slot++) {
        const struct param_info *param = slot_info(plugin, slot);
        types[slot] = (struct name_type){
            .number = is_numeric(param) || has_numeric_choices(param),
            .any_text = param->type == PERFLAB_PATH,
            .choices = is_threads(param)      ? &all_threads
                       : param->choices.count ? &param->choices
                                              : NULL,
        };
    }
    if (plugin_info_param(plugin, TRANSFER_NAME) < 0)
        *strchr(known.items[transfer_slot(plugin)], '-') = '_';
    for (size_t v = 0; v < plugin->variant_count; v++)
        strings_add(&variants, plugin->variants[v].name);
    types[known.count].choices = &variants;
    strings_add(&known, "variant");
    expression_check(design->experiment->where, &known, types, planner->diagnostics);
    free(types);
    strings_free(&variants);
    strings_free(&known);
}

struct where_case {
    struct plan_case one;
    bool configured; /* the searched parameters have their values */
};

static bool look_up(const void *context, const char *name, struct operand *operand)
{
    const struct where_case *subject = context;
    const struct plan_case *one = &subject->one;
    const struct plugin_info *plugin = one->experiment->plugin;
    const long slot = slot_named(plugin, name);
    if (slot < 0) {
        *operand = (struct operand){.text = one->variant->name};
        return !is_infinity_name(name);
    }
    if (!variant_has(plugin, one->variant, (size_t)slot) ||
        (!subject->configured && is_searched_slot(one->experiment, (size_t)slot)))
        return false;
    const struct param_info *param = slot_info(plugin, (size_t)slot);
    *operand = value_operand(param, case_value(one, (size_t)slot));
    /* A file goes by its name, which stays the same when config.ini moves. */
    if (param->type == PERFLAB_PATH)
        operand->text = basename(operand->text);
    return true;
}

bool plan_allows(const struct plan_case *searched, const union value *values)
{
    struct where_case subject = {*searched, true};
    subject.one.values = values;
    const struct expression *where = searched->experiment->where;
    return (!where || expression_allows(where, look_up, &subject)) &&
           case_meets_requirement(&subject.one, true);
}

/* Sets the searched values to those of configuration `index`; false beyond the last. */
static bool configure(const struct plan_case *one, size_t index, union value *values)
{
    const struct experiment *experiment = one->experiment;
    for (size_t i = 0; i < experiment->tuning_count; i++) {
        const struct tuning_axis *axis = &experiment->tuning[i];
        if (one->variant->uses[axis->param]) {
            values[axis->param] = axis->values[index % axis->count];
            index /= axis->count;
        }
    }
    return index == 0;
}

static bool has_configuration(struct planner *planner, const struct plan_case *one)
{
    const size_t count = one->experiment->plugin->param_count;
    union value *values = allocate_zeroed(count, sizeof *values);
    memcpy(values, one->values, count * sizeof *values);
    bool found = false;
    for (size_t index = 0; !found && configure(one, index, values); index++) {
        found = index == MOST_PROBED || !planner->probe_room || plan_allows(one, values);
        planner->probe_room -= planner->probe_room > 0;
    }
    free(values);
    return found;
}

bool where_keeps(struct planner *planner, const struct plan_case *one)
{
    const struct expression *where = one->experiment->where;
    if (!where && !has_requirement(one->variant))
        return true;
    return (!where || expression_allows(where, look_up, &(struct where_case){*one, false})) &&
           case_meets_requirement(one, false) &&
           (!one->searched || has_configuration(planner, one));
}
