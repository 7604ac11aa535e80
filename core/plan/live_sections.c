#include "plan/live_sections.h"

#include "plan/shared_variants.h"
#include "plan/spec_files.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LET_PREFIX "let."

static struct document *read_copy(const struct plan_request *request, const char *build,
                                  struct diagnostics *diagnostics)
{
    char *path = path_in_build(request, build);
    size_t size = 0;
    char *bytes = is_file(path) ? document_load(path, &size, diagnostics) : NULL;
    struct document *copy = bytes ? document_parse(bytes, size, path, diagnostics) : NULL;
    if (copy)
        expand_shared_variants(copy, diagnostics);
    free(bytes);
    free(path);
    return copy;
}

struct live_copies live_copies_read(const struct plan_request *request,
                                    struct diagnostics *diagnostics)
{
    const struct live_folders *live = request->live;
    struct document *old = read_copy(request, live->old, diagnostics);
    return (struct live_copies){old,
                                live->is_new ? read_copy(request, live->new, diagnostics) : old};
}

void live_copies_free(struct live_copies *copies)
{
    if (copies->own != copies->old)
        document_free(copies->own);
    document_free(copies->old);
}

/* The WORKLOAD of "WORKLOAD:NAME", to be freed; NULL if there is none. */
static char *owner_in(const char *title)
{
    const char *colon = strchr(title, ':');
    return colon ? trimmed_copy(title, (size_t)(colon - title)) : NULL;
}

static const char *name_in(const char *title)
{
    return skip_blanks(strchr(title, ':') ? strchr(title, ':') + 1 : title);
}

/* A copy's section may leave its workload out, if the copy has only one. */
static const struct section *find_variant(const struct document *copy, const char *title)
{
    char *owner = owner_in(title);
    const struct section *found = NULL;
    for (size_t i = 0; copy && i < copy->variant_count && !found; i++) {
        if (strcasecmp(name_in(copy->variants[i].name), name_in(title)) != 0)
            continue;
        char *typed = owner_in(copy->variants[i].name);
        const char *its = typed ? typed : copy->workload_count ? copy->workloads[0].name : owner;
        found = strcasecmp(its, owner) == 0 ? &copy->variants[i] : NULL;
        free(typed);
    }
    free(owner);
    return found;
}

static const struct section *find_workload(const struct document *copy, const char *title)
{
    char *owner = owner_in(title);
    const struct section *found = NULL;
    for (size_t i = 0; i < copy->workload_count; i++)
        found = strcasecmp(copy->workloads[i].name, owner) == 0 ? &copy->workloads[i] : found;
    free(owner);
    return found;
}

bool is_dropped(const struct live_copies *copies, const char *variant)
{
    return copies->own && find_variant(copies->old, variant) && !find_variant(copies->own, variant);
}

/* Whether it has a let or a tunable by the name that follows a key's dot. */
static bool declares(const struct section *section, const char *key)
{
    for (size_t i = 0; i < section->entry_count; i++) {
        const char *own = section->entries[i].key;
        if ((starts_with(own, LET_PREFIX) || starts_with(own, TUNABLE_KEY_PREFIX)) &&
            strcasecmp(strchr(own, '.'), strchr(key, '.')) == 0)
            return true;
    }
    return false;
}

static bool mentions(const struct section *section, const char *name)
{
    static const char letters[] = LETTERS DIGITS "_";
    for (size_t i = 0; *name && i < section->entry_count; i++) {
        const char *value = section->entries[i].value;
        for (const char *at = value; (at = strcasestr(at, name)); at++)
            if ((at == value || !is_one_of(at[-1], letters)) &&
                !is_one_of(at[strlen(name)], letters))
                return true;
    }
    return false;
}

/* Only those that it uses, since the others may need another variant's tunables. */
static void add_lets(struct section *section, const struct section *workload)
{
    for (size_t before = 0; before != section->entry_count;) {
        before = section->entry_count;
        for (size_t i = 0; i < workload->entry_count; i++) {
            const char *key = workload->entries[i].key;
            if (starts_with(key, LET_PREFIX) && !declares(section, key) &&
                mentions(section, key + strlen(LET_PREFIX)))
                section_add_copy(section, &workload->entries[i]);
        }
    }
}

static struct section with_defaults(const struct section *variant, const struct section *workload,
                                    const char *title)
{
    struct section whole = {.name = copy_text(title), .place = variant->place, .is_code = true};
    const bool is_gpu = starts_with(name_in(title), "gpu/");
    for (size_t i = 0; workload && i < workload->entry_count; i++)
        if (is_inherited(&workload->entries[i], variant, is_gpu))
            section_add_copy(&whole, &workload->entries[i]);
    for (size_t i = 0; i < variant->entry_count; i++)
        section_add_copy(&whole, &variant->entries[i]);
    if (!section_find(&whole, "folder"))
        section_set(&whole, "folder", ".");
    return whole;
}

struct section live_section(const struct document *copy, const struct section *workload,
                            const struct section *variant)
{
    struct section named = with_defaults(variant, workload, variant->name);
    const struct section *twin = find_variant(copy, variant->name);
    if (!twin)
        return named;
    const struct section *twins_workload = find_workload(copy, variant->name);
    struct section section = with_defaults(twin, twins_workload, variant->name);
    if (twins_workload)
        add_lets(&section, twins_workload);
    /* The experiments may set a tunable that this copy lacks. */
    for (size_t i = 0; i < named.entry_count; i++)
        if (starts_with(named.entries[i].key, TUNABLE_KEY_PREFIX) &&
            !declares(&section, named.entries[i].key))
            section_add_copy(&section, &named.entries[i]);
    /* The workload may keep these for its own statements, and an empty value takes one away. */
    for (size_t i = 0; i < named.entry_count; i++)
        if (is_build_key(named.entries[i].key) && !section_find(&section, named.entries[i].key) &&
            !strchr(named.entries[i].key, '.'))
            section_set(&section, named.entries[i].key, "");
    section_free(&named);
    return section;
}

void remove_variant_defaults(struct section *workload)
{
    const struct section none = {0};
    const bool has_code = section_find(workload, "init") || section_find(workload, "verify") ||
                          section_find(workload, "problem");
    for (size_t i = workload->entry_count; i-- > 0;) {
        const char *key = workload->entries[i].key;
        if (is_inherited(&workload->entries[i], &none, true) && !text_equal(key, "folder") &&
            !(has_code && is_build_key(key)))
            section_remove(workload, key);
    }
}
