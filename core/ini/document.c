#include "ini/document.h"

#include "ini/lines.h"
#include "ini/statement_text.h"
#include "util/memory.h"
#include "util/scan.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct place document_place(struct document *document, const char *source)
{
    strings_add(&document->sources, source);
    return (struct place){document->sources.items[document->sources.count - 1], 0};
}

struct section *document_experiment(const struct document *document, const char *name)
{
    for (size_t i = 0; i < document->experiment_count; i++)
        if (strcasecmp(document->experiments[i].name, name) == 0)
            return &document->experiments[i];
    return NULL;
}

void diagnose_unknown_experiment(const struct document *document, const char *typed,
                                 struct place place, const char *key,
                                 struct diagnostics *diagnostics)
{
    struct strings known = {0};
    for (size_t i = 0; i < document->experiment_count; i++)
        *APPEND(known.items, known.count) = document->experiments[i].name;
    diagnose_unknown(diagnostics, place, key, "experiment", typed, &known);
    free(known.items);
}

struct entry *section_find(const struct section *section, const char *key)
{
    for (size_t i = section->entry_count; i-- > 0;)
        if (text_equal(section->entries[i].key, key))
            return &section->entries[i];
    return NULL;
}

/* "(M,N , K)" becomes "m, n, k". */
static char *normal_key(const char *typed, bool is_code)
{
    char *key = trimmed_copy(typed, strlen(typed));
    const size_t prefix = is_code ? 0 : naming_prefix_length(key);
    if (prefix) {
        for (char *letter = key; letter < key + prefix; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        return key;
    }
    const size_t length = strlen(key);
    const bool bracketed = length > 2 && key[0] == '(' && key[length - 1] == ')';
    if (bracketed)
        key[length - 1] = '\0';
    const size_t head = is_code ? strcspn(key, ".") : strlen(key);
    for (char *letter = key; letter < key + head; letter++)
        *letter = is_code && *letter == '_' ? '-' : (char)tolower((unsigned char)*letter);
    struct strings parts = split_list(key + bracketed, false);
    char *normal = strings_join(&parts, ", ");
    strings_free(&parts);
    free(key);
    return normal;
}

static bool holds_statements(const struct section *section, const struct entry *entry)
{
    return section->is_code && statement_key_named(entry->key, strlen(entry->key)) >= 0;
}

static void set_value(const struct section *section, struct entry *entry, const char *typed)
{
    char *value = trimmed_copy(typed, strlen(typed));
    free(entry->value);
    entry->quoted = !holds_statements(section, entry) && is_quoted(value);
    entry->value = holds_statements(section, entry) ? copy_text(typed) : unquoted_copy(value);
    free(value);
}

void section_add(struct section *section, const char *key, const char *value, struct place place)
{
    struct entry *entry = APPEND(section->entries, section->entry_count);
    entry->key = normal_key(key, section->is_code);
    entry->place = place;
    set_value(section, entry, value);
}

void section_add_copy(struct section *section, const struct entry *entry)
{
    *APPEND(section->entries, section->entry_count) =
        (struct entry){copy_text(entry->key), copy_text(entry->value), entry->place, entry->quoted};
}

void section_set(struct section *section, const char *key, const char *value)
{
    struct entry *entry = section_find(section, key);
    if (entry)
        set_value(section, entry, value);
    else
        section_add(section, key, value, section->place);
}

void section_remove(struct section *section, const char *key)
{
    struct entry *entry = section_find(section, key);
    if (!entry)
        return;
    free(entry->key);
    free(entry->value);
    section->entry_count--;
    memmove(entry, entry + 1,
            (size_t)(section->entries + section->entry_count - entry) * sizeof *entry);
}

void section_free(struct section *section)
{
    for (size_t i = 0; i < section->entry_count; i++) {
        free(section->entries[i].key);
        free(section->entries[i].value);
    }
    free(section->entries);
    free(section->name);
    *section = (struct section){0};
}

static void free_sections(struct section *sections, size_t count)
{
    for (size_t i = 0; i < count; i++)
        section_free(&sections[i]);
    free(sections);
}

void document_free(struct document *document)
{
    if (!document)
        return;
    section_free(&document->run);
    free_sections(document->experiments, document->experiment_count);
    free_sections(document->plots, document->plot_count);
    free_sections(document->figures, document->figure_count);
    free_sections(document->tables, document->table_count);
    free_sections(document->workloads, document->workload_count);
    free_sections(document->variants, document->variant_count);
    strings_free(&document->sources);
    free(document);
}

static bool needs_quotes(const struct section *section, const struct entry *entry)
{
    return entry->quoted || !reads_back_bare(section->is_code ? "" : entry->key, entry->value) ||
           (section->is_code && entry->value[strlen(entry->value) - 1] == '\\');
}

static void add_section_lines(struct strings *lines, const char *kind,
                              const struct section *section)
{
    if (section->name) {
        char *name = strpbrk(section->name, "\"';#") || !reads_back_bare("", section->name)
                         ? quoted_copy(section->name)
                         : copy_text(section->name);
        strings_format(lines, "[%s %s]", kind, name);
        free(name);
    } else {
        strings_format(lines, "[%s]", kind);
    }
    for (size_t i = 0; i < section->entry_count; i++) {
        const struct entry *entry = &section->entries[i];
        if (holds_statements(section, entry)) {
            *APPEND(lines->items, lines->count) = statement_lines(entry->key, entry->value);
            continue;
        }
        char *value = (needs_quotes(section, entry) ? quoted_copy : copy_text)(entry->value);
        strings_format(lines, "%s = %s", entry->key, value);
        free(value);
    }
    strings_add(lines, "");
}

static struct strings code_lines(const struct document *document)
{
    struct strings lines = {0};
    for (size_t i = 0; i < document->workload_count; i++)
        add_section_lines(&lines, "workload", &document->workloads[i]);
    for (size_t i = 0; i < document->variant_count; i++)
        add_section_lines(&lines, "variant", &document->variants[i]);
    return lines;
}

char *document_code_text(const struct document *document)
{
    struct strings lines = code_lines(document);
    if (lines.count)
        strings_add(&lines, "");
    char *text = strings_join(&lines, "\n");
    strings_free(&lines);
    return text;
}

char *document_text(const struct document *document)
{
    struct strings lines = code_lines(document);
    if (document->run.entry_count)
        add_section_lines(&lines, "run", &document->run);
    for (size_t i = 0; i < document->experiment_count; i++)
        add_section_lines(&lines, "experiment", &document->experiments[i]);
    for (size_t i = 0; i < document->plot_count; i++)
        add_section_lines(&lines, "plot", &document->plots[i]);
    for (size_t i = 0; i < document->figure_count; i++)
        add_section_lines(&lines, "figure", &document->figures[i]);
    for (size_t i = 0; i < document->table_count; i++)
        add_section_lines(&lines, "table", &document->tables[i]);
    char *text = strings_join(&lines, "\n");
    strings_free(&lines);
    return text;
}
