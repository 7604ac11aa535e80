#include "ini/outline.h"

#include "ini/baseline_syntax.h"
#include "ini/core_keys.h"
#include "ini/document.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static char *value_or(const struct entry *entry, const char *otherwise)
{
    return copy_text(entry && *entry->value ? entry->value : otherwise);
}

static bool has_axis(const struct outline_experiment *experiment, size_t from, const char *name)
{
    for (size_t i = from; i < experiment->axis_count; i++)
        if (strings_find(&experiment->axes[i].keys, name) >= 0)
            return true;
    return false;
}

/* A results folder's config.ini spells core keys with hyphens, so max_time is a parameter. */
static void add_axes(struct outline_experiment *experiment, const struct section *section)
{
    for (size_t i = 0; i < section->entry_count; i++) {
        const char *key = section->entries[i].key;
        if (*key && !text_equal(core_key(key), key))
            *APPEND(experiment->axes, experiment->axis_count) =
                (struct outline_axis){names_in_key(key), starts_with(key, TUNE_PREFIX)};
    }
}

static void drop_replaced_axes(struct outline_experiment *experiment, size_t inherited)
{
    size_t kept = 0;
    for (size_t i = 0; i < experiment->axis_count; i++) {
        struct outline_axis *axis = &experiment->axes[i];
        if (i < inherited && has_axis(experiment, inherited, axis->keys.items[0]))
            strings_free(&axis->keys);
        else
            experiment->axes[kept++] = *axis;
    }
    experiment->axis_count = kept;
}

static void add_spellings(struct outline_experiment *experiment, const struct section *section,
                          const char *prefix)
{
    for (size_t i = 0; i < section->entry_count; i++)
        if (starts_with(section->entries[i].key, prefix))
            strings_add(&experiment->spellings, section->entries[i].key + strlen(prefix));
}

static void add_own_code(struct outline_experiment *experiment, const struct document *document)
{
    const char *workload = experiment->plugin;
    for (size_t i = 0; i < document->workload_count; i++)
        if (strcasecmp(document->workloads[i].name, workload) == 0)
            add_spellings(experiment, &document->workloads[i], "param.");
    for (size_t i = 0; i < document->variant_count; i++) {
        const char *name = document->variants[i].name, *colon = strrchr(name, ':');
        strings_add(&experiment->own_variants, skip_blanks(colon ? colon + 1 : name));
        add_spellings(experiment, &document->variants[i], "tunable.");
    }
}

static struct outline_experiment sketch(const struct document *document,
                                        const struct section *section,
                                        struct diagnostics *diagnostics)
{
    struct outline_experiment experiment = {
        .name = copy_text(section->name),
        .title = value_or(section_find(section, "title"), section->name),
        .plugin = value_or(effective_entry(document, section, "plugin"), ""),
        .baseline = baseline_parse(effective_entry(document, section, "baseline"), diagnostics),
    };
    add_axes(&experiment, &document->run);
    const size_t inherited = experiment.axis_count;
    add_axes(&experiment, section);
    drop_replaced_axes(&experiment, inherited);
    add_own_code(&experiment, document);
    return experiment;
}

struct outline *outline_of(struct document *document, struct diagnostics *diagnostics)
{
    struct outline *outline = allocate_zeroed(1, sizeof *outline);
    *outline = (struct outline){
        .title = value_or(section_find(&document->run, "title"), ""),
        .experiments = allocate_zeroed(document->experiment_count, sizeof *outline->experiments),
        .experiment_count = document->experiment_count,
        .plots = document->plots,
        .plot_count = document->plot_count,
        .figures = document->figures,
        .figure_count = document->figure_count,
        .tables = document->tables,
        .table_count = document->table_count,
        .document = document,
    };
    for (size_t i = 0; i < document->experiment_count; i++)
        outline->experiments[i] = sketch(document, &document->experiments[i], diagnostics);
    return outline;
}

struct outline *outline_read(const char *path, struct diagnostics *diagnostics)
{
    const size_t before = diagnostics->raised;
    size_t size = 0;
    char *bytes = document_load(path, &size, diagnostics);
    struct document *document = bytes ? document_parse(bytes, size, path, diagnostics) : NULL;
    free(bytes);
    struct outline *outline = document ? outline_of(document, diagnostics) : NULL;
    if (diagnostics->raised == before)
        return outline;
    outline_free(outline);
    return NULL;
}

void outline_free(struct outline *outline)
{
    if (!outline)
        return;
    for (size_t i = 0; i < outline->experiment_count; i++) {
        struct outline_experiment *experiment = &outline->experiments[i];
        for (size_t a = 0; a < experiment->axis_count; a++)
            strings_free(&experiment->axes[a].keys);
        free(experiment->axes);
        strings_free(&experiment->own_variants);
        strings_free(&experiment->spellings);
        baseline_free(&experiment->baseline);
        free(experiment->name);
        free(experiment->title);
        free(experiment->plugin);
    }
    document_free(outline->document);
    free(outline->experiments);
    free(outline->title);
    free(outline);
}

const struct outline_experiment *outline_experiment(const struct outline *outline, const char *name)
{
    for (size_t i = 0; i < outline->experiment_count; i++)
        if (strcasecmp(outline->experiments[i].name, name) == 0)
            return &outline->experiments[i];
    return NULL;
}

const char *outline_spelling(const struct outline_experiment *experiment, const char *name)
{
    const long found = strings_find_any_case(&experiment->spellings, name);
    return found < 0 ? name : experiment->spellings.items[found];
}
