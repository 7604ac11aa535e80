#include "run/preflight.h"

#include "supervisor/case_json.h"
#include "supervisor/machine.h"
#include "supervisor/signals.h"
#include "supervisor/worker_pool.h"
#include "tuner/tuner.h"
#include "util/memory.h"

#include <math.h>

#define LOADING_SECONDS 60.0

struct findings {
    struct host *host;
    struct strings mistakes;
    bool has_mistaken_call;
};

static void take_reply(void *context, const struct pool_job *job, const json_t *reply)
{
    struct findings *findings = context;
    host_note_code(findings->host, reply_code(reply));
    /* Faulty statements cost only their variant, but are told of at once. */
    findings->has_mistaken_call |= reply_has_mistaken_call(reply);
    if ((reply_has_mistaken_call(reply) || reply_has_faulty_statements(reply)) &&
        strings_find(&findings->mistakes, reply_message(reply)) < 0) {
        strings_add(&findings->mistakes, reply_message(reply));
        complain("%s: %s", job->name, reply_message(reply));
    }
}

static void compile(struct worker_pool *pool, const struct host *host, const struct plan_case *one,
                    const char *name)
{
    char *obstacle = host_obstacle(host, one);
    if (obstacle) {
        free(obstacle);
        return;
    }
    union value *values = tuner_some_configuration(one);
    struct request request = case_request(REQUEST_COMPILE, host, one, values);
    request.one.searching = one->searched;
    free(values);
    pool_send(pool, (struct pool_job){one, copy_text(name), one->experiment->settings.timeout},
              request);
}

bool preflight(const struct plan *plan, const bool *is_chosen, struct host *host,
               struct worker *on_gpu)
{
    struct findings findings = {.host = host};
    struct worker_pool pool = {host->cpu.cores, take_reply, .context = &findings};
    /* A driver's compiler needs its device, which may take only one process at a time. */
    struct worker_pool in_driver = {1, take_reply, .context = &findings};
    struct map seen = {0};
    for (size_t i = 0; i < plan->case_count && !interrupted(); i++) {
        const struct plan_case *one = &plan->cases[i];
        const struct plugin_info *plugin = one->experiment->plugin;
        if (is_chosen[i] && *plugin->path && !map_get(&seen, plugin->name)) {
            map_put(&seen, plugin->name, one);
            const double timeout = fmax(LOADING_SECONDS, one->experiment->settings.timeout);
            pool_send(&pool, (struct pool_job){one, copy_text(plugin->name), timeout},
                      (struct request){.kind = REQUEST_IDENTIFY});
        }
        char *name = format_text("%s:%s", plugin->name, one->variant->name);
        if (is_chosen[i] && one->variant->spec && !map_get(&seen, name)) {
            map_put(&seen, name, one);
            compile(backend_info(one->variant->backend)->compiles_in_driver ? &in_driver : &pool,
                    host, one, name);
        }
        free(name);
    }
    if (on_gpu)
        host_measure_ceiling(host, 0, on_gpu);
    pool_finish(&pool);
    pool_finish(&in_driver);
    map_free(&seen);
    strings_free(&findings.mistakes);
    return !findings.has_mistaken_call;
}
