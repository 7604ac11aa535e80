/* From a worker's reply to a stored record. */
#include "supervisor/run_state.h"

#include "supervisor/case_json.h"
#include "util/json.h"

#include <stdio.h>

void run_announce_failure(struct run *run, const struct plan_case *one, const union value *values,
                          const json_t *record)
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

void run_keep_open(struct run *run, const struct plan_case *one, enum search_phase phase,
                   json_t *record)
{
    struct open_record *open = &run->records[one - run->plan->cases];
    if (phase == PHASE_SEARCH || one->experiment->settings.rounds > 1)
        return;
    json_decref(open->json);
    open->json = json_incref(record);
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
    if (reply_failed(record))
        run_announce_failure(run, one, values, record);
    run_keep_open(run, one, phase, record);
    run->cannot_write = run->cannot_write || !folder_append(&run->folder, record);
    json_decref(record);
    return !run->cannot_write;
}
