/* What a run asks of its worker. */
#include "supervisor/run_state.h"

#include "supervisor/case_json.h"
#include "supervisor/isolation.h"
#include "supervisor/machine_failure.h"
#include "supervisor/signals.h"
#include "supervisor/waiting_workers.h"

/* A request of its own, so that a crash in teardown is not laid on the next case. The problem is
 * kept if `next`, which may be NULL, has the same one. */
static void drop_problem(struct run *run, const struct case_request *next)
{
    const struct plan_case *last = run->last_measured;
    if (!run->worker.pid || !last || interrupted())
        return;
    const struct request request = {REQUEST_DROP, .one = next ? *next : (struct case_request){0}};
    json_t *reply = worker_ask(&run->worker, last->experiment->plugin, &request,
                               last->experiment->settings.timeout);
    if (reply_failed(reply)) {
        char *text = case_text(last);
        progress_clear(&run->progress);
        char *failure = format_text("%s: in the workload's teardown after %s: %s",
                                    last->experiment->name, text, reply_message(reply));
        complain("%s", failure);
        host_note_failure(run->host, failure);
        run->cannot_write |= !folder_save_run(&run->folder);
        free(failure);
        free(text);
        run->any_failed = true;
    }
    json_decref(reply);
}

bool run_accepts(struct run *run, const struct plan_case *one, const json_t *reply)
{
    if (failed_for_storage(reply)) {
        char *text = case_text(one);
        progress_clear(&run->progress);
        complain("%s: %s: %s", one->experiment->name, text, reply_message(reply));
        free(text);
        return false;
    }
    const size_t known = run->host->inputs.count + host_code_count(run->host);
    const char *changed = host_note_sources(run->host, reply_sources(reply));
    for (size_t i = 0; !changed && i < run->folder.run.host_count; i++)
        changed = host_changed_code(run->folder.run.hosts[i], reply_code(reply));
    if (changed) {
        progress_clear(&run->progress);
        complain("%s has changed since the start, and results of two versions must not be mixed",
                 changed);
        return false;
    }
    host_note_code(run->host, reply_code(reply));
    if ((host_note_libraries(run->host, reply_libraries(reply)) ||
         run->host->inputs.count + host_code_count(run->host) > known) &&
        !folder_save_run(&run->folder))
        run->cannot_write = true;
    return true;
}

json_t *run_measure(struct run *run, const struct plan_case *one, struct request request)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    drop_problem(run, run->worker.plugin == plugin ? &request.one : NULL);
    json_t *reply = NULL;
    if (!interrupted() && !run->cannot_write) {
        run->last_measured = one;
        reply = ask_and_test(&run->worker, one, request, &run->tests);
    }
    case_request_free(&request);
    /* A plugin without check_file refuses a file in its setup. */
    if (one->experiment->settings.skips_refused && reply_status(reply) == STATUS_ERROR &&
        reply_ended_in_setup(reply))
        reply_put_status(reply, STATUS_SKIPPED);
    if (!run_accepts(run, one, reply)) {
        json_decref(reply);
        return NULL;
    }
    /* A tool that lacked memory, processes or descriptors seldom says so. */
    if (reply && reply_status(reply) == STATUS_ERROR)
        reply_put_retry(reply);
    if (reply_is_ok(reply))
        run_warn_by_ceilings(run, one, reply);
    return reply;
}

static void stop_own_worker(struct run *run)
{
    drop_problem(run, NULL);
    worker_dismiss(&run->worker);
}

void run_stop_worker(struct run *run)
{
    stop_own_worker(run);
    stop_waiting_workers();
}

void run_isolate(struct run *run, const struct plan_case *one)
{
    if (run->worker.pid && case_needs_fresh_worker(&run->worker, run->last_measured, one))
        stop_own_worker(run);
}

bool run_can_repeat(const struct run *run, const struct record *record)
{
    return record->status == STATUS_OK && record->place >= 0 &&
           record->place < (double)run->plan->case_count &&
           text_equal(record->host->hostname, run->host->hostname);
}

struct request run_request_again(const struct run *run, enum request_kind kind,
                                 const struct case_line *line)
{
    const struct plan_case *one = &run->plan->cases[line->place];
    struct request request = case_request(kind, run->host, one, one->values);
    request_retune(&request, one->experiment->plugin, case_line_tuning(line));
    request_retune(&request, one->experiment->plugin, reply_choices(line->record));
    return request;
}

bool run_has_same_code(struct run *run, const struct plan_case *one, const json_t *reply)
{
    return plan_files_unchanged(run->plan, one) &&
           !host_note_sources(run->host, reply_sources(reply));
}
