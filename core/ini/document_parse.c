/* Reads a document through inih, which splits headings, keys and values. It counts no lines for its
 * handler, takes an indented key for a continuation and reports only its first error, so it is fed
 * one whole, unindented statement at a time. Text that it would cut is held back from it. */
#include "ini/document.h"

#include "ini/bounds.h"
#include "ini/encoding.h"
#include "ini/lines.h"
#include "ini/statement_text.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/scan.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    INIH_LONGEST_HEADING = 49 /* its buffer for one has a fixed size, which ini.h does not give */
};

struct parser {
    struct document *document;
    struct diagnostics *diagnostics;
    struct line_reader lines;
    char *line;
    char *held_back;     /* the heading or value of `line`, if inih cannot carry it */
    char *held_back_key; /* one with :: or a name in it, or that of a statement */
    bool at_heading;
    struct place place;
    struct section *section; /* NULL under a heading that was refused */
    bool has_heading;
    bool too_large;
};

static struct section *open_named(struct parser *parser, const char *kind, const char *name,
                                  struct section **sections, size_t *count)
{
    if (!*name) {
        diagnose(parser->diagnostics, parser->place, NULL, "[%s] needs a name, as in [%s %s]", kind,
                 kind, text_equal(kind, "variant") ? "gemm:gpu/mine" : "sizes");
        return NULL;
    }
    if (strlen(name) > MAX_NAME_BYTES) {
        diagnose(parser->diagnostics, parser->place, NULL,
                 "the section's name is longer than the limit of %d bytes", MAX_NAME_BYTES);
        return NULL;
    }
    for (size_t i = 0; i < *count; i++) {
        if (strcasecmp((*sections)[i].name, name) == 0) {
            diagnose(parser->diagnostics, parser->place, NULL,
                     "[%s %s] is repeated; it first appears on line %d", kind, name,
                     (*sections)[i].place.line);
            return NULL;
        }
    }
    struct section *section = APPEND(*sections, *count);
    *section = (struct section){.name = copy_text(name), .place = parser->place};
    return section;
}

static struct section *open_code(struct parser *parser, const char *kind, const char *name,
                                 struct section **sections, size_t *count)
{
    parser->lines.is_code = true;
    struct section *section = open_named(parser, kind, name, sections, count);
    if (section)
        section->is_code = true;
    return section;
}

static struct section *open_run(struct parser *parser, const char *name)
{
    struct section *run = &parser->document->run;
    if (run->place.line) {
        diagnose(parser->diagnostics, parser->place, NULL,
                 "[run] is repeated; it first appears on line %d", run->place.line);
        return NULL;
    }
    if (*name)
        diagnose(parser->diagnostics, parser->place, NULL, "[run] takes no name; give it a title");
    run->place = parser->place;
    return run;
}

static struct section *open_section(struct parser *parser, const char *kind, const char *name)
{
    static char *kinds[] = {"run", "experiment", "plot", "figure", "table", "workload", "variant"};
    struct document *document = parser->document;
    if (document->experiment_count + document->plot_count + document->figure_count +
            document->table_count + document->workload_count + document->variant_count ==
        MAX_SECTIONS) {
        diagnose(parser->diagnostics, parser->place, NULL,
                 "the file has more sections than the limit of %d", MAX_SECTIONS);
        parser->too_large = true;
        return NULL;
    }
    if (strcasecmp(kind, "run") == 0)
        return open_run(parser, name);
    if (strcasecmp(kind, "experiment") == 0)
        return open_named(parser, "experiment", name, &document->experiments,
                          &document->experiment_count);
    if (strcasecmp(kind, "plot") == 0)
        return open_named(parser, "plot", name, &document->plots, &document->plot_count);
    if (strcasecmp(kind, "figure") == 0)
        return open_named(parser, "figure", name, &document->figures, &document->figure_count);
    if (strcasecmp(kind, "table") == 0)
        return open_named(parser, "table", name, &document->tables, &document->table_count);
    if (strcasecmp(kind, "workload") == 0)
        return open_code(parser, "workload", name, &document->workloads, &document->workload_count);
    if (strcasecmp(kind, "variant") == 0)
        return open_code(parser, "variant", name, &document->variants, &document->variant_count);
    const struct strings known = {kinds, COUNT_OF(kinds)};
    if (*kind && !*name && !strings_nearest(&known, kind))
        diagnose(parser->diagnostics, parser->place, NULL,
                 "unknown section [%.80s]; for an experiment, write [experiment %.80s]", kind,
                 kind);
    else
        diagnose_unknown(parser->diagnostics, parser->place, NULL, "kind of section", kind, &known);
    return NULL;
}

static void take_heading(struct parser *parser, const char *text)
{
    char *heading = trimmed_copy(text, strlen(text));
    const size_t kind_length = strcspn(heading, BLANKS);
    char *name = unquoted_copy(skip_blanks(heading + kind_length));
    heading[kind_length] = '\0';
    parser->section = open_section(parser, heading, name);
    free(name);
    free(heading);
}

/* Comments are gone by now, so a ; that is left stands in quotes, which inih does not know. */
static bool inih_can_carry(const char *text, size_t longest)
{
    return strlen(text) <= longest && !strstr(text, " ;") && !strstr(text, "\t;");
}

static void feed_heading(struct parser *parser, char *buffer, size_t size)
{
    const char *line = parser->line;
    const size_t length = strlen(line);
    parser->has_heading = true;
    parser->section = NULL;
    parser->lines.is_code = false;
    parser->at_heading = line[length - 1] == ']';
    if (!parser->at_heading)
        diagnose(parser->diagnostics, parser->place, NULL, "the heading '%.80s' must end with ]",
                 line);
    else if (inih_can_carry(line, INIH_LONGEST_HEADING + strlen("[]")) &&
             strcspn(line, "]") == length - 1)
        snprintf(buffer, size, "%s", line);
    else
        parser->held_back = trimmed_copy(line + 1, length - 2);
}

static void feed_entry(struct parser *parser, char *buffer, size_t size)
{
    const char *line = parser->line;
    const size_t key = key_length(&parser->lines, line);
    if (key > MAX_NAME_BYTES) {
        diagnose(parser->diagnostics, parser->place, NULL,
                 "the key is longer than the limit of %d bytes", MAX_NAME_BYTES);
    } else if (!key) {
        diagnose(parser->diagnostics, parser->place, NULL,
                 "'%.80s' is neither KEY = VALUE nor a [section]", line);
    } else if (memchr(line, ':', key) || naming_prefix_length(line) ||
               statement_key_named(line, key) >= 0) {
        snprintf(buffer, size, "key =");
        parser->held_back_key = trimmed_copy(line, key);
        parser->held_back = copy_text(line + key + 1);
    } else if (inih_can_carry(line, size - sizeof "\r\n")) {
        snprintf(buffer, size, "%s", line);
    } else {
        snprintf(buffer, size, "%.*s", (int)key + 1, line);
        parser->held_back = copy_text(line + key + 1);
    }
}

static bool has_plain_lines(const char *text)
{
    struct strings lines = strings_split(text, "\n");
    bool is_plain = true;
    for (size_t i = 0; i < lines.count; i++)
        is_plain &= is_plain_text(lines.items[i]);
    strings_free(&lines);
    return is_plain;
}

static char *feed_line(char *buffer, int size, void *context)
{
    struct parser *parser = context;
    /* inih tells of a heading only with an entry, and a section may have none. */
    if (parser->at_heading) {
        snprintf(buffer, (size_t)size, "heading =");
        return buffer;
    }
    free(parser->line);
    free(parser->held_back);
    free(parser->held_back_key);
    parser->held_back = parser->held_back_key = NULL;
    parser->line = parser->too_large ? NULL : next_line(&parser->lines, &parser->place);
    if (!parser->line)
        return NULL;
    *buffer = '\0';
    if (!has_plain_lines(parser->line))
        diagnose(parser->diagnostics, parser->place, NULL,
                 "the line has a control character or is not UTF-8; save the file as UTF-8");
    (parser->line[0] == '[' ? feed_heading : feed_entry)(parser, buffer, (size_t)size);
    return buffer;
}

static void refuse_repeat(struct parser *parser)
{
    struct section *section = parser->section;
    const struct section earlier = {.entries = section->entries,
                                    .entry_count = section->entry_count - 1};
    const struct entry *first = section_find(&earlier, section->entries[earlier.entry_count].key);
    if (!first)
        return;
    diagnose(parser->diagnostics, parser->place, first->key,
             "the key is repeated; it first appears on line %d", first->place.line);
    section_remove(section, first->key);
}

static int take_statement(void *context, const char *heading, const char *key, const char *value)
{
    struct parser *parser = context;
    key = parser->held_back_key ? parser->held_back_key : key;
    if (parser->at_heading) {
        parser->at_heading = false;
        take_heading(parser, parser->held_back ? parser->held_back : heading);
    } else if (!parser->has_heading) {
        diagnose(parser->diagnostics, parser->place, key,
                 "comes before any section; put [run] or [experiment NAME] above it");
    } else if (parser->section && parser->section->entry_count == MAX_SECTION_KEYS) {
        diagnose(parser->diagnostics, parser->place, key,
                 "the section has more keys than the limit of %d", MAX_SECTION_KEYS);
        parser->too_large = true;
    } else if (parser->section) {
        section_add(parser->section, key, parser->held_back ? parser->held_back : value,
                    parser->place);
        refuse_repeat(parser);
    }
    return 1;
}

static void refuse_size(const char *path, struct diagnostics *diagnostics)
{
    diagnose(diagnostics, (struct place){path, 0}, NULL,
             "is larger than the limit of %d MiB for an experiment file", MAX_FILE_BYTES >> 20);
}

char *document_load(const char *path, size_t *size, struct diagnostics *diagnostics)
{
    char *bytes = read_file(path, MAX_FILE_BYTES, size);
    if (!bytes && errno == EFBIG)
        refuse_size(path, diagnostics);
    else if (!bytes)
        diagnose(diagnostics, (struct place){path, 0}, NULL, "cannot be read: %s", strerror(errno));
    return bytes;
}

struct document *document_parse(const char *bytes, size_t size, const char *path,
                                struct diagnostics *diagnostics)
{
    if (size > MAX_FILE_BYTES) {
        refuse_size(path, diagnostics);
        return NULL;
    }
    char *text = decode_file(bytes, size, path, diagnostics);
    if (!text)
        return NULL;
    struct document *document = allocate_zeroed(1, sizeof *document);
    document->place = document->run.place = document_place(document, path);
    struct parser parser = {.document = document,
                            .diagnostics = diagnostics,
                            .lines = {text, document->place, diagnostics}};
    const int failed_line = ini_parse_stream(feed_line, &parser, take_statement, &parser);
    if (failed_line)
        diagnose(diagnostics, document->place, NULL, "cannot be read as an INI file");
    free(text);
    if (!parser.too_large)
        return document;
    document_free(document);
    return NULL;
}
