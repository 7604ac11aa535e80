#include "present/wording.h"

#include "util/memory.h"
#include "util/number_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED = 6
};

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
