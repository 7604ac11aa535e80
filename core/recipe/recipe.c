/* A recipe from its sections, and its journey to a worker, which reads those sections again. */
#include "recipe/reader.h"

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

struct recipe *recipe_read(const char *name, const struct section *workload,
                           const struct section *const *variants, size_t variant_count,
                           struct diagnostics *diagnostics)
{
    struct recipe *recipe = allocate_zeroed(1, sizeof *recipe);
    struct arena *arena = &recipe->arena;
    const struct section none = {.name = (char *)name, .place = {"", 0}};
    struct section *sections = arena_take(arena, variant_count + 1, sizeof *sections);
    for (size_t i = 0; i <= variant_count; i++)
        sections[i] = copy_section(arena, i ? variants[i - 1] : workload ? workload : &none);
    recipe->sections = sections;
    recipe->name = arena_copy(arena, name);
    recipe->place = sections[!workload && variant_count].place;
    recipe->is_whole = workload;
    recipe->folder = ".";
    recipe->variants = arena_take(arena, variant_count, sizeof *recipe->variants);
    recipe->variant_count = variant_count;

    struct reader reader = {.recipe = recipe, .diagnostics = diagnostics};
    if (workload)
        read_workload(&reader, &sections[0]);
    for (size_t i = 0; i < variant_count; i++)
        read_variant_section(&reader, &sections[i + 1], &sections[0], &recipe->variants[i]);
    if (variant_count)
        read_reference(&reader);
    else
        diagnose(diagnostics, recipe->place, NULL,
                 "[workload %s] has no variant; add a section such as [variant %s:cpu/plain]", name,
                 name);
    return recipe;
}

void recipe_replace_reference(struct recipe *recipe, const struct section *section,
                              struct diagnostics *diagnostics)
{
    if (!recipe->reference)
        return;
    struct section *copy = arena_take(&recipe->arena, 1, sizeof *copy);
    *copy = copy_section(&recipe->arena, section);
    recipe->reference_section = copy;
    struct reader reader = {.recipe = recipe, .diagnostics = diagnostics};
    read_variant_section(&reader, copy, &recipe->sections[0], recipe->reference);
}

void recipe_free(struct recipe *recipe)
{
    if (!recipe)
        return;
    for (size_t i = 0; i < recipe->expression_count; i++)
        expression_free(recipe->expressions[i]);
    free(recipe->expressions);
    arena_free(&recipe->arena);
    free(recipe);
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

json_t *recipe_encode(const struct recipe *recipe)
{
    json_t *sections = json_array();
    for (size_t i = 0; i <= recipe->variant_count; i++)
        json_array_append_new(sections,
                              encode_section(&recipe->sections[i],
                                             i ? recipe->variants[i - 1].folder : recipe->folder));
    const struct section *reference = recipe->reference_section;
    return json_pack("[sbsoo]", recipe->name, recipe->is_whole,
                     recipe->reference ? recipe->reference->folder : "", sections,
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

struct recipe *recipe_decode(json_t *message)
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
    struct recipe *recipe = is_sound ? recipe_read(name, is_whole ? sections[0] : NULL,
                                                   sections + 1, count - 1, &diagnostics)
                                     : NULL;
    for (size_t i = 0; recipe && i < count; i++)
        *(i ? &recipe->variants[i - 1].folder : &recipe->folder) =
            arena_copy(&recipe->arena, folders[i]);
    struct section reference = {0};
    if (recipe && decode_section(encoded_reference, &arena, &reference, &folders[0]))
        recipe_replace_reference(recipe, &reference, &diagnostics);
    if (recipe && recipe->reference)
        recipe->reference->folder = arena_copy(&recipe->arena, reference_folder);
    arena_free(&arena);
    if (!diagnostics_report(&diagnostics))
        return recipe;
    recipe_free(recipe);
    return NULL;
}

const struct recipe_variant *recipe_variant(const struct recipe *recipe, const char *name)
{
    for (size_t i = 0; i < recipe->variant_count; i++)
        if (strcasecmp(recipe->variants[i].name, name) == 0)
            return &recipe->variants[i];
    return NULL;
}

const struct recipe_value *value_among(const struct recipe_value *values, size_t count,
                                       const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(values[i].name, name) == 0)
            return &values[i];
    return NULL;
}

/* An OpenCL variant of a plugin's may need a library, so the CPU's come before it. */
static int fitness_to_judge(const struct recipe_variant *variant, const char *name,
                            perflab_backend backend)
{
    if (!starts_with(name, "gpu/"))
        return 2;
    if (backend != recipe_backend(variant))
        return 0;
    return variant->is_gpu && backend == PERFLAB_CUDA ? 3 : 1;
}

long recipe_oracle(const struct recipe_variant *variant, const struct names *plugins_variants,
                   const perflab_backend *backends)
{
    if (variant->judged_as)
        return names_find_any_case(plugins_variants, variant->judged_as->value);
    long best = 0;
    for (size_t i = 1; i < plugins_variants->count; i++)
        if (fitness_to_judge(variant, plugins_variants->items[i], backends[i]) >
            fitness_to_judge(variant, plugins_variants->items[best], backends[best]))
            best = (long)i;
    return best;
}

perflab_backend recipe_backend(const struct recipe_variant *variant)
{
    return variant->language == LANGUAGE_OPENCL ? PERFLAB_OPENCL : PERFLAB_CUDA;
}

bool links_libraries(const struct recipe_variant *variant)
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
