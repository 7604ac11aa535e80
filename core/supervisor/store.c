/* From a worker's reply to a stored record. */
#include "supervisor/run_state.h"

#include "protocol/warning_codes.h"
#include "results/roof.h"
#include "supervisor/case_json.h"
#include "util/json.h"
#include "util/number_text.h"

#include <stdio.h>

/* Two measurements of one limit differ by about this much. */
#define ABOVE_ROOF 1.02
/* A cold call pays for the events around it too, which a batch of hot ones shares. */
#define LAUNCH_BOUND_COLD 3.0
#define LAUNCH_BOUND_HOT 1.0

enum {
    MOST_REMEASUREMENTS = 2
};

struct short_text run_key(const struct run *run, const struct plan_case *one)
{
    struct short_text key;
    snprintf(key.text, sizeof key.text, "%td", one - run->plan->cases);
    return key;
}

static double median_seconds(const json_t *record)
{
    return get_number(json_object_get(record, "seconds"), "median");
}

/* What fits in the cache may beat the memory roof, but never the arithmetic one. */
static bool is_above_roof(const json_t *ceiling, const json_t *record)
{
    const struct work work = {
        reply_warns(record, WARNING_CACHE_RESIDENT) ? 0 : get_number(record, "bytes"),
        get_number(record, "executed_ops"), get_text(record, "unit"),
        get_number(record, "copy_share")};
    return roof_of(ceiling, work, median_seconds(record)).share > ABOVE_ROOF;
}

/* A ceiling may have been measured in a bad moment, so it gets another chance first. */
static void remeasure(struct run *run, int threads)
{
    char key[16];
    snprintf(key, sizeof key, "%d", threads);
    const long long times = get_integer(run->remeasured, key);
    if (times >= MOST_REMEASUREMENTS)
        return;
    put_integer(run->remeasured, key, times + 1);
    progress_show(&run->progress, "measuring the ceilings again");
    host_measure_ceiling(run->host, threads);
    run->cannot_write |= !folder_save_run(&run->folder);
}

static void warn_by_ceilings(struct run *run, const struct plan_case *one, json_t *record)
{
    const int threads = host_threads(run->host, one);
    const json_t *ceiling = ceiling_find(run->host, one->variant->gpu, threads);
    json_t *warnings = json_object_get(record, "warnings");
    if (is_above_roof(ceiling, record))
        remeasure(run, threads);
    if (is_above_roof(ceiling, record))
        add_unique_text(warnings, WARNING_ABOVE_ROOF);
    if (median_seconds(record) <
        (one->hot ? LAUNCH_BOUND_HOT : LAUNCH_BOUND_COLD) * get_number(ceiling, "launch_seconds"))
        add_unique_text(warnings, WARNING_LAUNCH_BOUND);
}

static void announce_failure(struct run *run, const struct plan_case *one, const json_t *record)
{
    char *text = case_text(one);
    char *tuning = one->searched ? json_dumps(json_object_get(record, "tuning"), 0) : NULL;
    progress_clear(&run->progress);
    complain("%s: %s%s%s: %s: %s", one->experiment->name, text, tuning ? " " : "",
             tuning ? tuning : "", get_text(record, "status"), get_text(record, "message"));
    free(tuning);
    free(text);
    run->any_failed = true;
}

bool run_store(struct run *run, const struct plan_case *one, const union value *values, int round,
               const char *phase, json_t *reply)
{
    if (!reply || !plan_files_unchanged(run->plan, one)) {
        json_decref(reply);
        return false;
    }
    json_t *record = case_record(run->plan, run->host, one, values);
    put_integer(record, "round", round);
    put_integer(record, "host",
                (long long)json_array_size(json_object_get(run->folder.run, "hosts")) - 1);
    if (phase)
        put_text(record, "phase", phase);
    json_object_del(reply, "in_setup");
    json_object_update(record, reply);
    json_decref(reply);
    if (reply_is_ok(record))
        warn_by_ceilings(run, one, record);
    if (reply_failed(record))
        announce_failure(run, one, record);
    run->cannot_write = run->cannot_write || !folder_append(&run->folder, record);
    json_decref(record);
    return !run->cannot_write;
}
