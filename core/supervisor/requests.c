/* What a run asks of its worker. */
#include "supervisor/run_state.h"

#include "supervisor/case_json.h"
#include "supervisor/signals.h"
#include "util/json.h"

static void note_libraries(struct run *run, json_t *reply)
{
    json_t *known = json_object_get(run->host, "libraries");
    const size_t before = json_object_size(known);
    json_object_update(known, json_object_get(reply, "libraries"));
    json_object_del(reply, "libraries");
    if (json_object_size(known) != before && !folder_save_run(&run->folder))
        run->cannot_write = true;
}

/* A request of its own, so that a crash in teardown is not laid on the next case. The problem is
 * kept if `next`, which may be NULL, has the same one. */
static void drop_problem(struct run *run, json_t *next)
{
    const struct plan_case *last = run->last_measured;
    if (!run->worker.pid || interrupted())
        return;
    json_t *reply = worker_ask(&run->worker, last->experiment->plugin->path, "drop", next,
                               last->experiment->settings.timeout);
    if (reply_failed(reply)) {
        char *text = case_text(last);
        progress_clear(&run->progress);
        complain("%s: in the plugin's teardown after %s: %s", last->experiment->name, text,
                 get_text(reply, "message"));
        free(text);
        run->any_failed = true;
    }
    json_decref(reply);
}

json_t *run_measure(struct run *run, const struct plan_case *one, json_t *request)
{
    const char *plugin = one->experiment->plugin->path;
    drop_problem(run, text_equal(run->worker.plugin, plugin) ? request : NULL);
    if (interrupted() || run->cannot_write)
        return NULL;
    run->last_measured = one;
    json_t *reply =
        worker_ask(&run->worker, plugin, "measure", request, one->experiment->settings.timeout);
    if (reply)
        note_libraries(run, reply);
    return reply;
}

void run_stop_worker(struct run *run)
{
    drop_problem(run, NULL);
    worker_stop(&run->worker);
}
