#include "run/reuse.h"

#include "ini/document.h"
#include "protocol/scratch.h"
#include "spec/workload_spec.h"
#include "supervisor/case_json.h"
#include "supervisor/machine.h"
#include "util/memory.h"
#include "util/strbuf.h"

static void add_section(struct strbuf *text, const struct section *section)
{
    for (size_t i = 0; section && i < section->entry_count; i++)
        strbuf_format(text, "%s = %s\n", section->entries[i].key, section->entries[i].value);
    strbuf_add(text, "\n");
}

/* Takes NULL too. */
static void add_variant_section(struct strbuf *text, const struct workload_spec *spec,
                                const struct variant_spec *variant)
{
    const size_t place = variant ? (size_t)(variant - spec->variants) + 1 : 0;
    add_section(text, place && place < spec->section_count ? &spec->sections[place] : NULL);
}

static void add_code_sections(struct strbuf *text, const struct plan_case *one)
{
    const struct workload_spec *spec = one->experiment->plugin->spec;
    if (!spec)
        return;
    add_section(text, &spec->sections[0]);
    add_variant_section(text, spec, one->variant->spec);
    if (spec->reference_section)
        add_section(text, spec->reference_section);
    else if (spec->reference)
        add_variant_section(text, spec, variant_spec(spec, spec->reference->name));
}

/* The other keys only choose cases, or say how to show them. A search also tries each tuning that
 * some experiment has for its baseline. */
static void add_settings_of(struct strbuf *text, const struct plan *plan,
                            const struct plan_case *one)
{
    const struct document *document = plan->outline->document;
    const struct section *own = document_experiment(document, one->experiment->name);
    for (const struct entry *entry = own->entries; entry < own->entries + own->entry_count; entry++)
        if (is_setting_key(entry->key) || (one->searched && (starts_with(entry->key, TUNE_PREFIX) ||
                                                             text_equal(entry->key, "where"))))
            strbuf_format(text, "%s = %s\n", entry->key, entry->value);
    for (size_t i = 0; one->searched && i < plan->outline->experiment_count; i++) {
        const struct baseline *baseline = &plan->outline->experiments[i].baseline;
        for (size_t b = 0; b < baseline->binding_count; b++)
            strbuf_format(text, "%s=%s\n", baseline->bindings[b].key, baseline->bindings[b].text);
    }
}

/* With `has_lines` it also depends on where the variant's statements stand. */
static struct digest key_of(const struct plan *plan, const struct plan_case *one, bool has_lines)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    struct strbuf text = {0};
    char *name = case_text(one);
    strbuf_format(&text, "%s\n%s %s\n%s\n", one->experiment->name, plugin->name,
                  *plugin->path ? plugin->digest.hex : "", name);
    free(name);
    for (size_t p = 0; p < plugin->param_count; p++) {
        const struct input_file *input = plan_input(plan, one, p);
        strbuf_add(&text, input ? input->digest.hex : "");
    }
    add_settings_of(&text, plan, one);
    add_code_sections(&text, one);
    for (size_t key = 0; has_lines && one->variant->spec && key < STATEMENT_KEY_COUNT; key++)
        if (one->variant->spec->statements[key])
            strbuf_format(&text, "%d\n", one->variant->spec->statements[key]->place.line);
    const struct digest key = digest_bytes(strbuf_text(&text), text.length);
    strbuf_free(&text);
    return key;
}

static bool has_lines_in(const struct outcome *outcome, const struct plan *plan)
{
    const struct hot_lines *lines = &outcome_sampled_round(outcome)->lines;
    const char *name = basename(plan->outline->document->place.file);
    bool has = false;
    for (size_t i = 0; i < lines->count; i++)
        has |= text_equal(basename(lines->items[i].file), name);
    return has;
}

/* A case that has failed may have done so before all of its files were known. */
struct earlier_run earlier_run_of(const struct plan *plan, const struct study *study)
{
    const struct results *results = study->results;
    struct earlier_run earlier = {
        copy_text(results->folder), host_read(results->run.hosts[0]->json), plan_backends(plan),
        allocate_zeroed(plan->case_count, sizeof *earlier.keys), plan->case_count};
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct record *record = study->outcomes[i].record;
        if (record->status == STATUS_OK && record->place >= 0 &&
            record->place < (double)plan->case_count)
            earlier.keys[(size_t)record->place] = key_of(plan, &plan->cases[(size_t)record->place],
                                                         has_lines_in(&study->outcomes[i], plan));
    }
    return earlier;
}

void earlier_run_free(struct earlier_run *earlier)
{
    free(earlier->folder);
    host_free(earlier->host);
    free(earlier->keys);
    *earlier = (struct earlier_run){0};
}

static bool is_on_same_devices(const struct earlier_run *earlier, const struct plan *plan)
{
    return earlier->folder && earlier->backends == plan_backends(plan);
}

struct host *reuse_host(const struct earlier_run *earlier, const struct plan *plan)
{
    return is_on_same_devices(earlier, plan) ? host_begin_again(earlier->host) : NULL;
}

static bool has_reader(const struct strings *readers, const char *workload, const char *variant)
{
    char *reader = format_text(READER_FORMAT, workload, variant);
    const bool has = strings_find(readers, reader) >= 0;
    free(reader);
    return has;
}

/* A compiler says what it reads, but Python may open any file. `variant` may be NULL. */
static bool is_code_stale(const struct strings *stale, const struct workload_spec *spec,
                          const struct variant_spec *variant)
{
    return variant &&
           (has_reader(stale, spec->name, variant->name) || has_reader(stale, "", variant->name) ||
            (is_python(variant) && strings_find(stale, UNKNOWN_READER) >= 0));
}

static bool is_stale(const struct plan_case *one, const struct strings *stale)
{
    const struct workload_spec *spec = one->experiment->plugin->spec;
    if (has_reader(stale, "", "") || has_reader(stale, "", one->variant->name))
        return true;
    /* Nothing says what a reference command reads. */
    return spec && (has_reader(stale, spec->name, "") || spec->command.count ||
                    is_code_stale(stale, spec, one->variant->spec) ||
                    is_code_stale(stale, spec, spec->reference) ||
                    is_code_stale(stale, spec, spec->host_code));
}

bool reuse_records(const struct earlier_run *earlier, struct watched_files *files,
                   const struct plan *plan, struct folder *folder)
{
    /* The variants have just been built, and a file may have been saved again meanwhile. */
    watched_add_logged(files, true);
    watched_poll(files, true);
    if (!is_on_same_devices(earlier, plan))
        return true;
    struct map unchanged = {0};
    for (const struct plan_case *one = plan->cases; one < plan->cases + plan->case_count; one++) {
        if (is_stale(one, &files->stale_readers))
            continue;
        map_put(&unchanged, key_of(plan, one, false).hex, one);
        map_put(&unchanged, key_of(plan, one, true).hex, one);
    }
    long long *places = allocate_zeroed(earlier->case_count, sizeof *places);
    for (size_t i = 0; i < earlier->case_count; i++) {
        const struct plan_case *one = map_get(&unchanged, earlier->keys[i].hex);
        places[i] = one ? one - plan->cases : -1;
        map_put(&unchanged, earlier->keys[i].hex, NULL);
    }
    const bool is_copied =
        folder_take_records(folder, earlier->folder, places, earlier->case_count);
    free(places);
    map_free(&unchanged);
    return is_copied;
}
