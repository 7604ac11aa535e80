#include "results/record_turns.h"

#include "protocol/reply.h"
#include "protocol/warning_codes.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/stats.h"

void turn_totals_add(struct turn_totals *totals, const json_t *reply)
{
    const double samples = get_number(reply, "samples"), least = reply_min_seconds(reply);
    totals->least = totals->samples > 0 ? fmin(totals->least, least) : least;
    totals->samples += samples;
    totals->seconds += samples * get_number(json_object_get(reply, "seconds"), "mean");
}

void record_put_turns(json_t *record, const double *times, size_t count,
                      const struct turn_totals *totals, double max_noise)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(times[i]));
    json_object_set_new(record, "turn_seconds", list);
    if (!totals)
        return;
    if (!json_object_get(record, "first_seconds"))
        json_object_set(record, "first_seconds", json_object_get(record, "seconds"));
    const struct interval interval = interval_of_rounds(times, count);
    json_t *seconds = json_object();
    put_number(seconds, "median", interval.median);
    put_number(seconds, "min", totals->least);
    put_number(seconds, "mean", totals->seconds / totals->samples);
    put_number(seconds, "ci_low", interval.low);
    put_number(seconds, "ci_high", interval.high);
    json_object_set_new(record, "seconds", seconds);
    json_object_set(record, "sample_seconds", list);
    put_integer(record, "samples", (long long)totals->samples);
    /* With so few samples, the first measurement could not tell. */
    if (reply_warns(record, WARNING_FEW_SAMPLES) &&
        (interval.high - interval.low) / 2 > max_noise * interval.median)
        reply_add_warning(record, WARNING_NOISY);
    reply_remove_warning(record, WARNING_FEW_SAMPLES);
}

bool record_has_turns(const json_t *record)
{
    return json_object_get(record, "turn_seconds");
}

void record_take_failure(json_t *record, const json_t *reply)
{
    static const char *const taken[] = {"status",         "error",
                                        "tolerance",      "outputs",
                                        "fingerprints",   "seconds",
                                        "sample_seconds", "download_seconds",
                                        "upload_seconds", "with_transfers_seconds",
                                        "kept_from"};
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        if (json_object_set(record, taken[i], json_object_get(reply, taken[i])) != 0)
            json_object_del(record, taken[i]);
    char *message =
        format_text("right at first, but when measured again: %s", reply_message(reply));
    put_text(record, "message", message);
    free(message);
}
