#include "run/preflight.h"

#include "supervisor/case_json.h"
#include "supervisor/machine.h"
#include "supervisor/signals.h"
#include "tuner/tuner.h"

#include <math.h>

#define LOADING_SECONDS 60.0

static json_t *compile(const struct host *host, struct worker *worker, const struct plan_case *one)
{
    union value *values = tuner_some_configuration(one);
    struct request request = case_request(REQUEST_COMPILE, host, one, values);
    request.one.searching = one->searched;
    json_t *reply = host_ask(host, worker, one, request, NULL);
    free(values);
    return reply;
}

bool preflight(const struct plan *plan, const bool *is_chosen, struct host *host)
{
    struct worker worker = {0};
    struct map compiled = {0};
    struct strings mistakes = {0};
    bool fine = true;
    for (size_t i = 0; i < plan->case_count && !interrupted(); i++) {
        const struct plan_case *one = &plan->cases[i];
        const struct plugin_info *plugin = one->experiment->plugin;
        if (is_chosen[i] && *plugin->path && !map_get(&compiled, plugin->name)) {
            map_put(&compiled, plugin->name, one);
            json_t *reply = worker_ask(&worker, plugin, &(struct request){.kind = REQUEST_IDENTIFY},
                                       fmax(LOADING_SECONDS, one->experiment->settings.timeout));
            host_note_code(host, reply_code(reply));
            json_decref(reply);
        }
        char *key = format_text("%s:%s", plugin->name, one->variant->name);
        if (is_chosen[i] && one->variant->spec && !map_get(&compiled, key)) {
            map_put(&compiled, key, one);
            json_t *reply = compile(host, &worker, one);
            host_note_code(host, reply_code(reply));
            /* Faulty statements cost only their variant, but are told of at once. */
            fine &= !reply_has_mistaken_call(reply);
            if ((reply_has_mistaken_call(reply) || reply_has_faulty_statements(reply)) &&
                strings_find(&mistakes, reply_message(reply)) < 0) {
                strings_add(&mistakes, reply_message(reply));
                complain("%s: %s", key, reply_message(reply));
            }
            json_decref(reply);
        }
        free(key);
    }
    worker_stop(&worker);
    map_free(&compiled);
    strings_free(&mistakes);
    return fine;
}
