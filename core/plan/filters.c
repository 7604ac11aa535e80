#include "plan/filters.h"

#include "ini/baseline_syntax.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>

/* Errors are left to the planning of the experiments that stay. */
static struct baseline baseline_of(const struct document *document, size_t experiment)
{
    struct diagnostics ignored = {0};
    const struct baseline baseline = baseline_parse(
        effective_entry(document, &document->experiments[experiment], "baseline"), &ignored);
    free(diagnostics_take(&ignored));
    return baseline;
}

static long position_of(const struct document *document, const char *name)
{
    const struct section *section = name ? document_experiment(document, name) : NULL;
    return section ? section - document->experiments : -1;
}

/* Takes those that go out of a list. False if it named no others. */
static bool prune_list(struct section *section, const char *key, const struct strings *going)
{
    const struct entry *entry = section_find(section, key);
    struct strings named = split_list(entry ? entry->value : "", false), left = {0};
    for (size_t i = 0; i < named.count; i++) {
        char *name = unquoted_copy(named.items[i]);
        if (!has_any_case(going, name))
            strings_add(&left, named.items[i]);
        free(name);
    }
    const bool stays = left.count || !named.count;
    if (left.count < named.count) {
        char *list = strings_join(&left, ", ");
        section_set(section, key, list);
        free(list);
    }
    strings_free(&left);
    strings_free(&named);
    return stays;
}

/* Gives the names of those that go in turn. */
static struct strings prune_sections(struct section *sections, size_t *count, const char *key,
                                     const struct strings *going)
{
    struct strings gone = {0};
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (prune_list(&sections[i], key, going)) {
            sections[kept++] = sections[i];
        } else {
            strings_add(&gone, sections[i].name);
            section_free(&sections[i]);
        }
    }
    *count = kept;
    return gone;
}

static void keep_only(struct document *document, const bool *kept)
{
    struct strings experiments = {0};
    for (size_t i = 0; i < document->experiment_count; i++)
        if (!kept[i])
            strings_add(&experiments, document->experiments[i].name);
    struct strings plots =
        prune_sections(document->plots, &document->plot_count, "experiments", &experiments);
    struct strings tables =
        prune_sections(document->tables, &document->table_count, "experiments", &experiments);
    struct strings figures =
        prune_sections(document->figures, &document->figure_count, "panels", &plots);
    strings_free(&figures);
    strings_free(&tables);
    strings_free(&plots);
    strings_free(&experiments);
    size_t count = 0;
    for (size_t i = 0; i < document->experiment_count; i++) {
        if (kept[i])
            document->experiments[count++] = document->experiments[i];
        else
            section_free(&document->experiments[i]);
    }
    document->experiment_count = count;
}

void select_experiments(struct document *document, const struct strings *only,
                        struct diagnostics *diagnostics)
{
    bool *kept = allocate_zeroed(document->experiment_count, sizeof *kept);
    for (size_t i = 0; i < only->count; i++) {
        long next = position_of(document, only->items[i]);
        if (next < 0)
            diagnose_unknown_experiment(document, only->items[i], (struct place){"--only", 0}, NULL,
                                        diagnostics);
        while (next >= 0 && !kept[next]) {
            kept[next] = true;
            struct baseline baseline = baseline_of(document, (size_t)next);
            next = position_of(document, baseline.experiment);
            baseline_free(&baseline);
        }
    }
    keep_only(document, kept);
    free(kept);
}

/* As the section lists them, or else as the plugin does. False if none has a case. */
static bool keep_variants(struct section *section, const struct plan *plan,
                          const struct experiment *experiment, bool gpu)
{
    const struct plugin_info *plugin = experiment->plugin;
    struct strings kept = {0};
    bool any = false;
    for (size_t i = 0; i < experiment->case_count; i++)
        any |= plan->cases[experiment->first_case + i].variant->gpu == gpu;
    for (size_t i = 0; i < experiment->variant_count; i++)
        if (plugin->variants[experiment->variants[i]].gpu == gpu)
            strings_add(&kept, plugin->variants[experiment->variants[i]].name);
    char *list = strings_join(&kept, ", ");
    if (kept.count < experiment->variant_count)
        section_set(section, "variants", list);
    free(list);
    strings_free(&kept);
    return any;
}

void select_device(struct document *document, const struct plan *plan, bool gpu)
{
    bool *kept = allocate_zeroed(document->experiment_count, sizeof *kept);
    for (size_t i = 0; i < document->experiment_count; i++) {
        struct section *section = &document->experiments[i];
        kept[i] = keep_variants(section, plan, &plan->experiments[i], gpu);
        struct baseline baseline = baseline_of(document, i);
        if ((baseline.variant && starts_with(baseline.variant, "gpu/")) != gpu)
            section_remove(section, "baseline");
        baseline_free(&baseline);
    }
    keep_only(document, kept);
    free(kept);
}
