#include "ini/diagnostics.h"

#include "util/memory.h"
#include "util/scan.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_KEPT = 100,
    MOST_LISTED = 24
};

struct diagnostic {
    int line;
    char *text;
};

static void keep(struct diagnostics *diagnostics, int line, char *text)
{
    /* A default in [run] is read once for each experiment, but is wrong only once. */
    for (size_t i = 0; i < diagnostics->count; i++) {
        if (text_equal(diagnostics->items[i].text, text)) {
            free(text);
            return;
        }
    }
    APPEND(diagnostics->items, diagnostics->count);
    size_t at = diagnostics->count - 1;
    for (; at > 0 && diagnostics->items[at - 1].line > line; at--)
        diagnostics->items[at] = diagnostics->items[at - 1];
    diagnostics->items[at] = (struct diagnostic){line, text};
}

/* Text pasted from a web page or a word processor looks right in the message that refuses it. */
static const char *lookalike_hint(const char *cause)
{
    static const char *const hints[][2] = {
        {"\u00a0", " (it holds a no-break space)"},
        {"\u202f", " (it holds a no-break space)"},
        {"\u200b", " (it holds an invisible space)"},
        {"\u201c", " (use straight quotes)"},
        {"\u2018", " (use straight quotes)"},
        {"\u2013", " (use a plain hyphen, or .. for a range)"},
        {"\u2212", " (use a plain hyphen)"},
        {"\u2026", " (use .. for a range)"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (strstr(cause, hints[i][0]))
            return hints[i][1];
    return "";
}

static char *placed_text(struct place place, const char *key, const char *format, va_list arguments)
{
    char *cause = vformat_text(format, arguments);
    char *where = place.line ? format_text("%s:%d", place.file, place.line) : copy_text(place.file);
    char *text = format_text("%s: %s%s%s%s", where, key ? key : "", key ? ": " : "", cause,
                             lookalike_hint(cause));
    char *clean = clean_text(text);
    free(text);
    free(where);
    free(cause);
    return clean;
}

void doubt(struct diagnostics *diagnostics, struct place place, const char *key, const char *format,
           ...)
{
    if (diagnostics->doubts.count == MOST_KEPT)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *text = placed_text(place, key, format, arguments);
    va_end(arguments);
    add_once(&diagnostics->doubts, text);
    free(text);
}

void doubt_thousands(struct diagnostics *diagnostics, struct place place, const char *key,
                     const char *text)
{
    const int digits = (int)strspn(text, DIGITS);
    if (digits >= 1 && digits <= 3 && *text != '0' && text_equal(text + digits, ".000"))
        doubt(diagnostics, place, key, "%s is read as %.*s; for thousands write %.*s_000", text,
              digits, text, digits, text);
}

void diagnose(struct diagnostics *diagnostics, struct place place, const char *key,
              const char *format, ...)
{
    diagnostics->raised++;
    if (diagnostics->count == MOST_KEPT)
        keep(diagnostics, INT_MAX, copy_text("further errors are not shown"));
    if (diagnostics->count > MOST_KEPT)
        return;
    va_list arguments;
    va_start(arguments, format);
    keep(diagnostics, place.line, placed_text(place, key, format, arguments));
    va_end(arguments);
}

void diagnose_unknown(struct diagnostics *diagnostics, struct place place, const char *key,
                      const char *what, const char *typed, const struct strings *known)
{
    char *name = copy_text(typed);
    make_lower_case(name);
    const bool was_misread = map_get(&diagnostics->misread_names, name);
    free(name);
    if (was_misread || diagnostics->count > MOST_KEPT) {
        diagnostics->raised++;
        return;
    }
    const char *nearest = strings_nearest(known, typed);
    const bool all = known->count <= MOST_LISTED;
    char *list =
        strings_join(&(struct strings){known->items, all ? known->count : MOST_LISTED}, ", ");
    if (nearest)
        diagnose(diagnostics, place, key, "unknown %s '%.80s'; did you mean '%s'?", what, typed,
                 nearest);
    else if (known->count)
        diagnose(diagnostics, place, key, "unknown %s '%.80s'; choose from %s%s", what, typed, list,
                 all ? "" : ", ...");
    else
        diagnose(diagnostics, place, key, "unknown %s '%.80s'; there are none", what, typed);
    free(list);
}

void note_misread_name(struct diagnostics *diagnostics, const char *name)
{
    char *lower = copy_text(name);
    make_lower_case(lower);
    map_put(&diagnostics->misread_names, lower, diagnostics);
    free(lower);
}

char *diagnostics_take(struct diagnostics *diagnostics)
{
    struct strings lines = {0};
    for (size_t i = 0; i < diagnostics->count; i++)
        *APPEND(lines.items, lines.count) = diagnostics->items[i].text;
    char *text = strings_join(&lines, "\n");
    strings_free(&lines);
    free(diagnostics->items);
    strings_free(&diagnostics->doubts);
    map_free(&diagnostics->misread_names);
    *diagnostics = (struct diagnostics){0};
    return text;
}

bool diagnostics_report(struct diagnostics *diagnostics)
{
    const size_t count = diagnostics->count;
    for (size_t i = 0; i < diagnostics->doubts.count; i++)
        complain("warning: %s", diagnostics->doubts.items[i]);
    for (size_t i = 0; i < count; i++)
        complain("%s", diagnostics->items[i].text);
    free(diagnostics_take(diagnostics));
    return count > 0;
}
