/* A baseline that can match nothing would cost a whole run its speed-ups, so it is refused first.
 */
#include "plan/design.h"

#include "ini/baseline_rule.h"
#include "ini/baseline_syntax.h"
#include "plan/matching.h"
#include "util/memory.h"
#include "util/stats.h"

#include <stdlib.h>

struct check {
    struct value_reader reader; /* of the baseline's plugin */
    struct baseline baseline;
    const struct experiment *own, *target;
    const struct plan_case *cases; /* the target's */
    bool *fits;                    /* for each of those: it could be a baseline */
};

static bool any_fits(const struct check *check)
{
    return memchr(check->fits, true, check->target->case_count);
}

static void respell(char **text, char *spelling)
{
    free(*text);
    *text = spelling;
}

static bool narrow_to_variant(struct check *check)
{
    const struct variant_info *variant = NULL;
    if (check->baseline.variant) {
        const long index = read_variant(&check->reader, check->baseline.variant);
        if (index < 0)
            return false;
        variant = &check->target->plugin->variants[index];
        respell(&check->baseline.variant, copy_text(variant->name));
    }
    for (size_t i = 0; i < check->target->case_count; i++)
        check->fits[i] = baseline_takes_variant(&check->baseline, check->cases[i].variant->name);
    return any_fits(check) ||
           REFUSE(&check->reader, "[experiment %s] does not run %s; add it to the variants, or %s",
                  check->target->name, variant ? variant->name : "a CPU variant",
                  "name another baseline");
}

static bool search_includes(const struct experiment *experiment, size_t slot,
                            const struct binding *binding)
{
    for (size_t t = 0; t < experiment->tuning_count; t++) {
        const struct tuning_axis *axis = &experiment->tuning[t];
        for (size_t i = 0; axis->param == slot && i < axis->count; i++)
            if (binding_holds(binding,
                              value_operand(slot_info(experiment->plugin, slot), axis->values[i])))
                return true;
    }
    return false;
}

static bool narrow_to_binding(struct check *check, struct binding *binding)
{
    const struct value_reader *reader = &check->reader;
    const struct plugin_info *plugin = reader->plugin;
    const long found = slot_named(plugin, binding->key);
    if (found < 0) {
        struct strings known = slot_names(plugin);
        diagnose_unknown(reader->diagnostics, reader->place, reader->key, "key", binding->key,
                         &known);
        strings_free(&known);
        return false;
    }
    const size_t slot = (size_t)found;
    union value value;
    if (!read_value(reader, slot_info(plugin, slot), binding->text, &value))
        return false;
    respell(&binding->text, value_text(slot_info(plugin, slot), value));
    const bool searched = is_searched_slot(check->target, slot);
    const bool tried = searched && search_includes(check->target, slot, binding);
    for (size_t i = 0; i < check->target->case_count; i++) {
        const struct plan_case *one = &check->cases[i];
        check->fits[i] &= variant_has(plugin, one->variant, slot) &&
                          (searched ? tried
                                    : binding_holds(binding, value_operand(slot_info(plugin, slot),
                                                                           case_value(one, slot))));
    }
    return any_fits(check) ||
           REFUSE(reader, "matches nothing: [experiment %s] does not run %s with %s=%s",
                  check->target->name,
                  check->baseline.variant ? check->baseline.variant : "a CPU variant", binding->key,
                  binding->text);
}

static bool is_set_in(const struct experiment *experiment, const char *key)
{
    return experiment->is_set[slot_named(experiment->plugin, key)];
}

/* Of the keys that every case on both sides has, those on which partners agree. */
static struct strings remaining_keys(const struct check *check)
{
    struct strings theirs = common_keys(check->reader.plan, check->target);
    struct strings shared = common_keys(check->reader.plan, check->own);
    keep_shared_keys(&shared, &theirs);
    strings_add(&shared, "cache");
    drop_bound_keys(&shared, &check->baseline, check->target->plugin);
    struct strings keys = {0};
    for (size_t i = 0; i < shared.count; i++) {
        const struct shared_key key = {
            shared.items[i], true, check->own->plugin == check->target->plugin,
            is_set_in(check->own, shared.items[i]), is_set_in(check->target, shared.items[i])};
        if (baseline_pairs_on(&check->baseline, key))
            strings_add(&keys, key.name);
    }
    strings_free(&shared);
    strings_free(&theirs);
    return keys;
}

static int compare_signatures(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return ORDER(a, b);
}

/* A key that the other plugin sweeps and this one lacks would leave a case several partners. */
static bool check_single_partner(const struct check *check, const uint64_t *signatures,
                                 size_t partner)
{
    const struct plugin_info *plugin = check->target->plugin;
    const struct plan_case *first = &check->cases[partner];
    for (size_t slot = 0; slot < plugin->param_count; slot++) {
        const char *name = plugin->params[slot].name, *label = param_label(&plugin->params[slot]);
        if (!is_problem_slot(plugin, slot) || !check->target->is_set[slot] ||
            !first->variant->uses[slot] || plugin_info_param(check->own->plugin, name) >= 0)
            continue;
        for (size_t i = partner; i < check->target->case_count; i++)
            if (check->fits[i] && signatures[i] == signatures[partner] &&
                check->cases[i].variant == first->variant &&
                check->cases[i].values[slot].integer != first->values[slot].integer)
                return REFUSE(&check->reader,
                              "[experiment %s] sweeps %s, which %s does not have; choose one "
                              "with %s=VALUE",
                              check->target->name, label, check->own->plugin->name, label);
    }
    return true;
}

static bool check_partners(const struct check *check)
{
    const size_t own_count = check->own->case_count, their_count = check->target->case_count;
    struct strings keys = remaining_keys(check);
    uint64_t *own = signatures_of(check->reader.plan, check->own, &keys);
    uint64_t *theirs = signatures_of(check->reader.plan, check->target, &keys);
    qsort(own, own_count, sizeof *own, compare_signatures);
    size_t partner = 0;
    while (partner < their_count &&
           !(check->fits[partner] &&
             bsearch(&theirs[partner], own, own_count, sizeof *own, compare_signatures)))
        partner++;
    char *list = strings_join(&keys, ", ");
    const bool matched =
        partner < their_count
            ? check_single_partner(check, theirs, partner)
            : REFUSE(&check->reader,
                     "matches nothing: no case of [experiment %s] agrees with one here on %s; "
                     "add KEY=VALUE for a key that is meant to differ",
                     check->target->name, list);
    free(list);
    free(theirs);
    free(own);
    strings_free(&keys);
    return matched;
}

static bool can_match(struct check *check)
{
    check->reader.plugin = check->target->plugin;
    check->cases = check->reader.plan->cases + check->target->first_case;
    check->fits = allocate_zeroed(check->target->case_count, sizeof *check->fits);
    bool matches = narrow_to_variant(check);
    for (size_t i = 0; matches && i < check->baseline.binding_count; i++)
        matches = narrow_to_binding(check, &check->baseline.bindings[i]);
    matches = matches &&
              (check->target == check->own || !check->own->case_count || check_partners(check));
    free(check->fits);
    return matches;
}

static const struct experiment *find_target(const struct planner *planner, struct check *check)
{
    if (!check->baseline.experiment)
        return check->own;
    const struct document *document = planner->document;
    const struct section *section = document_experiment(document, check->baseline.experiment);
    if (!section) {
        diagnose_unknown_experiment(document, check->baseline.experiment, check->reader.place,
                                    check->reader.key, planner->diagnostics);
        return NULL;
    }
    const struct experiment *target = &planner->plan->experiments[section - document->experiments];
    respell(&check->baseline.experiment, copy_text(target->name));
    return target;
}

void check_baseline(struct planner *planner, size_t experiment)
{
    struct section *section = &planner->document->experiments[experiment];
    const struct entry *entry = section_find(section, "baseline");
    if (!entry)
        return;
    const size_t before = planner->diagnostics->raised;
    struct check check = {.reader = reader_for(planner, NULL, entry),
                          .baseline = baseline_parse(entry, planner->diagnostics),
                          .own = &planner->plan->experiments[experiment]};
    if (planner->diagnostics->raised == before)
        check.target = find_target(planner, &check);
    if (check.target && check.target->case_count && can_match(&check)) {
        char *text = baseline_text(&check.baseline);
        section_set(section, "baseline", text);
        free(text);
    } else if (check.target && !check.target->case_count && check.target->plugin &&
               check.baseline.variant) {
        check.reader.plugin = check.target->plugin; /* its own errors should not hide this one */
        read_variant(&check.reader, check.baseline.variant);
    }
    baseline_free(&check.baseline);
}
