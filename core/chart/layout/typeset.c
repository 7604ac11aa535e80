#include "chart/layout/typeset.h"

#include "util/memory.h"

#include <string.h>

/* In thousandths, from the space to the tilde. */
static const short WIDTHS[] = {
    278, 278, 355, 556, 556, 889, 667, 222, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 222, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584};

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* A character's first byte carries its width: two bytes are mostly letters, more are wide. */
static double byte_width(char at)
{
    const unsigned char byte = (unsigned char)at;
    if (byte >= ' ' && byte <= '~')
        return WIDTHS[byte - ' '] / 1000.0;
    return byte >= 0xe0 ? 1 : byte >= 0xc0 ? 0.62 : 0;
}

double text_width(const char *text)
{
    double width = 0;
    for (; *text; text++)
        width += byte_width(*text);
    return width;
}

/* The bytes of as many whole characters as fit, and of one at least. */
static size_t fitting_length(const char *text, double width)
{
    size_t length = 0;
    for (; text[length]; length++) {
        width -= byte_width(text[length]);
        if (width < -1e-9 && length && !continues_character(text[length]))
            break;
    }
    return length;
}

char *text_shortened(const char *text, double width)
{
    if (text_width(text) <= width + 1e-9)
        return copy_text(text);
    const double half = (width - text_width("…")) / 2;
    const size_t head = fitting_length(text, half);
    const char *tail = text + strlen(text);
    for (double used = 0; tail > text + head && (used += byte_width(tail[-1])) <= half;)
        tail--;
    while (continues_character(*tail))
        tail++;
    return format_text("%.*s…%s", (int)head, text, tail);
}

/* The last space up to `length` that does not split "n = 4", or else `length`. */
static size_t last_break(const char *text, size_t length)
{
    for (size_t at = length; at > 0; at--)
        if (text[at] == ' ' && text[at - 1] != '=' && text[at + 1] != '=')
            return at;
    return length;
}

struct strings text_wrapped(const char *text, double width, size_t most)
{
    struct strings lines = {0};
    while (*(text += strspn(text, " ")) && lines.count + 1 < most) {
        size_t length = fitting_length(text, width);
        if (text[length])
            length = last_break(text, length);
        strings_format(&lines, "%.*s", (int)length, text);
        text += length;
    }
    if (*text)
        *APPEND(lines.items, lines.count) = text_shortened(text, width);
    return lines;
}
