#include "ini/statement_text.h"

#include "util/memory.h"
#include "util/scan.h"
#include "util/strbuf.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const statement_keys[STATEMENT_KEY_COUNT] = {"setup",    "stage", "run",   "collect",
                                                         "teardown", "init",  "verify"};

int statement_key_named(const char *key, size_t length)
{
    char *name = trimmed_copy(key, length);
    int found = STATEMENT_KEY_COUNT - 1;
    while (found >= 0 && strcasecmp(name, statement_keys[found]) != 0)
        found--;
    free(name);
    return found;
}

static const char *after_line(const char *line)
{
    const char *end = line + strcspn(line, "\n");
    return *end ? end + 1 : end;
}

static bool is_blank(const char *line)
{
    return strspn(line, BLANKS) == strcspn(line, "\n");
}

/* In C these stand in the first column, where they would otherwise be the file's comments. */
static bool is_directive(const char *line)
{
    static char *names[] = {"pragma", "if",    "ifdef",  "ifndef", "elif",
                            "else",   "endif", "define", "undef",  "include"};
    line = skip_blanks(line);
    char *name =
        *line == '#' ? trimmed_copy(line + 1, strspn(line + 1, LETTERS DIGITS "_-.")) : NULL;
    const bool is = name && strings_find(&(struct strings){names, COUNT_OF(names)}, name) >= 0;
    free(name);
    return is;
}

/* Where the last line ends that is indented further than the key. Blank lines and the file's own
 * comments may stand between such lines. Lowers `*margin` to their least indent. */
static const char *end_of_statement(const char *line, size_t indent, size_t *margin)
{
    const char *end = line;
    for (; *line; line = after_line(line)) {
        const size_t blanks = strspn(line, BLANKS);
        if (blanks <= indent && is_directive(line))
            end = after_line(line);
        if (is_blank(line) || (blanks <= indent && is_one_of(line[blanks], ";#")))
            continue;
        if (blanks <= indent)
            break;
        *margin = blanks < *margin ? blanks : *margin;
        end = after_line(line);
    }
    return end;
}

char *statement_read(struct line_reader *reader, const char *first, size_t indent, size_t column)
{
    size_t margin = *first ? column : SIZE_MAX;
    const char *end = end_of_statement(reader->rest, indent, &margin);
    struct strbuf value = {0};
    strbuf_add(&value, first);
    for (; reader->rest < end; reader->rest = after_line(reader->rest), reader->place.line++) {
        const char *line = reader->rest;
        size_t length = strcspn(line, "\n");
        while (length && is_one_of(line[length - 1], BLANKS))
            length--;
        const size_t blanks = strspn(line, BLANKS);
        const size_t start = !length              ? 0
                             : blanks > indent    ? margin
                             : is_directive(line) ? blanks
                                                  : length;
        strbuf_format(&value, "\n%.*s", (int)(length - start), line + start);
    }
    return strbuf_take(&value);
}

char *statement_lines(const char *key, const char *value)
{
    const int column = (int)(strlen(key) + strlen(" = "));
    struct strbuf text = {0};
    strbuf_format(&text, "%s =", key);
    for (const char *line = value; *line; line = after_line(line)) {
        const int length = (int)strcspn(line, "\n"), blanks = line == value ? 1 : column;
        strbuf_format(&text, "%s%*s%.*s", line == value ? "" : "\n", length ? blanks : 0, "",
                      length, line);
    }
    return strbuf_take(&text);
}
