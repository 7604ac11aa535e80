#include "supervisor/machine.h"

#include "supervisor/case_json.h"
#include "supervisor/perturbation.h"
#include "supervisor/signals.h"
#include "util/memory.h"
#include "util/quantity.h"

#define PROBE_TIMEOUT_SECONDS 300.0

enum {
    MOST_GPUS = 1024
};

/* "NAME" or "NAME:N". */
static bool names_device(const char *text, const char *name, int *index)
{
    const size_t length = strlen(name);
    int64_t number = 0;
    if (!starts_with(text, name) || !text[length])
        return text_equal(text, name);
    if (text[length] != ':' || parse_integer(text + length + 1, &number) || number < 0 ||
        number >= MOST_GPUS)
        return false;
    *index = (int)number;
    return true;
}

bool device_choice_read(const char *text, struct device_choice *choice)
{
    *choice = (struct device_choice){.cpu_only = text_equal(text, "cpu"), .index = ANY_DEVICE};
    if (!text || choice->cpu_only)
        return true;
    choice->gpu_only = !starts_with(text, "cpu,");
    const char *gpu = choice->gpu_only ? text : text + strlen("cpu,");
    choice->backends = text_equal(gpu, "gpu")                        ? EITHER_BACKEND
                       : names_device(gpu, "gpu", &choice->index)    ? CUDA_BACKEND
                       : names_device(gpu, "opencl", &choice->index) ? OPENCL_BACKEND
                                                                     : 0;
    if (!choice->backends)
        complain("--device takes cpu, gpu, gpu:N, opencl or opencl:N, not '%s'; cpu,opencl and the "
                 "like take both",
                 text);
    return choice->backends;
}

unsigned plan_backends(const struct plan *plan)
{
    unsigned backends = 0;
    for (size_t i = 0; i < plan->case_count; i++)
        backends |= (unsigned)plan->cases[i].variant->gpu << plan->cases[i].variant->backend;
    return backends;
}

/* `kept` may be NULL. */
static json_t *ask_once(enum request_kind kind, struct device_request device, struct worker *kept,
                        const struct plugin_info *plugin)
{
    struct worker own = {0};
    json_t *reply = worker_ask(kept ? kept : &own, plugin,
                               &(struct request){kind, .device = device}, PROBE_TIMEOUT_SECONDS);
    worker_stop(&own);
    return reply;
}

/* A driver that crashes or hangs must not take the CPU's cases with it. */
static struct host *ask_for_host(struct device_request device, struct worker *kept,
                                 const struct plugin_info *plugin)
{
    json_t *reply = ask_once(REQUEST_HOST, device, kept, plugin);
    struct host *host = reply_is_ok(reply) ? host_begin(reply_host(reply)) : NULL;
    if (reply_failed(reply) && !device.gpu)
        complain("cannot describe this machine: %s", reply_message(reply));
    if (reply_failed(reply) && device.gpu &&
        (host = ask_for_host((struct device_request){0}, NULL, NULL))) {
        char *problem = format_text("starting %s: %s", backend_info(device.address.backend)->name,
                                    reply_message(reply));
        host_note_gpu_problem(host, problem);
        free(problem);
    }
    json_decref(reply);
    return host;
}

/* Takes `without` over, which is the host as it is without CUDA, or NULL. */
static struct host *ask_for_opencl(struct host *without, int index)
{
    struct host *host =
        ask_for_host((struct device_request){true, .address = {PERFLAB_OPENCL, index}}, NULL, NULL);
    if (host && without && !host->has_gpu) {
        char *both = format_text("%s, and %s", without->gpu_problem, host->gpu_problem);
        host_note_gpu_problem(host, both);
        free(both);
    } else if (host && without) {
        host_note_cuda_problem(host, without->gpu_problem);
    }
    host_free(without);
    return host;
}

struct host *host_describe(struct device_choice choice, unsigned wanted_backends)
{
    return host_describe_in(NULL, NULL, choice, wanted_backends);
}

struct host *host_describe_in(struct worker *worker, const struct plugin_info *plugin,
                              struct device_choice choice, unsigned wanted_backends)
{
    const unsigned backends =
        choice.backends && (choice.backends != EITHER_BACKEND || !wanted_backends)
            ? choice.backends
            : wanted_backends;
    struct host *host = NULL;
    if (backends != OPENCL_BACKEND) {
        const int index = choice.index == ANY_DEVICE ? 0 : choice.index;
        host = ask_for_host((struct device_request){backends != 0, .address.index = index}, worker,
                            plugin);
        if (worker && !(host && host->has_gpu))
            worker_stop(worker);
        if (!host)
            return NULL;
    }
    if ((backends & OPENCL_BACKEND) && !(host && host->has_gpu))
        host = ask_for_opencl(host, choice.backends == OPENCL_BACKEND ? choice.index : ANY_GPU);
    if (!host || host->has_gpu || !choice.backends)
        return host;
    complain("--device asks for %s, but %s", choice.backends == OPENCL_BACKEND ? "OpenCL" : "a GPU",
             host->gpu_problem);
    host_free(host);
    return NULL;
}

void host_list_opencl_devices(struct host *host)
{
    json_t *reply =
        ask_once(REQUEST_HOST, (struct device_request){.lists_opencl = true}, NULL, NULL);
    if (reply_is_ok(reply))
        host_note_opencl_devices(host, reply_host(reply));
    else if (reply)
        complain("cannot list the OpenCL devices: %s", reply_message(reply));
    json_decref(reply);
}

int host_threads(const struct host *host, const struct plan_case *one)
{
    if (one->variant->gpu)
        return 0;
    return one->threads > 0 ? one->threads : host->cpu.cores;
}

char *host_obstacle(const struct host *host, const struct plan_case *one)
{
    if (one->variant->gpu && !host->has_gpu)
        return format_text("no usable GPU: %s", host->gpu_problem);
    if (one->variant->gpu && one->variant->backend != host->gpu.backend)
        return format_text("%s%s%s", backend_info(one->variant->backend)->mismatch,
                           *host->cuda_problem ? ", since " : "", host->cuda_problem);
    if (*one->variant->unavailable)
        return format_text("%s", one->variant->unavailable);
    const struct plan *plan = one->experiment->plan;
    for (size_t i = 0; one->experiment->settings.skips_refused && i < plan->input_count; i++)
        if (plan->inputs[i].refusal && case_reads(one, &plan->inputs[i]))
            return copy_text(plan->inputs[i].refusal);
    const int limit = host->cpu.threads_limit;
    if (host_threads(host, one) > limit)
        return format_text("more threads than the %d that this process may use", limit);
    return NULL;
}

void host_measure_ceiling(struct host *host, int threads, struct worker *idle)
{
    if (interrupted())
        return;
    const struct device_request device = {
        threads == 0, {host->gpu.backend, host->gpu.index}, .threads = threads};
    json_t *reply = ask_once(REQUEST_CEILING, device, idle, idle ? idle->plugin : NULL);
    if (reply_failed(reply))
        complain("no ceilings for the %s: %s", threads ? "CPU" : host->gpu.noun,
                 reply_message(reply));
    else if (reply_ceiling(reply))
        host_note_ceiling(host, reply_ceiling(reply));
    json_decref(reply);
}

json_t *host_ask(const struct host *host, struct worker *worker, const struct plan_case *one,
                 struct request request, struct test_history *history)
{
    char *obstacle = host_obstacle(host, one);
    json_t *reply = obstacle ? reply_new(STATUS_SKIPPED, obstacle)
                    : request.kind == REQUEST_AUDIT || request.kind == REQUEST_MEASURE
                        ? ask_and_test(worker, one, request, history)
                        : worker_ask(worker, one->experiment->plugin, &request,
                                     one->experiment->settings.timeout);
    case_request_free(&request);
    free(obstacle);
    return reply;
}
