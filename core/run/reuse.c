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

/* Takes NULL too. A CPU case's hot lines may be those of its statements, which must not move. */
static void add_variant_section(struct strbuf *text, const struct workload_spec *spec,
                                const struct variant_spec *variant)
{
    const size_t place = variant ? (size_t)(variant - spec->variants) + 1 : 0;
    add_section(text, place && place < spec->section_count ? &spec->sections[place] : NULL);
    for (size_t key = 0; variant && !variant->is_gpu && key < STATEMENT_KEY_COUNT; key++)
        if (variant->statements[key])
            strbuf_format(text, "%d\n", variant->statements[key]->place.line);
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

/* The other keys only choose cases, or say how to show them. */
static bool affects_measurement(const char *key, bool is_searched)
{
    return is_setting_key(key) ||
           (is_searched && (starts_with(key, TUNE_PREFIX) || text_equal(key, "where")));
}

static struct digest key_of(const struct plan *plan, const struct plan_case *one)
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
    const struct section *section =
        document_experiment(plan->outline->document, one->experiment->name);
    for (const struct entry *entry = section->entries;
         entry < section->entries + section->entry_count; entry++)
        if (affects_measurement(entry->key, one->searched))
            strbuf_format(&text, "%s = %s\n", entry->key, entry->value);
    add_code_sections(&text, one);
    const struct digest key = digest_bytes(strbuf_text(&text), text.length);
    strbuf_free(&text);
    return key;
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
            earlier.keys[(size_t)record->place] = key_of(plan, &plan->cases[(size_t)record->place]);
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

static bool is_stale(const struct plan_case *one, const struct strings *stale_readers)
{
    const struct workload_spec *spec = one->experiment->plugin->spec;
    const char *const readers[] = {EVERY_READER, one->variant->name,
                                   spec && spec->reference ? spec->reference->name : NULL,
                                   spec && spec->host_code ? spec->host_code->name : NULL};
    bool is_stale = false;
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        is_stale |= readers[i] && strings_find(stale_readers, readers[i]) >= 0;
    return is_stale;
}

bool reuse_records(const struct earlier_run *earlier, struct watched_files *files,
                   const struct plan *plan, struct folder *folder)
{
    if (!is_on_same_devices(earlier, plan))
        return true;
    /* A file may have been saved again while the variants were being built. */
    watched_poll(files);
    struct map unchanged = {0};
    for (const struct plan_case *one = plan->cases; one < plan->cases + plan->case_count; one++)
        if (!is_stale(one, &files->stale_readers))
            map_put(&unchanged, key_of(plan, one).hex, one);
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
