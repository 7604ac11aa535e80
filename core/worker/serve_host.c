/* The machine, as run.json describes it. */
#include "worker/serve.h"

#include "protocol/reply.h"
#include "util/json.h"
#include "worker/ceilings/ceilings.h"
#include "worker/device/backends.h"
#include "worker/device/cpu/threads.h"

#include <gnu/libc-version.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

static void put_cpu_name(json_t *cpu, const char *otherwise)
{
    put_text(cpu, "name", otherwise);
    FILE *info = fopen("/proc/cpuinfo", "re");
    char line[256];
    while (info && fgets(line, sizeof line, info)) {
        const char *colon = strstr(line, ": ");
        if (colon && starts_with(line, "model name")) {
            line[strcspn(line, "\n")] = '\0';
            put_text(cpu, "name", colon + 2);
            break;
        }
    }
    if (info)
        fclose(info);
}

static json_t *describe_cpu(const char *architecture)
{
    json_t *cpu = json_object();
    put_cpu_name(cpu, architecture);
    put_integer(cpu, "cores", threads_all());
    if (threads_fast())
        put_integer(cpu, "fast_cores", threads_fast());
    put_integer(cpu, "threads_limit", threads_limit());
    put_text(cpu, "simd", simd_name(threads_simd()));
    put_integer(cpu, "memory_bytes", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    return cpu;
}

/* If a GPU is asked for, it is started. */
json_t *serve_host(struct session *session, const struct request *request)
{
    (void)session;
    struct utsname system = {0};
    uname(&system);
    char *kernel = format_text("%s %s %s", system.sysname, system.release, system.machine);
    json_t *host = json_object();
    put_text(host, "hostname", system.nodename);
    put_text(host, "system", kernel);
    json_object_set_new(host, "cpu", describe_cpu(system.machine));
    const bool wanted = request->device.gpu;
    const struct device *gpu = wanted ? device_gpu(request->device.address) : NULL;
    json_object_set_new(host, "gpu", gpu ? gpu->gpu->describe() : json_null());
    if (wanted && !gpu)
        put_text(host, "gpu_problem", device_error());
    if (request->device.lists_opencl)
        json_object_set_new(host, "opencl_devices",
                            backends[PERFLAB_OPENCL].list ? backends[PERFLAB_OPENCL].list()
                                                          : json_array());
    json_object_set_new(
        host, "libraries",
        json_pack("{ss ss}", "compiler", __VERSION__, "glibc", gnu_get_libc_version()));
    free(kernel);
    return json_pack("{ss so}", "status", "ok", "host", host);
}

json_t *serve_ceiling(struct session *session, const struct request *request)
{
    /* The measurement needs room of its own. */
    problem_free(session->problem);
    session->problem = NULL;
    const struct device_request *wanted = &request->device;
    const struct device *gpu = wanted->gpu ? device_gpu(wanted->address) : NULL;
    json_t *ceiling = !wanted->gpu ? ceilings_of_cpu(wanted->threads)
                      : gpu        ? ceilings_of_gpu(gpu)
                                   : NULL;
    if (ceiling)
        return json_pack("{ss so}", "status", "ok", "ceiling", ceiling);
    return reply_new(STATUS_ERROR, device_error());
}
