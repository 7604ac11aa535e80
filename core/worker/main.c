/* perflab-worker [PLUGIN.so]: answers the supervisor's requests, one JSON line each way. */
#include "protocol/wire.h"
#include "util/json.h"
#include "util/memory.h"
#include "worker/device/threads.h"
#include "worker/kernels.h"
#include "worker/serve.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static json_t *serve_describe(struct session *session, const json_t *request)
{
    (void)request;
    return json_pack("{ss so}", "status", "ok", "plugin", loader_describe(session->loaded));
}

static json_t *serve_check_file(struct session *session, const json_t *request)
{
    const perflab_plugin *plugin = &session->loaded->plugin;
    struct problem *problem = problem_new(session->loaded, &(struct problem_spec){0});
    if (plugin->check_file && plugin->check_file(&problem->c, get_text(request, "param"),
                                                 get_text(request, "path")) != PERFLAB_OK)
        problem->status = STATUS_ERROR;
    json_t *reply = problem_reply(problem);
    problem_free(problem);
    return reply;
}

/* Fills the kernel cache ahead of the worker that measures. */
static json_t *serve_compile(struct session *session, const json_t *request)
{
    const struct problem_spec spec = problem_spec_of(request);
    struct problem *problem = problem_new(session->loaded, &spec);
    problem->tuning = json_object_get(request, "tuning");
    problem->searching = get_flag(request, "searching");
    const perflab_variant *variant = loader_variant(session->loaded, get_text(request, "variant"));
    const perflab_module module =
        variant ? loader_module(session->loaded, variant) : (perflab_module){0};
    struct compiled compiled = {0};
    if (module.source)
        kernels_compile(problem, &module, (int)get_integer(request, "capability"), &compiled);
    json_t *reply = problem_reply(problem);
    free(compiled.image);
    problem_free(problem);
    return reply;
}

static json_t *serve_drop(struct session *session, const json_t *request)
{
    session_drop_other_problem(session, request);
    return json_pack("{ss}", "status", "ok");
}

static json_t *serve(struct session *session, const char *load_problem, const json_t *request)
{
    static const struct {
        const char *name;
        json_t *(*serve)(struct session *session, const json_t *request);
        bool needs_plugin;
    } services[] = {
        {"host", serve_host, false},        {"ceiling", serve_ceiling, false},
        {"describe", serve_describe, true}, {"check_file", serve_check_file, true},
        {"compile", serve_compile, true},   {"measure", serve_measure, true},
        {"audit", serve_audit, true},       {"hold", serve_hold, true},
        {"burst", serve_burst, true},       {"let_go", serve_let_go, true},
        {"drop", serve_drop, true},
    };
    const char *refusal = "the worker is from another release of perflab";
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        if (!text_equal(services[i].name, get_text(request, "ask")))
            continue;
        if (session->loaded || !services[i].needs_plugin)
            return services[i].serve(session, request);
        refusal = load_problem;
    }
    return json_pack("{ss so}", "status", "error", "message", json_clean_string(refusal));
}

int main(int argc, char **argv)
{
    FILE *requests = fdopen(WORKER_CHANNEL, "r");
    if (!requests) {
        complain("perflab-worker is started by perflab, not by hand");
        return 2;
    }
    fcntl(WORKER_CHANNEL, F_SETFD, FD_CLOEXEC);
    /* The inherited affinity mask is read before a plugin's libraries can change it. */
    threads_all();
    char *load_problem = NULL;
    struct session session = {.loaded = argc > 1 ? loader_load(argv[1], &load_problem) : NULL};
    char *line = NULL;
    size_t capacity = 0;
    for (bool heard = true; heard && getline(&line, &capacity, requests) > 0;) {
        json_t *request = json_loads(line, 0, NULL);
        json_t *reply = serve(&session, load_problem, request);
        fflush(stdout);
        heard = protocol_send(WORKER_CHANNEL, reply);
        json_decref(reply);
        json_decref(request);
    }
    problem_free(session.problem);
    names_free(&session.warmed);
    free(line);
    free(load_problem);
    fclose(requests);
    return 0;
}
