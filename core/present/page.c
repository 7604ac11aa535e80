#include "present/page.h"

#include "util/quantity.h"
#include "util/scan.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <wchar.h>

enum {
    NARROWEST_PAGE = 40,
    USUAL_PAGE = 100 /* for a file or a pipe; also the longest line of prose that is easy to read */
};

size_t page_width(FILE *to)
{
    const char *setting = getenv("COLUMNS");
    int64_t width = 0;
    if (!setting || parse_integer(setting, &width) || width <= 0) {
        struct winsize window = {0};
        ioctl(fileno(to), TIOCGWINSZ, &window);
        width = window.ws_col ? window.ws_col : USUAL_PAGE;
    }
    return width < NARROWEST_PAGE ? NARROWEST_PAGE : (size_t)width;
}

static size_t character_bytes(const char *text)
{
    size_t bytes = 1;
    while ((text[bytes] & 0xc0) == 0x80)
        bytes++;
    return bytes;
}

/* perflab writes UTF-8 whatever the user's locale is, and itself stays in the C locale. */
static size_t character_columns(const char *text)
{
    static locale_t utf8;
    if (!(*text & 0x80))
        return 1;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    wchar_t character = 0;
    const int columns =
        mbtowc(&character, text, character_bytes(text)) > 0 ? wcwidth(character) : -1;
    uselocale(before);
    return columns < 0 ? 1 : (size_t)columns;
}

size_t text_columns(const char *text, size_t bytes)
{
    size_t columns = 0;
    for (size_t at = 0; at < bytes; at += character_bytes(text + at))
        columns += character_columns(text + at);
    return columns;
}

/* Whether the space at `text + at` stands between a number and its unit, as in "1.20 ms". */
static bool precedes_unit(const char *text, size_t at)
{
    const char *word = text + at + 1;
    const size_t length = strspn(word, LETTERS "/");
    return is_one_of(text[at - 1], DIGITS) && length && word[length - 1] == 's' &&
           (length == 1 || word[length - 2] == '/' || (length == 2 && is_one_of(*word, "mun")));
}

size_t line_bytes(const char *text, size_t width)
{
    size_t at = 0, columns = 0, at_space = 0, at_sign = 0;
    for (; text[at]; at += character_bytes(text + at)) {
        if (at && text[at] == ' ' && text[at - 1] != ' ' && !precedes_unit(text, at))
            at_space = at;
        else if (at > 1 && is_one_of(text[at - 1], "/-_,:") && !is_one_of(text[at], DIGITS))
            at_sign = at;
        columns += character_columns(text + at);
        if (at && columns > width)
            return at_space ? at_space : 2 * at_sign > at ? at_sign : at;
    }
    return at;
}

void print_wrapped(FILE *to, const char *lead, const char *text)
{
    const size_t indent = text_columns(lead, strlen(lead)), page = page_width(to);
    const size_t width = (page < USUAL_PAGE ? page : USUAL_PAGE) - indent;
    fputs(lead, to);
    for (text += strspn(text, " "); *text;) {
        size_t bytes = line_bytes(text, width);
        /* A path stays whole, so that it can be copied. */
        if (*text == '/' && bytes < strcspn(text, " "))
            bytes = strcspn(text, " ");
        fwrite(text, 1, bytes, to);
        text += bytes + strspn(text + bytes, " ");
        if (*text)
            fprintf(to, "\n%*s", (int)indent, "");
    }
    putc('\n', to);
}
