/* perflab-worker [PLUGIN.so]: answers the supervisor's requests, one JSON line each way. */
#include "protocol/reply.h"
#include "protocol/wire.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/paths.h"
#include "worker/check/variant_state.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/engines.h"
#include "worker/engines/loader.h"
#include "worker/engines/python_adapter.h"
#include "worker/engines/toolchain.h"
#include "worker/problem/services.h"
#include "worker/serve.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

static json_t *serve_describe(struct session *session, const struct request *request)
{
    (void)request;
    return json_pack("{ss so}", "status", "ok", "plugin", loader_describe(session->loaded));
}

static json_t *serve_identify(struct session *session, const struct request *request)
{
    (void)request;
    json_t *reply = reply_new(STATUS_OK, "");
    note_plugin_libraries(session->loaded);
    put_code_identity(reply);
    return reply;
}

static json_t *serve_check_file(struct session *session, const struct request *request)
{
    const perflab_plugin *plugin = &session->loaded->plugin;
    struct problem *problem = problem_new(session->loaded, &(struct problem_spec){0});
    if (plugin->check_file &&
        plugin->check_file(&problem->c, request->file.param, request->file.path) != PERFLAB_OK)
        problem->result.status = STATUS_ERROR;
    json_t *reply = problem_reply(problem);
    problem_free(problem);
    return reply;
}

static json_t *serve_drop(struct session *session, const struct request *request)
{
    session_drop_other_problem(session, &request->one);
    return reply_new(STATUS_OK, "");
}

/* What a plugin prints under a perturbation test would only mislead. */
static json_t *serve_silently(json_t *(*service)(struct session *, const struct request *),
                              struct session *session, const struct request *request)
{
    const int heard = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    const int unheard = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(unheard, STDOUT_FILENO);
    dup2(unheard, STDERR_FILENO);
    json_t *reply = service(session, request);
    fflush(stdout);
    dup2(heard, STDOUT_FILENO);
    dup2(heard, STDERR_FILENO);
    close(heard);
    close(unheard);
    return reply;
}

static json_t *serve(struct session *session, const char *load_problem,
                     const struct request *request)
{
    static const struct {
        json_t *(*serve)(struct session *session, const struct request *request);
        bool needs_plugin, perturbs, skips_libraries;
    } services[REQUEST_UNKNOWN] = {
        [REQUEST_HOST] = {serve_host},
        [REQUEST_CEILING] = {serve_ceiling},
        [REQUEST_DESCRIBE] = {serve_describe, true, .skips_libraries = true},
        [REQUEST_IDENTIFY] = {serve_identify, true},
        [REQUEST_CHECK_FILE] = {serve_check_file, true, .skips_libraries = true},
        [REQUEST_DECLARE] = {serve_declare, true, .skips_libraries = true},
        [REQUEST_COMPILE] = {serve_compile, true, .skips_libraries = true},
        [REQUEST_MEASURE] = {serve_measure, true},
        [REQUEST_AUDIT] = {serve_audit, true},
        [REQUEST_CALL] = {serve_call, true},
        [REQUEST_PERTURB] = {serve_perturb, true, .perturbs = true},
        [REQUEST_TEST_TERMS] = {serve_test_terms, true, .perturbs = true},
        [REQUEST_TEST_STAGING] = {serve_test_staging, true, .perturbs = true},
        [REQUEST_TRACE] = {serve_trace, true, .perturbs = true},
        [REQUEST_TIMELINE] = {serve_timeline, true},
        [REQUEST_COUNT] = {serve_count, true},
        [REQUEST_LOCATE] = {serve_locate, true},
        [REQUEST_SAMPLE] = {serve_sample, true},
        [REQUEST_PROFILE] = {serve_profile, true},
        [REQUEST_HOLD] = {serve_hold, true},
        [REQUEST_BURST] = {serve_burst, true},
        [REQUEST_RELEASE] = {serve_release, true},
        [REQUEST_DROP] = {serve_drop, true},
    };
    if (request->kind == REQUEST_UNKNOWN)
        return reply_new(STATUS_ERROR, "the worker is from another release of perflab");
    if (services[request->kind].needs_plugin && !session->loaded)
        return reply_new(STATUS_ERROR, load_problem);
    if (session->loaded && !services[request->kind].skips_libraries) {
        const double start = seconds_now();
        loader_open_libraries(session->loaded);
        session->start_seconds += seconds_now() - start;
    }
    return services[request->kind].perturbs
               ? serve_silently(services[request->kind].serve, session, request)
               : services[request->kind].serve(session, request);
}

/* glibc raises these limits as large blocks are freed, so that one variant's frees would spare the
 * next its page faults. Every variant gets them as a long-running program ends up with them. */
static void steady_the_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

static void note_compiler(const struct loaded_plugin *loaded, const char *path)
{
    char *compilers = toolchain_compilers(path);
    char *name = format_text("%s compiler", loaded->plugin.name);
    if (compilers)
        put_text(services_libraries(), name, compilers);
    free(name);
    free(compilers);
}

static int serve_all(int argc, char **argv, double start, bool may_restart)
{
    FILE *requests = fdopen(WORKER_CHANNEL, "r");
    if (!requests) {
        complain("perflab-worker is started by perflab, not by hand");
        return 2;
    }
    const pid_t self = getpid();
    steady_the_heap();
    /* The inherited affinity mask is read before a plugin's libraries can change it. */
    threads_all();
    char *load_problem = NULL;
    struct session session = {.loaded = argc > 1 ? loader_load(argv[1], &load_problem) : NULL};
    if (session.loaded && may_restart)
        toolchain_adopt_openmp(argv[1], argv);
    if (session.loaded)
        note_compiler(session.loaded, argv[1]);
    fcntl(WORKER_CHANNEL, F_SETFD, FD_CLOEXEC);
    session.start_seconds = seconds_now() - start;
    char *line = NULL;
    size_t capacity = 0;
    for (bool heard = true; heard && getline(&line, &capacity, requests) > 0;) {
        json_t *message = json_loads(line, 0, NULL);
        const struct request request = request_decode(message);
        if (request.spec && !load_problem &&
            !(session.loaded = engines_add_sections(session.loaded, request.spec)))
            load_problem = copy_text("the worker cannot read the file's sections");
        json_t *reply = serve(&session, load_problem, &request);
        /* A child that the plugin forked and did not end comes this way too. */
        if (getpid() != self)
            _exit(EXIT_FAILURE);
        fflush(stdout);
        reply_put_number(reply, request.number);
        heard = protocol_send(WORKER_CHANNEL, reply);
        json_decref(reply);
        json_decref(message);
    }
    session_free(&session);
    free(line);
    free(load_problem);
    fclose(requests);
    return 0;
}

int main(int argc, char **argv)
{
    return serve_all(argc, argv, seconds_now(), true);
}

/* The entry of perflab-worker.so. `start_seconds` have gone into starting Python. */
__attribute__((visibility("default"))) int perflab_serve_in_python(int argc, char **argv,
                                                                   adapter_ask_function *ask,
                                                                   adapter_run_function *run,
                                                                   double start_seconds);

int perflab_serve_in_python(int argc, char **argv, adapter_ask_function *ask,
                            adapter_run_function *run, double start_seconds)
{
    set_path_of_self(argv[0]);
    adapter_attach(ask, run);
    return serve_all(argc, argv, seconds_now() - start_seconds, false);
}
