#include "util/number_text.h"

#include "util/memory.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct short_text si_text(double value, const char *unit)
{
    static const char *const prefixes[] = {"p", "n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
    struct short_text out = {"-"};
    if (!isfinite(value))
        return out;
    size_t prefix = 4;
    const bool grows = strcmp(unit, "s") != 0; /* nobody reads kiloseconds */
    for (; grows && fabs(value) >= 999.5 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        value /= 1000;
    for (; value != 0 && fabs(value) < 0.9995 && prefix > 0; prefix--)
        value *= 1000;
    const int decimals = value == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    if (fabs(value) < 1e6)
        snprintf(out.text, sizeof out.text, "%.*f %s%s", decimals, value, prefixes[prefix], unit);
    else
        snprintf(out.text, sizeof out.text, "%.3g %s%s", value, prefixes[prefix], unit);
    return out;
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

struct short_text times_text(double ratio)
{
    struct short_text out = {""};
    if (!isfinite(ratio) || ratio <= 0)
        return out;
    const int decimals = ratio < 0.995 ? 1 - (int)floor(log10(ratio / 0.995))
                                       : 2 - (int)floor(log10(fmax(ratio / 0.9995, 1)));
    if (ratio < 1e-4 || ratio >= 1e7)
        snprintf(out.text, sizeof out.text, "%.2ex", ratio);
    else
        snprintf(out.text, sizeof out.text, "%.*fx", decimals > 0 ? decimals : 0, ratio);
    return out;
}

struct short_text percent_text(double share)
{
    struct short_text out = {""};
    const double percent = 100 * share;
    if (isfinite(percent) && percent < 0.05)
        snprintf(out.text, sizeof out.text, "<0.1%%");
    else if (isfinite(percent))
        snprintf(out.text, sizeof out.text, percent < 9.95 ? "%.1f%%" : "%.6g%%",
                 percent < 9.95 ? percent : round(percent));
    return out;
}

struct short_text error_text(double error)
{
    struct short_text out = {""};
    if (error == 0)
        return (struct short_text){"0"};
    if (!isfinite(error))
        return out;
    snprintf(out.text, sizeof out.text, "%.1e", error);
    char *exponent = strchr(out.text, 'e') + 2;
    if (*exponent == '0')
        memmove(exponent, exponent + 1, strlen(exponent));
    return out;
}

struct short_text shortest_text(double number)
{
    struct short_text out;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, number);
        if (strtod(out.text, NULL) == number)
            break;
    }
    return out;
}

struct short_text exact_text(double value)
{
    struct short_text out = {""};
    if (fabs(value) < 1e18 && value == floor(value))
        snprintf(out.text, sizeof out.text, "%lld", (long long)value);
    else if (isfinite(value))
        out = shortest_text(value);
    return out;
}

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}
