#include "util/number_text.h"

#include "util/memory.h"
#include "util/scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *pooled(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    return pooled_from(pool, text);
}

const char *pooled_from(struct pool *pool, char *text)
{
    const char *copy = pool_copy(pool, text);
    free(text);
    return copy;
}

const char *pooled_pair(struct pool *pool, const char *first, const char *second)
{
    return pooled(pool, "%s%s%s", first, *first && *second ? ", " : "", second);
}

const char *pooled_list(struct pool *pool, const struct names *names, size_t most)
{
    const char *list = "";
    for (size_t i = 0; i < names->count && i < most; i++)
        list = pooled_pair(pool, list, names->items[i]);
    return names->count > most ? pooled(pool, "%s and %zu more", list, names->count - most) : list;
}

char *trim(char *text, const char *unwanted)
{
    text += strspn(text, unwanted);
    for (size_t length = strlen(text); length && strchr(unwanted, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

void add_once(struct names *names, const char *name)
{
    if (names_find(names, name) < 0)
        names_add(names, name);
}

bool has_any_case(const struct names *names, const char *name)
{
    return names_find_any_case(names, name) >= 0;
}

struct short_text count_text(double number)
{
    static const struct {
        const char *suffix;
        double size, from;
    } units[] = {{"T", 1e12, 1e12},      {"G", 1e9, 1e9},        {"M", 1e6, 1e6},
                 {"k", 1e3, 1e4},        {"Ti", 0x1p40, 0x1p40}, {"Gi", 0x1p30, 0x1p30},
                 {"Mi", 0x1p20, 0x1p20}, {"Ki", 0x1p10, 0x1p15}};
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.15g", number);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const double multiple = number / units[i].size;
        if (fabs(number) >= units[i].from && fabs(multiple) < 1e4 && multiple == floor(multiple)) {
            snprintf(out.text, sizeof out.text, "%.0f%s", multiple, units[i].suffix);
            break;
        }
    }
    return out;
}

struct short_text rounded_text(double number)
{
    struct short_text out;
    const double unit = pow(10, fmax(0, floor(log10(fabs(number))) - 2));
    if (fabs(number) >= 99.95 && fabs(number) < 1e6)
        snprintf(out.text, sizeof out.text, "%.0f", round(number / unit) * unit);
    else
        snprintf(out.text, sizeof out.text, "%#.3g", number);
    return out;
}

struct short_text seconds_text(double seconds)
{
    const struct short_text plain = si_text(seconds, "s");
    const char *micro = strstr(plain.text, "us");
    struct short_text out = plain;
    if (micro)
        snprintf(out.text, sizeof out.text, "%.*sµs", (int)(micro - plain.text), plain.text);
    return out;
}
