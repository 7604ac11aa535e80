/* From a worker's reply to a stored record. */
#include "supervisor/run_state.h"

#include "protocol/warning_codes.h"
#include "results/ceiling.h"
#include "supervisor/case_json.h"
#include "util/json.h"

#include <stdio.h>

/* Two measurements of one limit differ by about this much. */
#define ABOVE_ROOF 1.02
/* A cold call pays for the events around it too, which a batch of hot ones shares. */
#define LAUNCH_BOUND_COLD 3.0
#define LAUNCH_BOUND_HOT 1.0

enum {
    MOST_REMEASUREMENTS = 2
};

/* What fits in the cache may beat the memory roof, but never the arithmetic one. */
static bool is_above_roof(const struct ceiling *ceiling, const json_t *record)
{
    struct work work = work_read(record);
    if (reply_warns(record, WARNING_CACHE_RESIDENT))
        work.bytes = 0;
    return roof_of(ceiling, work, reply_seconds(record)).share > ABOVE_ROOF;
}

/* A ceiling may have been measured in a bad moment, so it gets another chance first. */
static void remeasure(struct run *run, int threads)
{
    if (run->remeasured[threads] == MOST_REMEASUREMENTS)
        return;
    run->remeasured[threads]++;
    progress_show(&run->progress, "measuring the ceilings again");
    host_measure_ceiling(run->host, threads);
    run->cannot_write |= !folder_save_run(&run->folder);
}

static void warn_by_ceilings(struct run *run, const struct plan_case *one, json_t *record)
{
    const int threads = host_threads(run->host, one);
    if (is_above_roof(host_ceiling(run->host, one->variant->gpu, threads), record))
        remeasure(run, threads);
    const struct ceiling *ceiling = host_ceiling(run->host, one->variant->gpu, threads);
    if (is_above_roof(ceiling, record))
        reply_add_warning(record, WARNING_ABOVE_ROOF);
    if (reply_seconds(record) <
        (one->hot ? LAUNCH_BOUND_HOT : LAUNCH_BOUND_COLD) * ceiling->launch_seconds)
        reply_add_warning(record, WARNING_LAUNCH_BOUND);
}

static void announce_failure(struct run *run, const struct plan_case *one,
                             const union value *values, const json_t *record)
{
    char *text = case_text(one);
    char *tuning = one->searched ? case_tuning_text(one, values) : NULL;
    progress_clear(&run->progress);
    complain("%s: %s%s%s: %s: %s", one->experiment->name, text, tuning ? " " : "",
             tuning ? tuning : "", status_name(reply_status(record)), reply_message(record));
    free(tuning);
    free(text);
    run->any_failed = true;
}

bool run_store(struct run *run, const struct plan_case *one, const union value *values, int round,
               enum search_phase phase, json_t *reply)
{
    if (!reply || !plan_files_unchanged(run->plan, one)) {
        json_decref(reply);
        return false;
    }
    json_t *record = case_record(run->plan, run->host, one, values);
    put_integer(record, "round", round);
    put_integer(record, "host", (long long)run->folder.run.host_count - 1);
    if (phase != PHASE_NONE)
        put_text(record, "phase", phase_name(phase));
    reply_fill_record(reply, record);
    json_decref(reply);
    if (reply_is_ok(record))
        warn_by_ceilings(run, one, record);
    if (reply_failed(record))
        announce_failure(run, one, values, record);
    run->cannot_write = run->cannot_write || !folder_append(&run->folder, record);
    json_decref(record);
    return !run->cannot_write;
}
