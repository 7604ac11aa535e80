#include "worker/engines/python_adapter.h"

#include "protocol/scratch.h"
#include "util/json.h"

#include <stdlib.h>

static adapter_ask_function *ask_python;
static adapter_run_function *run_python;

void adapter_attach(adapter_ask_function *ask, adapter_run_function *run)
{
    ask_python = ask;
    run_python = run;
}

static perflab_status status_of(perflab_case *c, const json_t *reply)
{
    struct problem *problem = problem_of(c);
    const char *failure = json_string_value(json_object_get(reply, "failure"));
    if (!reply)
        return perflab_fail(c, "Python's reply was garbled");
    if (!failure)
        return PERFLAB_OK;
    const char *message = get_text(reply, "message");
    if (text_equal(failure, "fresh")) {
        problem_needs_fresh_worker(problem, message);
        return PERFLAB_DECLINED;
    }
    problem->result.has_mistaken_call |= text_equal(failure, "mistake");
    const bool is_skipped = text_equal(failure, "skipped") || (text_equal(failure, "too large") &&
                                                               problem->instance->choice.searching);
    return is_skipped ? perflab_decline(c, "%s", message) : perflab_fail(c, "%s", message);
}

perflab_status adapter_ask(perflab_case *c, const char *kind, int code, json_t *request,
                           json_t **reply)
{
    request = request ? request : json_object();
    put_text(request, "kind", kind);
    put_integer(request, "code", code);
    char *text = json_dumps(request, JSON_COMPACT);
    json_t *answer = ask_python ? json_loads(ask_python(text), 0, NULL) : NULL;
    const char *lack = getenv(NO_PYTHON_VARIABLE);
    const perflab_status status =
        ask_python ? status_of(c, answer)
                   : perflab_decline(c, "%s", lack ? lack : "this worker has no Python");
    free(text);
    json_decref(request);
    if (reply && status == PERFLAB_OK)
        *reply = answer;
    else
        json_decref(answer);
    return status;
}

perflab_status adapter_run(perflab_case *c, int code, enum statement_key key, unsigned repeats,
                           double *seconds)
{
    *seconds = run_python(code, (int)key, repeats);
    return *seconds >= 0 ? PERFLAB_OK : adapter_ask(c, "failure", code, NULL, NULL);
}

void adapter_close(int code)
{
    char *request = format_text("{\"kind\": \"close\", \"code\": %d}", code);
    ask_python(request);
    free(request);
}
