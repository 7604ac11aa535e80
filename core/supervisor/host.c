#include "supervisor/host.h"

#include "results/roof.h"
#include "supervisor/signals.h"
#include "supervisor/worker_process.h"
#include "util/json.h"
#include "util/quantity.h"

#include <time.h>

#define PROBE_TIMEOUT_SECONDS 300.0

enum {
    MOST_GPUS = 1024
};

bool device_choice_read(const char *text, struct device_choice *choice)
{
    int64_t index = 0;
    *choice = (struct device_choice){.cpu_only = text_equal(text, "cpu")};
    if (!text || choice->cpu_only)
        return true;
    choice->gpu_only =
        text_equal(text, "gpu") || (starts_with(text, "gpu:") && !parse_integer(text + 4, &index) &&
                                    index >= 0 && index < MOST_GPUS);
    choice->gpu_index = (int)index;
    if (!choice->gpu_only)
        complain("--device takes cpu, gpu or gpu:N, not '%s'", text);
    return choice->gpu_only;
}

static json_t *ask_once(const char *ask, json_t *request)
{
    struct worker worker = {0};
    json_t *reply = worker_ask(&worker, NULL, ask, request, PROBE_TIMEOUT_SECONDS);
    worker_stop(&worker);
    json_decref(request);
    return reply;
}

/* A driver that crashes or hangs must not take the CPU's cases with it. */
static json_t *ask_for_host(int gpu_index, bool with_gpu)
{
    json_t *reply = ask_once("host", with_gpu ? json_pack("{si}", "gpu_index", gpu_index) : NULL);
    if (!with_gpu || !reply_failed(reply))
        return reply;
    json_t *without = ask_once("host", NULL);
    char *problem = format_text("starting CUDA: %s", get_text(reply, "message"));
    if (reply_is_ok(without))
        put_text(json_object_get(without, "host"), "gpu_problem", problem);
    free(problem);
    json_decref(reply);
    return without;
}

static json_t *new_host(const json_t *described)
{
    char started[32];
    struct tm utc;
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    json_t *host = json_pack("{ss ss}", "perflab", PACKAGE_VERSION, "started", started);
    json_object_update(host, (json_t *)described);
    json_object_set_new(host, "plugins", json_object());
    json_object_set_new(host, "inputs", json_object());
    json_object_set_new(host, "ceilings", json_array());
    return host;
}

json_t *host_describe(struct device_choice choice, bool with_gpu)
{
    json_t *reply = ask_for_host(choice.gpu_index, with_gpu);
    const json_t *described = json_object_get(reply, "host");
    json_t *host = NULL;
    if (reply_failed(reply))
        complain("cannot describe this machine: %s", get_text(reply, "message"));
    else if (reply && with_gpu && choice.gpu_only && !host_has_gpu(described))
        complain("--device asks for a GPU, but %s", get_text(described, "gpu_problem"));
    else if (reply)
        host = new_host(described);
    json_decref(reply);
    return host;
}

bool host_has_gpu(const json_t *host)
{
    const json_t *gpu = json_object_get(host, "gpu");
    return json_is_object(gpu);
}

int host_threads(const json_t *host, const struct plan_case *one)
{
    if (one->variant->gpu)
        return 0;
    return one->threads == ALL_THREADS ? (int)get_integer(json_object_get(host, "cpu"), "cores")
                                       : one->threads;
}

char *host_obstacle(const json_t *host, const struct plan_case *one)
{
    if (one->variant->gpu && !host_has_gpu(host))
        return format_text("no usable GPU: %s", get_text(host, "gpu_problem"));
    if (*one->variant->unavailable)
        return format_text("%s", one->variant->unavailable);
    const long long limit = get_integer(json_object_get(host, "cpu"), "threads_limit");
    if (host_threads(host, one) > limit)
        return format_text("more threads than the %lld that this process may use", limit);
    return NULL;
}

/* Rates keep their larger value, and times their smaller. */
static void keep_best(json_t *best, const char *name, json_t *again)
{
    const char *key = NULL;
    json_t *value = NULL;
    size_t index = 0;
    if (json_is_object(best)) {
        json_object_update_missing(best, again);
        json_object_foreach (best, key, value)
            keep_best(value, key, json_object_get(again, key));
    } else if (json_is_array(best) && json_array_size(best) == json_array_size(again)) {
        json_array_foreach (best, index, value)
            keep_best(value, name, json_array_get(again, index));
    } else if (json_is_real(best) && json_is_real(again)) {
        const double a = json_real_value(best);
        const double b = json_real_value(again);
        json_real_set(best, strstr(name, "seconds") ? fmin(a, b) : fmax(a, b));
    }
}

void host_measure_ceiling(json_t *host, int threads)
{
    if (interrupted())
        return;
    const json_int_t index = get_integer(json_object_get(host, "gpu"), "index");
    json_t *reply =
        ask_once("ceiling", json_pack("{si sI}", "threads", threads, "gpu_index", index));
    json_t *measured = json_object_get(reply, "ceiling");
    json_t *earlier = ceiling_find(host, threads == 0, threads);
    if (reply_failed(reply))
        complain("no ceilings for the %s: %s", threads ? "CPU" : "GPU", get_text(reply, "message"));
    else if (earlier)
        keep_best(earlier, "", measured);
    else if (measured)
        json_array_append(json_object_get(host, "ceilings"), measured);
    json_decref(reply);
}
