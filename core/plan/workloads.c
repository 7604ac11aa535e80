#include "plan/workloads.h"

#include "ini/core_keys.h"
#include "plan/live_sections.h"
#include "plan/shared_variants.h"
#include "plan/spec_cases.h"
#include "plan/spec_files.h"
#include "plan/spec_tables.h"
#include "plan/values.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>
#include <strings.h>

struct workload_sections {
    struct section *section;          /* NULL for a plugin */
    const struct plugin_info *plugin; /* NULL for one of the file's own */
    struct section **variants;
    size_t variant_count;
    struct workload_spec *spec;
    struct plugin_info *tables;
};

struct workloads {
    struct workload_sections *items;
    size_t count;
    struct plugin_source plugins;
    struct strings names;
    struct live_copies copies;
};

const struct plugin_info *find_plugin(const struct plugin_source *source, const char *typed)
{
    char *name = single_item(typed);
    const long listed = strings_find_any_case(source->names, name);
    const struct plugin_info *plugin =
        source->find(source->context, listed < 0 ? name : source->names->items[listed]);
    free(name);
    return plugin;
}

static const char *name_of(const struct workload_sections *workload)
{
    return workload->section ? workload->section->name : workload->plugin->name;
}

static struct workload_sections *workload_named(struct workloads *workloads, const char *name,
                                                struct place place, struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < workloads->count; i++)
        if (workloads->items[i].section && strcasecmp(name_of(&workloads->items[i]), name) == 0)
            return &workloads->items[i];
    const struct plugin_info *plugin = find_plugin(&workloads->plugins, name);
    if (!plugin)
        diagnose_unknown(diagnostics, place, NULL, "workload", name, &workloads->names);
    else if (*plugin->problem)
        diagnose(diagnostics, place, NULL, "%s cannot be used: %s", plugin->path, plugin->problem);
    if (!plugin || *plugin->problem)
        return NULL;
    for (size_t i = 0; i < workloads->count; i++)
        if (workloads->items[i].plugin == plugin)
            return &workloads->items[i];
    struct workload_sections *workload = APPEND(workloads->items, workloads->count);
    workload->plugin = plugin;
    return workload;
}

/* The one [workload], or with none the one plugin that the experiments name; else NULL. */
static const char *only_workload(const struct document *document)
{
    if (document->workload_count)
        return document->workload_count == 1 ? document->workloads[0].name : NULL;
    const char *name = NULL;
    for (size_t i = 0; i < document->experiment_count; i++) {
        const struct entry *entry = effective_entry(document, &document->experiments[i], "plugin");
        if (entry && name && strcasecmp(name, entry->value) != 0)
            return NULL;
        name = entry ? entry->value : name;
    }
    return name;
}

static void add_variant(struct workloads *workloads, const struct document *document,
                        struct section *section, struct diagnostics *diagnostics)
{
    const char *colon = strchr(section->name, ':');
    char *owner = colon ? trimmed_copy(section->name, (size_t)(colon - section->name)) : NULL;
    char *name = copy_text(skip_blanks(colon ? colon + 1 : section->name));
    if (strncasecmp(name, "cpu/", 4) == 0 || strncasecmp(name, "gpu/", 4) == 0)
        memcpy(name, is_one_of(*name, "cC") ? "cpu/" : "gpu/", 4);
    struct workload_sections *workload = NULL;
    if (!is_variant_name(name))
        diagnose(diagnostics, section->place, NULL,
                 "a variant is cpu/NAME or gpu/NAME, with a name of letters, digits and _-.+; not "
                 "'%.80s'",
                 name);
    else if (!owner && !only_workload(document))
        diagnose(diagnostics, section->place, NULL,
                 "say whose variant it is, as in [variant %s:%s]",
                 document->workload_count ? document->workloads[0].name : "gemm", name);
    else
        workload = workload_named(workloads, owner ? owner : only_workload(document),
                                  section->place, diagnostics);
    if (workload) {
        free(section->name);
        section->name = format_text("%s:%s", name_of(workload), name);
        for (size_t i = 0; i < workload->variant_count; i++)
            if (strcasecmp(workload->variants[i]->name, section->name) == 0)
                diagnose(diagnostics, section->place, NULL,
                         "[variant %s] is repeated; it first appears on line %d", section->name,
                         workload->variants[i]->place.line);
        *APPEND(workload->variants, workload->variant_count) = section;
    }
    free(name);
    free(owner);
}

/* Gives the reference's section as the old build has it, with no name if there is none. */
static struct section take_live_sections(struct workload_sections *workload,
                                         const struct live_copies *copies)
{
    const struct entry *named =
        workload->section ? section_find(workload->section, "reference") : NULL;
    struct section reference = {0};
    for (size_t i = 0; i < workload->variant_count; i++) {
        struct section *variant = workload->variants[i];
        if (named && !reference.name &&
            strcasecmp(strrchr(variant->name, ':') + 1, named->value) == 0)
            reference = live_section(copies->old, workload->section, variant);
        const struct section own = live_section(copies->own, workload->section, variant);
        section_free(variant);
        *variant = own;
    }
    if (workload->section)
        remove_variant_defaults(workload->section);
    return reference;
}

static void read_spec(struct workload_sections *workload, const struct live_copies *copies,
                      struct diagnostics *diagnostics)
{
    struct section reference = {0};
    if (copies->old || copies->own)
        reference = take_live_sections(workload, copies);
    workload->spec = workload_spec_read(name_of(workload), workload->section,
                                        (const struct section *const *)workload->variants,
                                        workload->variant_count, diagnostics);
    if (reference.name)
        spec_replace_reference(workload->spec, &reference, diagnostics);
    section_free(&reference);
}

static void mark_dropped_variants(const struct workload_sections *workload,
                                  const struct live_copies *copies)
{
    for (size_t i = 0; i < workload->tables->variant_count; i++) {
        struct variant_info *variant = &workload->tables->variants[i];
        char *title = format_text("%s:%s", name_of(workload), variant->name);
        variant->is_absent = variant->spec && is_dropped(copies, title);
        free(title);
    }
}

/* Every stage runs, so that one mistake hides no other. */
static void read_workload_sections(struct workload_sections *workload,
                                   const struct live_copies *copies,
                                   const struct plan_request *request,
                                   struct diagnostics *diagnostics)
{
    const size_t before = diagnostics->raised;
    if (workload->section && !is_workload_name(workload->section->name))
        diagnose(diagnostics, workload->section->place, NULL,
                 "a workload's name may hold only letters, digits and _-.+");
    read_spec(workload, copies, diagnostics);
    const size_t before_folders = diagnostics->raised;
    settle_folders(workload->spec, request, diagnostics);
    const bool has_folders = diagnostics->raised == before_folders;
    workload->tables = spec_tables(workload->spec, workload->plugin, diagnostics);
    mark_dropped_variants(workload, copies);
    check_spec_names(workload->tables, diagnostics);
    if (has_folders)
        check_spec_files(workload->tables, request, diagnostics);
    map_free(&diagnostics->misread_names);
    if (diagnostics->raised == before) {
        workload->tables->spec_message = spec_encode(workload->spec);
        return;
    }
    plugin_info_free(workload->tables);
    json_t *broken = json_pack("{ss}", "problem", "its sections have mistakes");
    workload->tables = plugin_info_new(name_of(workload), "", broken);
    json_decref(broken);
}

static void write_folders(struct document *document, const struct workload_sections *workload)
{
    if (workload->section)
        section_set(&document->workloads[workload->section - document->workloads], "folder",
                    workload->spec->folder);
    for (size_t i = 0; i < workload->variant_count; i++)
        section_set(&document->variants[workload->variants[i] - document->variants], "folder",
                    workload->spec->variants[i].folder);
}

struct workloads *workloads_read(struct document *document, const struct plan_request *request,
                                 struct diagnostics *diagnostics)
{
    struct workloads *workloads = allocate_zeroed(1, sizeof *workloads);
    workloads->plugins = request->plugins;
    for (size_t i = 0; i < document->workload_count; i++) {
        APPEND(workloads->items, workloads->count)->section = &document->workloads[i];
        strings_add(&workloads->names, document->workloads[i].name);
    }
    const size_t own = workloads->names.count;
    for (size_t i = 0; i < request->plugins.names->count; i++)
        if (!has_any_case(&(struct strings){workloads->names.items, own},
                          request->plugins.names->items[i]))
            strings_add(&workloads->names, request->plugins.names->items[i]);
    expand_shared_variants(document, diagnostics);
    for (size_t i = 0; i < document->variant_count; i++)
        add_variant(workloads, document, &document->variants[i], diagnostics);
    if (request->live && document->variant_count)
        workloads->copies = live_copies_read(request, diagnostics);
    for (size_t i = 0; i < workloads->count; i++) {
        read_workload_sections(&workloads->items[i], &workloads->copies, request, diagnostics);
        write_folders(document, &workloads->items[i]);
    }
    return workloads;
}

void workloads_free(struct workloads *workloads)
{
    for (size_t i = 0; workloads && i < workloads->count; i++) {
        plugin_info_free(workloads->items[i].tables);
        workload_spec_free(workloads->items[i].spec);
        free(workloads->items[i].variants);
    }
    if (workloads) {
        free(workloads->items);
        strings_free(&workloads->names);
        live_copies_free(&workloads->copies);
    }
    free(workloads);
}

static const struct plugin_info *find(void *context, const char *name)
{
    const struct workloads *workloads = context;
    for (size_t i = 0; i < workloads->count; i++)
        if (text_equal(workloads->items[i].tables->name, name))
            return workloads->items[i].tables;
    return workloads->plugins.find(workloads->plugins.context, name);
}

struct plugin_source workloads_source(struct workloads *workloads)
{
    return (struct plugin_source){workloads, &workloads->names, find};
}
