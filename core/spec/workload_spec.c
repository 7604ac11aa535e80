/* A workload spec from its sections, and its journey to a worker, which reads those sections again.
 */
#include "spec/reader.h"

#include "util/memory.h"

#include <stdlib.h>
#include <strings.h>

static struct section copy_section(struct arena *arena, const struct section *section)
{
    struct section copy = *section;
    copy.name = arena_copy(arena, section->name);
    copy.place.file = arena_text(arena, section->place.file);
    copy.entries = arena_take(arena, section->entry_count, sizeof *copy.entries);
    for (size_t i = 0; i < section->entry_count; i++) {
        const struct entry *entry = &section->entries[i];
        copy.entries[i] = (struct entry){arena_copy(arena, entry->key),
                                         arena_copy(arena, entry->value),
                                         {copy.place.file, entry->place.line},
                                         entry->quoted};
    }
    return copy;
}

struct workload_spec *workload_spec_read(const char *name, const struct section *workload,
                                         const struct section *const *variants,
                                         size_t variant_count, struct diagnostics *diagnostics)
{
    struct workload_spec *spec = allocate_zeroed(1, sizeof *spec);
    struct arena *arena = &spec->arena;
    const struct section none = {.name = (char *)name, .place = {"", 0}};
    struct section *sections = arena_take(arena, variant_count + 1, sizeof *sections);
    for (size_t i = 0; i <= variant_count; i++)
        sections[i] = copy_section(arena, i ? variants[i - 1] : workload ? workload : &none);
    spec->sections = sections;
    spec->section_count = variant_count + 1;
    spec->name = arena_copy(arena, name);
    spec->place = sections[!workload && variant_count].place;
    spec->is_whole = workload;
    spec->folder = ".";
    spec->variants = arena_take(arena, variant_count, sizeof *spec->variants);
    spec->variant_count = variant_count;

    struct reader reader = {.spec = spec, .diagnostics = diagnostics};
    if (workload)
        read_workload(&reader, &sections[0]);
    for (size_t i = 0; i < variant_count; i++)
        read_variant_section(&reader, &sections[i + 1], &sections[0], &spec->variants[i]);
    if (spec->problem)
        add_kernelbench_variants(&reader);
    else if (variant_count)
        read_reference(&reader);
    else
        diagnose(diagnostics, spec->place, NULL,
                 "[workload %s] has no variant; add a section such as [variant %s:cpu/plain]", name,
                 name);
    return spec;
}

void spec_replace_reference(struct workload_spec *spec, const struct section *section,
                            struct diagnostics *diagnostics)
{
    if (!spec->reference)
        return;
    struct section *copy = arena_take(&spec->arena, 1, sizeof *copy);
    *copy = copy_section(&spec->arena, section);
    spec->reference_section = copy;
    struct reader reader = {.spec = spec, .diagnostics = diagnostics};
    read_variant_section(&reader, copy, &spec->sections[0], spec->reference);
}

void workload_spec_free(struct workload_spec *spec)
{
    if (!spec)
        return;
    for (size_t i = 0; i < spec->expression_count; i++)
        expression_free(spec->expressions[i]);
    free(spec->expressions);
    arena_free(&spec->arena);
    free(spec);
}

static json_t *encode_section(const struct section *section, const char *folder)
{
    json_t *entries = json_array();
    for (size_t i = 0; i < section->entry_count; i++) {
        const struct entry *entry = &section->entries[i];
        json_array_append_new(entries, json_pack("[ssib]", entry->key, entry->value,
                                                 entry->place.line, entry->quoted));
    }
    return json_pack("[sssio]", section->name, folder, section->place.file, section->place.line,
                     entries);
}

json_t *spec_encode(const struct workload_spec *spec)
{
    json_t *sections = json_array();
    for (size_t i = 0; i < spec->section_count; i++)
        json_array_append_new(
            sections,
            encode_section(&spec->sections[i], i ? spec->variants[i - 1].folder : spec->folder));
    const struct section *reference = spec->reference_section;
    return json_pack("[sbsoo]", spec->name, spec->is_whole,
                     spec->reference ? spec->reference->folder : "", sections,
                     reference ? encode_section(reference, "") : json_null());
}

static bool decode_section(json_t *message, struct arena *arena, struct section *section,
                           const char **folder)
{
    json_t *entries = NULL;
    if (json_unpack(message, "[sssio]", &section->name, folder, &section->place.file,
                    &section->place.line, &entries))
        return false;
    section->entry_count = json_array_size(entries);
    section->entries = arena_take(arena, section->entry_count, sizeof *section->entries);
    for (size_t i = 0; i < section->entry_count; i++) {
        struct entry *entry = &section->entries[i];
        int is_quoted = 0;
        if (json_unpack(json_array_get(entries, i), "[ssib]", &entry->key, &entry->value,
                        &entry->place.line, &is_quoted))
            return false;
        entry->quoted = is_quoted;
    }
    return true;
}

struct workload_spec *spec_decode(json_t *message)
{
    const char *name = NULL, *reference_folder = NULL;
    int is_whole = 0;
    json_t *encoded = NULL, *encoded_reference = NULL;
    if (json_unpack(message, "[sbsoo]", &name, &is_whole, &reference_folder, &encoded,
                    &encoded_reference))
        return NULL;
    struct arena arena = {0};
    const size_t count = json_array_size(encoded);
    const struct section **sections = arena_take(&arena, count, sizeof(struct section *));
    const char **folders = arena_take(&arena, count, sizeof(char *));
    bool is_sound = count > 0;
    for (size_t i = 0; is_sound && i < count; i++) {
        struct section *section = arena_take(&arena, 1, sizeof *section);
        is_sound = decode_section(json_array_get(encoded, i), &arena, section, &folders[i]);
        sections[i] = section;
    }
    struct diagnostics diagnostics = {0};
    struct workload_spec *spec = is_sound
                                     ? workload_spec_read(name, is_whole ? sections[0] : NULL,
                                                          sections + 1, count - 1, &diagnostics)
                                     : NULL;
    for (size_t i = 0; spec && i < count; i++)
        *(i ? &spec->variants[i - 1].folder : &spec->folder) = arena_copy(&spec->arena, folders[i]);
    for (size_t i = count - 1; spec && i < spec->variant_count; i++)
        spec->variants[i].folder = spec->folder;
    struct section reference = {0};
    if (spec && decode_section(encoded_reference, &arena, &reference, &folders[0]))
        spec_replace_reference(spec, &reference, &diagnostics);
    if (spec && spec->host_code)
        spec->host_code->folder = spec->folder;
    if (spec && spec->reference)
        spec->reference->folder = arena_copy(&spec->arena, reference_folder);
    arena_free(&arena);
    if (!diagnostics_report(&diagnostics))
        return spec;
    workload_spec_free(spec);
    return NULL;
}

const struct variant_spec *variant_spec(const struct workload_spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->variant_count; i++)
        if (strcasecmp(spec->variants[i].name, name) == 0)
            return &spec->variants[i];
    return NULL;
}

bool spec_has_key(const struct workload_spec *spec, enum statement_key key)
{
    return spec->host_code && spec->host_code->statements[key];
}

bool spec_mentions(const struct workload_spec *spec, enum statement_key key, const char *name)
{
    return spec->host_code && statement_mentions(spec->host_code, key, name);
}

bool spec_has_answers(const struct workload_spec *spec)
{
    bool has = spec->reference_entry || spec->command_entry || spec->problem;
    for (size_t i = 0; i < spec->buffers.count; i++)
        has |= spec->buffers.items[i].expect != NULL;
    return has;
}

bool is_python(const struct variant_spec *variant)
{
    return variant && variant->language == LANGUAGE_PYTHON;
}

bool has_statements(const struct variant_spec *variant)
{
    bool has = false;
    for (size_t key = 0; key < STATEMENT_KEY_COUNT; key++)
        has |= variant->statements[key] != NULL;
    return has;
}

bool has_staging(const struct variant_spec *variant)
{
    return variant->statements[KEY_STAGE] || variant->statements[KEY_COLLECT];
}

const struct value_spec *value_among(const struct value_spec *values, size_t count,
                                     const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(values[i].name, name) == 0)
            return &values[i];
    return NULL;
}

/* An OpenCL variant of a plugin's may need a library, so the CPU's come before it. */
static int fitness_to_judge(const struct variant_spec *variant, const char *name,
                            perflab_backend backend)
{
    if (!starts_with(name, "gpu/"))
        return 2;
    if (backend != spec_backend(variant))
        return 0;
    return variant->is_gpu && backend == PERFLAB_CUDA ? 3 : 1;
}

long spec_oracle(const struct variant_spec *variant, const struct strings *plugins_variants,
                 const perflab_backend *backends)
{
    if (variant->judged_as)
        return strings_find_any_case(plugins_variants, variant->judged_as->value);
    long best = 0;
    for (size_t i = 1; i < plugins_variants->count; i++)
        if (fitness_to_judge(variant, plugins_variants->items[i], backends[i]) >
            fitness_to_judge(variant, plugins_variants->items[best], backends[best]))
            best = (long)i;
    return best;
}

perflab_backend spec_backend(const struct variant_spec *variant)
{
    return variant->language == LANGUAGE_OPENCL ? PERFLAB_OPENCL : PERFLAB_CUDA;
}

bool insists_on_nvrtc(const struct variant_spec *variant)
{
    return variant->compiler.count && strcasecmp(variant->compiler.items[0], "nvrtc") == 0;
}

bool is_host_key(const char *key)
{
    return statement_key_named(key, strlen(key)) >= KEY_INIT;
}

bool links_libraries(const struct variant_spec *variant)
{
    bool links = variant->libraries.count > 0;
    for (size_t i = 0; i < variant->flags.count; i++)
        links |= starts_with(variant->flags.items[i], "-l");
    return links;
}

bool is_library_path(const char *library)
{
    const char *suffix = strrchr(library, '.');
    return *library != '-' && (strchr(library, '/') || strstr(library, ".so") ||
                               text_equal(suffix, ".a") || text_equal(suffix, ".o"));
}

char *path_from(const char *folder, const char *path)
{
    while (starts_with(path, "./"))
        path += 1 + strspn(path + 1, "/");
    if (*path == '/')
        return copy_text(path);
    return format_text("%s/%s", text_equal(folder, "/") ? "" : folder, path);
}
