#include "plan/overrides.h"

#include "ini/bounds.h"
#include "ini/core_keys.h"
#include "ini/encoding.h"
#include "plan/values.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>

/* Names may hold dots, so the longest one that fits wins. Gives what follows its dot. */
static const char *find_target(struct document *document, const char *override,
                               struct section **target)
{
    size_t longest = 0;
    for (size_t i = 0; i < document->experiment_count; i++) {
        const size_t length = strlen(document->experiments[i].name);
        if (length > longest && strncasecmp(override, document->experiments[i].name, length) == 0 &&
            override[length] == '.') {
            longest = length;
            *target = &document->experiments[i];
        }
    }
    if (!longest && strncasecmp(override, "run.", 4) == 0) {
        longest = 3;
        *target = &document->run;
    }
    return longest ? override + longest + 1 : NULL;
}

void add_override(struct document *document, const char *override, struct diagnostics *diagnostics)
{
    char *option = format_text("--set %.200s", override);
    const struct place place = document_place(document, option);
    free(option);
    struct section *target = NULL;
    const char *rest = find_target(document, override, &target);
    const size_t key = rest ? strcspn(rest, "=") : 0;
    const size_t dot = strcspn(override, ".=");
    char *name = trimmed_copy(rest ? rest : override, rest ? key : dot);
    if (!is_plain_text(override))
        diagnose(diagnostics, place, NULL, "has a control character or is not UTF-8");
    else if (*name && !rest && override[dot] == '.' && strchr(override, '='))
        diagnose_unknown_experiment(document, name, place, NULL, diagnostics);
    else if (!*name || !rest || !rest[key] || key > MAX_NAME_BYTES)
        diagnose(diagnostics, place, NULL, "is not of the form EXPERIMENT.KEY=VALUE");
    else
        section_add(target, name, rest + key + 1, place);
    free(name);
}

bool plugin_takes(const struct plugin_info *plugin, const char *key)
{
    struct strings names = names_in_key(key);
    bool takes = core_key(key);
    for (size_t i = 0; plugin && i < names.count; i++)
        takes |= slot_named(plugin, names.items[i]) >= 0;
    strings_free(&names);
    return takes;
}

/* An entry that holds so far. */
struct layered {
    const struct entry *entry;
    const struct section *from;
    const char *key;
    struct strings names;
};

struct stack {
    struct layered *items;
    size_t count;
    const struct plugin_info *plugin;
    struct diagnostics *diagnostics;
};

static size_t names_in_common(const struct strings *a, const struct strings *b)
{
    size_t count = 0;
    for (size_t i = 0; i < a->count; i++)
        count += strings_find(b, a->items[i]) >= 0;
    return count;
}

static bool may_replace(const struct stack *stack, const struct layered *old,
                        const struct layered *new)
{
    const struct entry *entry = new->entry;
    if (old->from == new->from && entry->place.line)
        diagnose(stack->diagnostics, entry->place, entry->key,
                 "the key is repeated; '%s' sets it on line %d", old->entry->key,
                 old->entry->place.line);
    else if (names_in_common(&old->names, &new->names) < old->names.count)
        diagnose(stack->diagnostics, entry->place, entry->key,
                 "'%s' vary together, so they can only be replaced together", old->key);
    else
        return true;
    return false;
}

/* An entry takes the place of the first that it replaces, which keeps the order of the sweeps. */
static void lay(struct stack *stack, const struct section *from, const struct entry *entry)
{
    const long slot = stack->plugin ? slot_named(stack->plugin, entry->key) : -1;
    const char *key = slot >= 0 && (size_t)slot == transfer_slot(stack->plugin) ? TRANSFER_KEY
                      : slot < 0 && core_key(entry->key) ? core_key(entry->key)
                                                         : entry->key;
    struct layered new = {entry, from, key, names_in_key(key)};
    bool placed = false;
    size_t kept = 0;
    for (size_t i = 0; i < stack->count; i++) {
        struct layered old = stack->items[i];
        const bool overlaps = names_in_common(&old.names, &new.names) > 0;
        if (overlaps && may_replace(stack, &old, &new)) {
            strings_free(&old.names);
            if (!placed)
                stack->items[kept++] = new;
            placed = true;
        } else {
            stack->items[kept++] = old;
        }
    }
    stack->count = kept;
    if (!placed)
        *APPEND(stack->items, stack->count) = new;
}

/* `--set sizes.where=` takes the key away. */
static bool is_withdrawn(const struct layered *item)
{
    return !item->entry->place.line && !*item->entry->value && core_key(item->key) == item->key;
}

void flatten(const struct document *document, struct section *section,
             const struct plugin_info *plugin, struct diagnostics *diagnostics)
{
    struct stack stack = {.plugin = plugin, .diagnostics = diagnostics};
    for (size_t i = 0; i < document->run.entry_count; i++) {
        const struct entry *entry = &document->run.entries[i];
        if (!text_equal(entry->key, "title") && plugin_takes(plugin, entry->key))
            lay(&stack, &document->run, entry);
    }
    for (size_t i = 0; i < section->entry_count; i++)
        lay(&stack, section, &section->entries[i]);
    struct section flat = {.name = copy_text(section->name), .place = section->place};
    for (size_t i = 0; i < stack.count; i++) {
        struct layered *item = &stack.items[i];
        if (!is_withdrawn(item))
            *APPEND(flat.entries, flat.entry_count) =
                (struct entry){copy_text(item->key), copy_text(item->entry->value),
                               item->entry->place, item->entry->quoted};
        strings_free(&item->names);
    }
    free(stack.items);
    section_free(section);
    *section = flat;
}
