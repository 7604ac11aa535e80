#include "present/wording.h"

#include "ini/core_keys.h"
#include "protocol/warning_codes.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED = 6
};

void add_ratio(struct strbuf *to, struct interval ratio)
{
    strbuf_add(to, times_text(ratio.median).text);
    if (ratio.low > 0 && isfinite(ratio.high))
        strbuf_format(to, " (%s to %s)", times_text(ratio.low).text, times_text(ratio.high).text);
}

const char *key_label(const struct varying_keys *varying, const struct key *key)
{
    return outline_spelling(varying->part->experiment, key->name);
}

void add_fields(struct strbuf *to, const struct fields *fields)
{
    for (size_t i = 0; i < fields->count; i++)
        strbuf_format(to, "%s%s=%s", i ? " " : "", fields->items[i].label, fields->items[i].text);
}

static void add_set_fields(struct strbuf *to, const struct fields *fields)
{
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].is_set)
            strbuf_format(to, " %s=%s", fields->items[i].label, fields->items[i].text);
}

void add_settings(struct strbuf *to, const struct record *record)
{
    add_set_fields(to, &record->params);
    add_set_fields(to, &record->tuning);
    if (!text_equal(record->cache, "cold"))
        strbuf_format(to, " cache=%s", record->cache);
    if (record_names_transfers(record))
        strbuf_format(to, " " TRANSFER_KEY "=%s", record->transfer_memory);
}

void add_variant(struct strbuf *to, const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    strbuf_add(to, record->variant);
    if (*manner_text(outcome).text)
        strbuf_format(to, " (%s)", manner_text(outcome).text);
}

void add_case(struct strbuf *to, const struct outcome *outcome)
{
    strbuf_format(to, "%s: ", outcome->record->experiment);
    add_variant(to, outcome);
    add_settings(to, outcome->record);
}

void add_suspicions(struct strbuf *to, const struct strings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        if (warning_makes_suspect(warnings->items[i]))
            strbuf_format(to, ": %s: %s", warnings->items[i],
                          warning_explanation(warnings->items[i]));
}

void add_reason(struct strbuf *to, const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    if (outcome->suspect) {
        struct strings warnings = outcome_warnings(outcome);
        strbuf_add(to, ": suspect");
        add_suspicions(to, &warnings);
        strings_free(&warnings);
        return;
    }
    strbuf_format(to, ": %s", status_name(record->status));
    if (outcome->round_count > 1)
        strbuf_format(to, " in round %d", record->round);
    if (*record->message)
        strbuf_format(to, ": %s", record->message);
    else if (record->error > record->tolerance)
        strbuf_format(to, ": error %s, tolerance %s", error_text(record->error).text,
                      error_text(record->tolerance).text);
}

void add_some(struct strbuf *to, const struct strings *names, const char *separator)
{
    for (size_t i = 0; i < names->count && i < MOST_LISTED; i++)
        strbuf_format(to, "%s%s", i ? separator : "", names->items[i]);
    if (names->count > MOST_LISTED)
        strbuf_format(to, " and %zu more", names->count - MOST_LISTED);
}

void add_listed(struct strbuf *to, const struct strings *names)
{
    const bool has_last = names->count > 1 && names->count <= MOST_LISTED;
    add_some(to, &(struct strings){names->items, names->count - has_last}, ", ");
    if (has_last)
        strbuf_format(to, " and %s", names->items[names->count - 1]);
}

const char *shortfall_text(const struct study *study)
{
    return study->missing_records         ? "The run is unfinished."
           : study->results->run.is_shard ? "This is only one shard of the run."
                                          : "";
}

void names_take(struct strings *names, struct strbuf *to)
{
    *APPEND(names->items, names->count) = strbuf_take(to);
}

const char *roof_name(const struct outcome *outcome)
{
    if (!isfinite(outcome->roof.share))
        return "";
    if (outcome->roof.cache)
        return outcome->roof.cache->name;
    return outcome->roof.memory_bound ? "memory" : outcome->record->work.unit;
}

struct short_text commit_text(const struct host *host)
{
    enum {
        SHORT_HASH = 7,
        FULL_HASH = 40
    };
    const size_t digits = strspn(host->commit, "0123456789abcdef");
    const size_t skipped = digits >= FULL_HASH ? digits : 0;
    char *whole =
        format_text("%.*s%.30s", skipped ? SHORT_HASH : 0, host->commit, host->commit + skipped);
    char *clean = clean_text(whole);
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%s", clean);
    free(clean);
    free(whole);
    return out;
}

void add_version(struct strbuf *to, const struct results *results)
{
    struct strings parts = {0};
    for (size_t i = 0; i < results->run.host_count; i++) {
        const struct host *host = results->run.hosts[i];
        char *tag = format_text("tag %s", host->tag);
        char *commit = format_text("commit %s", commit_text(host).text);
        if (*host->tag)
            add_once(&parts, tag);
        if (*host->commit)
            add_once(&parts, commit);
        free(tag);
        free(commit);
    }
    add_some(to, &parts, ", ");
    strings_free(&parts);
}
