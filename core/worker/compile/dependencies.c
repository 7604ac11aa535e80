#include "worker/compile/dependencies.h"

#include "util/files.h"
#include "util/memory.h"
#include "util/scan.h"
#include "util/strbuf.h"
#include "worker/device/included_files.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_LIST ((size_t)1 << 28)

static bool read_start(const char *path, void *start, size_t size)
{
    FILE *file = is_file(path) ? fopen(path, "re") : NULL;
    const bool is_whole = file && fread(start, size, 1, file) == 1;
    if (file)
        fclose(file);
    return is_whole;
}

static bool has_magic(const char *path, const char *magic)
{
    char start[8];
    return read_start(path, start, strlen(magic)) && memcmp(start, magic, strlen(magic)) == 0;
}

bool is_script(const char *path)
{
    return has_magic(path, "#!");
}

bool is_elf_file(const char *path)
{
    return has_magic(path, ELFMAG);
}

static bool is_shared_library(const char *path)
{
    Elf64_Ehdr header;
    return is_elf_file(path) && read_start(path, &header, sizeof header) && header.e_type == ET_DYN;
}

bool note_prerequisites(struct build_context *context, const char *rules)
{
    char *text = read_file(rules, LARGEST_LIST, NULL);
    struct strbuf word = {0};
    for (const char *at = text; at && *at; at++) {
        const bool is_escape =
            (*at == '\\' && is_one_of(at[1], BLANKS "#")) || (*at == '$' && at[1] == '$');
        at += is_escape;
        if (is_escape || !is_one_of(*at, BLANKS "\n"))
            strbuf_format(&word, "%c", *at);
        if (word.length && (!at[1] || is_one_of(at[1], BLANKS "\n"))) {
            /* A relative name is of a file in the folder that the compiler ran in. */
            if (*strbuf_text(&word) == '/')
                build_note_read(context, strbuf_text(&word));
            strbuf_clear(&word);
        }
    }
    strbuf_free(&word);
    const bool exists = text;
    free(text);
    return exists;
}

/* A thin archive holds only the names of its members. Some linkers print those as they are held. */
static void note_member(struct build_context *context, const char *name, const char *member)
{
    const char *archive = build_path(context, name);
    build_note_read(context, archive);
    if (!has_magic(archive, "!<thin>"))
        return;
    const char *beside = arena_format(&context->arena, "%.*s/%s",
                                      (int)(strrchr(archive, '/') - archive), archive, member);
    build_note_read(context, is_file(beside) ? beside : member);
}

/* A line is FILE, (ARCHIVE)MEMBER or ARCHIVE(MEMBER), and each name may hold brackets too. */
void note_linked_files(struct build_context *context, const char *trace)
{
    struct strings lines = strings_split(trace, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        /* mold puts a word before each. */
        const char *line = lines.items[i] + (starts_with(lines.items[i], "trace: ") ? 7 : 0);
        if (!is_shared_library(build_path(context, line)))
            build_note_read(context, line);
        for (const char *at = line + 1; (at = strpbrk(at, "()")); at++) {
            const char *name = line + (*at == ')' && *line == '(');
            char *archive = format_text("%.*s", (int)(at - name), name);
            char *member = copy_text(at + 1);
            if (*at == '(' && *member)
                member[strlen(member) - 1] = '\0';
            note_member(context, archive, member);
            free(member);
            free(archive);
        }
    }
    strings_free(&lines);
}

/* The start of the next token, past any line markers. */
static const char *skip_to_token(const char *at)
{
    for (;; at += strcspn(at, "\n")) {
        at += strspn(at, BLANKS "\n");
        if (*at != '#' || at[-1] != '\n')
            return at;
    }
}

/* The text with adjacent strings joined, and their escaped quotes and tabs made plain. */
static char *with_plain_strings(const char *text)
{
    char *plain = allocate_zeroed(strlen(text) + 1, 1), *to = plain;
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1])
            *to++ = (char)(*++at == 't' ? ' ' : *at);
        else if (*at == '"' && *skip_to_token(at + 1) == '"')
            at = skip_to_token(at + 1);
        else
            *to++ = *at;
    }
    return plain;
}

static void add_directives(struct strbuf *directives, const char *text)
{
    for (const char *at = text; (at = strchr(at, '.')); at++) {
        const size_t length = strncasecmp(at, ".include", 8) == 0  ? 8
                              : strncasecmp(at, ".incbin", 7) == 0 ? 7
                                                                   : 0;
        if (!length || !is_one_of(at[length], BLANKS "\""))
            continue;
        const char *name = skip_blanks(at + length);
        name += *name == '"';
        strbuf_format(directives, "include \"%.*s\"\n", (int)strcspn(name, "\"\n"), name);
    }
}

bool note_assembler_files(struct build_context *context, const char *text,
                          const struct strings *words)
{
    struct strbuf directives = {0};
    char *plain = with_plain_strings(text);
    add_directives(&directives, plain);
    free(plain);
    if (!directives.length)
        return false;
    /* Among them are those of -Wa,-IFOLDER. */
    char *joined = strings_join(words, ",");
    struct strings options = strings_split(joined, ","), files = {0};
    included_files(strbuf_text(&directives), context->variant->folder, &options, &files);
    for (size_t i = 0; i < files.count; i++)
        build_note_read(context, files.items[i]);
    strings_free(&files);
    strings_free(&options);
    free(joined);
    strbuf_free(&directives);
    return true;
}

struct strings split_command(const char *text)
{
    struct strings words = {0};
    char *word = allocate_zeroed(strlen(text) + 1, 1);
    while (*(text += strspn(text, BLANKS "\r\n"))) {
        char *to = word;
        for (char quote = 0; *text && (quote || !is_one_of(*text, BLANKS "\r\n")); text++) {
            if (*text == '\\' && text[1])
                *to++ = *++text;
            else if (*text == quote)
                quote = 0;
            else if (!quote && is_one_of(*text, "\"'"))
                quote = *text;
            else
                *to++ = *text;
        }
        *to = '\0';
        strings_add(&words, word);
    }
    free(word);
    return words;
}

static void add_if_file(struct build_context *context, const char *name, struct strings *files)
{
    const bool is_response_file = *name == '@';
    const char *path = build_path(context, name + (is_response_file          ? 1
                                                   : starts_with(name, "-T") ? 2
                                                                             : 0));
    if (!is_file(path) || strings_find(files, path) >= 0)
        return;
    strings_add(files, path);
    char *text = is_response_file ? read_file(path, LARGEST_LIST, NULL) : NULL;
    struct strings words = split_command(text ? text : "");
    for (size_t i = 0; i < words.count; i++)
        add_named_files(context, words.items[i], files);
    strings_free(&words);
    free(text);
}

void add_named_files(struct build_context *context, const char *word, struct strings *files)
{
    /* A macro may name a file that the program is to write. */
    if (starts_with(word, "-D"))
        return;
    add_if_file(context, word, files);
    if (strchr(word, '='))
        add_if_file(context, strchr(word, '=') + 1, files);
    struct strings parts = strings_split(word, ",=");
    for (size_t i = 0; parts.count > 1 && i < parts.count; i++)
        add_if_file(context, parts.items[i], files);
    strings_free(&parts);
}
