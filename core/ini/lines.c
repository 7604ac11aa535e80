#include "ini/lines.h"

#include "ini/statement_text.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>
#include <string.h>

size_t naming_prefix_length(const char *key)
{
    const size_t length = strcspn(key, ".") + 1;
    return strncasecmp(key, "label.", 6) == 0 || strncasecmp(key, "data.", 5) == 0 ? length : 0;
}

size_t key_length(const struct line_reader *reader, const char *line)
{
    size_t named = reader->is_code ? 0 : naming_prefix_length(line);
    if (named) {
        named += quoted_length(line + named);
        named += strcspn(line + named, "=");
        if (line[named])
            return named;
    }
    static const char characters[] = LETTERS DIGITS BLANKS "_-.,/()";
    size_t length = strspn(line, characters);
    while (reader->is_code && starts_with(line + length, "::"))
        length += 2 + strspn(line + length + 2, characters);
    const bool assigns = line[length] == ':' || (line[length] == '=' && line[length + 1] != '=');
    return assigns ? length : 0;
}

/* In a title or a label, "GPU #2" is more likely text than a comment. */
static bool holds_prose(const char *key)
{
    char *name = trimmed_copy(key, strcspn(key, "=:"));
    const bool prose =
        strcasestr(name, "title") || strcasestr(name, "label") || strcasestr(name, "caption");
    free(name);
    return prose;
}

static size_t length_before_comment(const char *text, bool prose)
{
    size_t i = 0;
    while (text[i]) {
        const char before = i ? text[i - 1] : ' ';
        const bool is_text = prose && text[i] == '#' && text[i + 1] && text[i + 1] != ' ';
        if (is_one_of(text[i], ";#") && is_one_of(before, BLANKS) && !is_text)
            break;
        const bool opens = is_one_of(before, BLANKS ",(=:") && !(prose && i > strspn(text, BLANKS));
        const size_t quoted = opens ? quoted_length(text + i) : 0;
        i += quoted ? quoted : 1;
    }
    return i;
}

bool reads_back_bare(const char *key, const char *value)
{
    const size_t length = strlen(value);
    return length && !is_one_of(value[0], BLANKS) && !is_one_of(value[length - 1], BLANKS) &&
           !is_quoted(value) && length_before_comment(value, holds_prose(key)) == length;
}

/* One line of the file that is neither blank nor a comment. */
struct piece {
    char *text; /* trimmed; NULL at the end of the file */
    size_t indent;
    bool follows_blank;
};

static struct piece next_piece(struct line_reader *reader)
{
    for (bool follows_blank = false; *reader->rest;) {
        const char *line = reader->rest;
        const size_t length = strcspn(line, "\n");
        const size_t indent = strspn(line, BLANKS);
        reader->rest += length + (line[length] == '\n');
        reader->place.line++;
        if (indent < length && !is_one_of(line[indent], ";#"))
            return (struct piece){trimmed_copy(line, length), indent, follows_blank};
        follows_blank |= indent == length;
    }
    return (struct piece){0};
}

/* A line that grows piece by piece. It is never empty, and never ends in a blank. */
struct joined {
    char *text;
    size_t length;
};

static void trim_end(struct joined *line)
{
    while (line->length > 1 && is_one_of(line->text[line->length - 1], BLANKS))
        line->length--;
}

static void join(struct joined *line, char first, const char *rest, size_t length)
{
    *APPEND(line->text, line->length) = first;
    for (size_t i = 0; i < length; i++)
        *APPEND(line->text, line->length) = rest[i];
    trim_end(line);
}

static bool ends_in_backslash(const struct joined *line)
{
    return line->length > 1 && line->text[line->length - 1] == '\\' &&
           is_one_of(line->text[line->length - 2], BLANKS ",");
}

/* In code, a backslash joins whatever follows, but for a blank line. */
static bool continues(const struct line_reader *reader, const struct joined *line, size_t indent,
                      const struct piece *next)
{
    if (next->text && reader->is_code && ends_in_backslash(line))
        return !next->follows_blank;
    if (!next->text || next->text[0] == '[' || key_length(reader, next->text))
        return false;
    return next->indent > indent || line->text[line->length - 1] == ',' || ends_in_backslash(line);
}

/* Indented under a baseline, threads=1 could belong to it or be a key of its own. */
static bool could_be_binding(const struct line_reader *reader, const struct piece *first,
                             const struct piece *next)
{
    const size_t key = next->text ? key_length(reader, next->text) : 0;
    return key && next->indent > first->indent && strncasecmp(first->text, "baseline", 8) == 0 &&
           !is_one_of(first->text[8], LETTERS DIGITS "_") && next->text[key] == '=' &&
           strcspn(next->text, BLANKS) > key;
}

static void join_continuations(struct line_reader *reader, const struct piece *first,
                               struct joined *line, bool prose)
{
    for (bool more = true; more;) {
        struct line_reader ahead = *reader;
        const struct piece next = next_piece(&ahead);
        more = continues(reader, line, first->indent, &next);
        if (more) {
            *reader = ahead;
            line->length -= ends_in_backslash(line);
            trim_end(line);
            join(line, ' ', next.text, length_before_comment(next.text, prose));
        } else if (could_be_binding(reader, first, &next)) {
            diagnose(reader->diagnostics, ahead.place, NULL,
                     "'%.80s' could be a key or part of the baseline above; move it up to that "
                     "line, or indent it like that line",
                     next.text);
        }
        free(next.text);
    }
    line->length -= reader->is_code && ends_in_backslash(line);
    trim_end(line);
}

static char *join_statement(struct line_reader *reader, const struct piece *first, size_t key)
{
    const char *rest = skip_blanks(first->text + key + 1);
    char *value =
        statement_read(reader, rest, first->indent, first->indent + (size_t)(rest - first->text));
    char *line = format_text("%.*s%s", (int)key + 1, first->text, value);
    free(value);
    free(first->text);
    return line;
}

char *next_line(struct line_reader *reader, struct place *start)
{
    const struct piece first = next_piece(reader);
    if (!first.text)
        return NULL;
    *start = reader->place;
    const size_t key = key_length(reader, first.text);
    if (reader->is_code && statement_key_named(first.text, key) >= 0)
        return join_statement(reader, &first, key);
    const bool prose = key && !reader->is_code && holds_prose(first.text);
    const size_t head = key ? key + 1 : 0;
    struct joined line = {0};
    const size_t length = head + length_before_comment(first.text + head, prose);
    join(&line, first.text[0], first.text + 1, length - 1);
    if (key)
        join_continuations(reader, &first, &line, prose);
    APPEND(line.text, line.length);
    free(first.text);
    return line.text;
}
