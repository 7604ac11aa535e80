#include "present/wording.h"

#include "util/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED = 6
};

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

void add_ratio(struct phrase *phrase, struct interval ratio)
{
    phrase_add(phrase, times_text(ratio.median).text);
    if (ratio.low > 0 && isfinite(ratio.high))
        phrase_format(phrase, " (%s to %s)", times_text(ratio.low).text,
                      times_text(ratio.high).text);
}

void add_fields(struct phrase *phrase, const struct fields *fields)
{
    for (size_t i = 0; i < fields->count; i++)
        phrase_format(phrase, "%s%s=%s", i ? " " : "", fields->items[i].name,
                      fields->items[i].text);
}

static void add_set_fields(struct phrase *phrase, const struct fields *fields)
{
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].is_set)
            phrase_format(phrase, " %s=%s", fields->items[i].name, fields->items[i].text);
}

void add_settings(struct phrase *phrase, const struct record *record)
{
    add_set_fields(phrase, &record->params);
    add_set_fields(phrase, &record->tuning);
    if (!text_equal(record->cache, "cold"))
        phrase_format(phrase, " cache=%s", record->cache);
}

void add_variant(struct phrase *phrase, const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    phrase_add(phrase, record->variant);
    if (record->threads)
        phrase_format(phrase, " (%d thread%s)", record->threads, plural(record->threads));
}

void add_case(struct phrase *phrase, const struct outcome *outcome)
{
    phrase_format(phrase, "%s: ", outcome->record->experiment);
    add_variant(phrase, outcome);
    add_settings(phrase, outcome->record);
}

void add_reason(struct phrase *phrase, const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    phrase_format(phrase, ": %s", status_name(record->status));
    if (outcome->round_count > 1)
        phrase_format(phrase, " in round %d", record->round);
    if (*record->message)
        phrase_format(phrase, ": %s", record->message);
    else if (record->error > record->tolerance)
        phrase_format(phrase, ": error %s, tolerance %s", error_text(record->error).text,
                      error_text(record->tolerance).text);
}

void add_some(struct phrase *phrase, const struct names *names, const char *separator)
{
    for (size_t i = 0; i < names->count && i < MOST_LISTED; i++)
        phrase_format(phrase, "%s%s", i ? separator : "", names->items[i]);
    if (names->count > MOST_LISTED)
        phrase_format(phrase, " and %zu more", names->count - MOST_LISTED);
}

void names_take(struct names *names, struct phrase *phrase)
{
    *APPEND(names->items, names->count) = phrase_take(phrase);
}

const char *roof_name(const struct outcome *outcome)
{
    if (!isfinite(outcome->roof.share))
        return "";
    return outcome->roof.memory_bound ? "memory" : outcome->record->work.unit;
}
