#include "plan/shared_variants.h"

#include "ini/bounds.h"
#include "ini/core_keys.h"
#include "spec/workload_spec.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>
#include <strings.h>

/* The variant's name, if the title begins with `owner` and a colon; else NULL. */
static const char *name_under(const char *title, const char *owner)
{
    const char *rest =
        strncasecmp(title, owner, strlen(owner)) == 0 ? skip_blanks(title + strlen(owner)) : "";
    return *rest == ':' ? skip_blanks(rest + 1) : NULL;
}

static struct strings owners_in(const struct document *document)
{
    struct strings owners = {0};
    for (size_t i = 0; i < document->workload_count; i++)
        strings_add(&owners, document->workloads[i].name);
    for (size_t i = 0; !document->workload_count && i < document->experiment_count; i++) {
        const struct entry *entry = effective_entry(document, &document->experiments[i], "plugin");
        if (entry && !has_any_case(&owners, entry->value))
            strings_add(&owners, entry->value);
    }
    return owners;
}

static struct section *own_section(const struct document *document, const char *owner,
                                   const char *name)
{
    for (size_t i = 0; i < document->variant_count; i++) {
        const char *own = name_under(document->variants[i].name, owner);
        if (own && strcasecmp(own, name) == 0)
            return &document->variants[i];
    }
    return NULL;
}

/* Gives the bytes that it has added. */
static size_t add_defaults(struct section *section, const struct section *shared)
{
    const struct section own = *section;
    size_t bytes = 0;
    for (size_t i = 0; i < shared->entry_count; i++) {
        const struct entry *entry = &shared->entries[i];
        if (is_replaced(entry, &(struct section){.entries = section->entries,
                                                 .entry_count = own.entry_count}))
            continue;
        section_add_copy(section, entry);
        bytes += strlen(entry->key) + strlen(entry->value);
    }
    return bytes;
}

static struct section *insert_section(struct document *document, size_t place)
{
    APPEND(document->variants, document->variant_count);
    struct section *section = &document->variants[place];
    memmove(section + 1, section, (document->variant_count - 1 - place) * sizeof *section);
    return section;
}

/* The stored config.ini must be within the limits too. */
static bool has_room(const struct document *document, size_t added_bytes)
{
    return added_bytes <= MAX_FILE_BYTES / 2 &&
           document->variant_count + document->workload_count + document->experiment_count +
                   document->plot_count + document->figure_count + document->table_count <
               MAX_SECTIONS;
}

void expand_shared_variants(struct document *document, struct diagnostics *diagnostics)
{
    struct strings owners = owners_in(document);
    size_t bytes = 0;
    for (size_t i = document->variant_count; i-- > 0;) {
        struct section shared = document->variants[i];
        const char *name = name_under(shared.name, "*");
        if (!name)
            continue;
        memmove(&document->variants[i], &document->variants[i + 1],
                (--document->variant_count - i) * sizeof shared);
        size_t done = 0;
        for (size_t place = i; done < owners.count && has_room(document, bytes); done++) {
            struct section *section = own_section(document, owners.items[done], name);
            if (!section)
                *(section = insert_section(document, place++)) =
                    (struct section){.name = format_text("%s:%s", owners.items[done], name),
                                     .place = shared.place,
                                     .is_code = true};
            bytes += add_defaults(section, &shared);
        }
        if (done < owners.count)
            diagnose(diagnostics, shared.place, NULL,
                     "repeated for %zu workloads, [variant %s] makes the file too large",
                     owners.count, shared.name);
        section_free(&shared);
    }
    strings_free(&owners);
}
