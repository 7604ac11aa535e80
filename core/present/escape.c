#include "present/escape.h"

#include "util/memory.h"
#include "util/scan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_STEM = 100
};

static bool looks_like_formula(const char *text)
{
    /* Spreadsheets in East Asian locales take the full-width signs too. */
    static const char *const signs[] = {"=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (starts_with(text + strspn(text, " "), signs[i]))
            return true;
    return false;
}

void write_csv_text(FILE *to, const char *text)
{
    const bool quoted = strpbrk(text, ",;\" ") != NULL;
    if (quoted)
        putc('"', to);
    if (looks_like_formula(text))
        putc('\'', to);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', to);
        putc(*text, to);
    }
    if (quoted)
        putc('"', to);
}

static bool needs_backslash(const char *start, const char *at, const char *after_digits)
{
    if (strchr("\\`*_[]|~#$@{}^", *at))
        return true;
    if (starts_with(at, "://") || (*at == '.' && at - start >= 3 && !strncasecmp(at - 3, "www", 3)))
        return true; /* would become a link */
    if (at == start)
        return strchr("-+=:", *at) != NULL;
    return at == after_digits && strchr(".)", *at) && (at[1] == ' ' || !at[1]); /* a list */
}

void write_markdown_text(FILE *to, const char *text)
{
    text += strspn(text, " "); /* an indent would begin a block of code */
    const char *after_digits = text + strspn(text, "0123456789");
    for (const char *at = text; *at; at++) {
        const char *entity = *at == '<'   ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '&' ? "&amp;"
                                          : NULL;
        if (entity)
            fputs(entity, to);
        else
            fprintf(to, needs_backslash(text, at, after_digits) ? "\\%c" : "%c", *at);
    }
}

static const char *latex_name(char c)
{
    switch (c) {
    case '\\':
        return "\\textbackslash{}";
    case '^':
        return "\\textasciicircum{}";
    case '~':
        return "\\textasciitilde{}";
    case '<':
        return "\\textless{}";
    case '>':
        return "\\textgreater{}";
    case '|':
        return "\\textbar{}";
    case '`':
        return "\\textasciigrave{}";
    case '"':
        return "\\texttt{\\char34}";
    default:
        return NULL;
    }
}

void write_latex_text(FILE *to, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (latex_name(*at))
            fputs(latex_name(*at), to);
        else if (strchr("#$%&_{}", *at))
            fprintf(to, "\\%c", *at);
        else if (strchr("[]*", *at)) /* the \\ that ends the row before would take these */
            fprintf(to, "{%c}", *at);
        else if (strchr("-',", *at) && at[1] == *at) /* a ligature */
            fprintf(to, "%c{}", *at);
        else
            putc(*at, to);
    }
}

char *file_stem(const char *text)
{
    char *clean = clean_text(text);
    size_t length = 0;
    for (const char *at = clean; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        if (length >= LONGEST_STEM && (byte & 0xc0) != 0x80)
            break;
        if (isalnum(byte) || byte >= 0x80 || byte == '_' || (byte == '.' && at[1] != '.'))
            clean[length++] = *at;
        else if (length && clean[length - 1] != '-')
            clean[length++] = '-';
    }
    clean[length] = '\0';
    const char *trimmed = trim(clean, "-.");
    char *stem = copy_text(*trimmed ? trimmed : "chart");
    free(clean);
    return stem;
}
