/* Repeats a request for as long as its reply asks for that. */
#include "supervisor/worker_process.h"

#include "supervisor/machine_failure.h"
#include "supervisor/waiting_workers.h"

enum {
    MOST_MOVES = 4,
    STUDY_TIMEOUTS = 17 /* a study runs the reference up to 16 times */
};

/* The waiting workers may hold memory that it needed, or a GPU that takes only one process. */
static bool may_lack_room(const json_t *reply)
{
    const enum case_status status = reply_status(reply);
    return reply && status != STATUS_OK &&
           (reply_is_to_retry(reply) || (status == STATUS_ERROR && reply_ended_in_setup(reply)));
}

/* The reference and the variant may each need a process without the other's libraries. */
static json_t *ask_where_it_fits(struct worker *worker, const struct plugin_info *plugin,
                                 const struct request *request, double timeout)
{
    exchange_worker(worker, plugin, request);
    for (int moves = 0;; moves++) {
        worker_send(worker, plugin, request);
        json_t *reply = worker_receive(worker, timeout);
        const bool has_more_room = may_lack_room(reply) && stop_waiting_workers();
        if (!(has_more_room || reply_wants_fresh_worker(reply)) || moves == MOST_MOVES)
            return reply;
        json_decref(reply);
        worker_stop(worker);
    }
}

json_t *worker_ask(struct worker *worker, const struct plugin_info *plugin,
                   const struct request *request, double timeout)
{
    json_t *reply = ask_where_it_fits(worker, plugin, request, timeout);
    struct request again = *request;
    again.one.studies |= reply_wanted_studies(reply);
    if (again.one.studies == request->one.studies || request->kind == REQUEST_BURST ||
        request->kind == REQUEST_RELEASE)
        return reply;
    /* If the variant is not reached, the study has failed or has confirmed the first reply. */
    json_t *second = worker_ask(worker, plugin, &again, STUDY_TIMEOUTS * timeout);
    const bool stands = reply_ended_in_setup(second) && !failed_for_storage(second);
    json_decref(stands ? second : reply);
    return stands ? reply : second;
}
