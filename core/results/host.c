#include "results/host.h"

#include "util/files.h"
#include "util/json.h"
#include "util/memory.h"

#include <string.h>
#include <time.h>

static const char *read_text(struct host *host, const json_t *object, const char *key)
{
    return arena_text(&host->arena, get_text(object, key));
}

static void read_devices(struct host *host)
{
    const json_t *cpu = json_object_get(host->json, "cpu");
    host->cpu.name = read_text(host, cpu, "name");
    host->cpu.simd = read_text(host, cpu, "simd");
    host->cpu.fast_cores = get_count(cpu, "fast_cores");
    host->cpu.cores = get_count(cpu, "cores");
    host->cpu.threads_limit = get_count(cpu, "threads_limit");
    host->cpu.memory_bytes = get_number(cpu, "memory_bytes");

    const json_t *gpu = json_object_get(host->json, "gpu");
    host->has_gpu = json_is_object(gpu);
    host->gpu_problem = read_text(host, host->json, "gpu_problem");
    host->counters_problem = read_text(host, host->json, "counters_problem");
    host->gpu.name = read_text(host, gpu, "name");
    host->cuda_problem = read_text(host, host->json, "cuda_problem");
    host->gpu.backend = backend_named(get_text(gpu, "backend"));
    host->gpu.is_true_gpu = backend_info(host->gpu.backend)->lists_only_gpus ||
                            text_equal(get_text(gpu, "type"), "GPU");
    host->gpu.noun = host->gpu.is_true_gpu ? "GPU" : "OpenCL device";
    host->gpu.driver = read_text(host, gpu, "driver");
    host->gpu.runtime = read_text(host, gpu, "runtime");
    host->gpu.index = get_count(gpu, "index");
    host->gpu.capability = get_count(gpu, "capability");
    host->gpu.multiprocessors = get_count(gpu, "multiprocessors");
    host->gpu.peak_clock_hz = get_number(gpu, "peak_clock_hz");
    host->gpu.memory_bytes = get_number(gpu, "memory_bytes");
}

/* A plugin is stored as {"path", "hash"}, and an input file as its hash alone. */
static struct field read_file_entry(struct host *host, const char *name, const json_t *entry)
{
    const char *hash = json_is_string(entry) ? json_string_value(entry) : get_text(entry, "hash");
    return (struct field){.name = arena_text(&host->arena, name),
                          .text = read_text(host, entry, "path"),
                          .hash = arena_text(&host->arena, hash),
                          .number = NAN};
}

static struct fields read_files(struct host *host, const char *key)
{
    json_t *table = json_object_get(host->json, key);
    struct fields files = {0};
    for (void *at = json_object_iter(table); at; at = json_object_iter_next(table, at))
        *APPEND(files.items, files.count) =
            read_file_entry(host, json_object_iter_key(at), json_object_iter_value(at));
    return files;
}

static void read_libraries(struct host *host)
{
    host->libraries = fields_read(json_object_get(host->json, "libraries"), &host->arena);
}

static void read_ceilings(struct host *host)
{
    const json_t *ceilings = json_object_get(host->json, "ceilings");
    host->ceiling_count = json_array_size(ceilings);
    host->ceilings = arena_take(&host->arena, host->ceiling_count, sizeof *host->ceilings);
    for (size_t i = 0; i < host->ceiling_count; i++)
        host->ceilings[i] = ceiling_read(json_array_get(ceilings, i), &host->arena);
}

static void read_failures(struct host *host)
{
    const json_t *failures = json_object_get(host->json, "failures");
    for (size_t i = host->failures.count; i < json_array_size(failures); i++) {
        const char *text = json_string_value(json_array_get(failures, i));
        *APPEND(host->failures.items, host->failures.count) = clean_text(text ? text : "");
    }
}

struct host *host_read(json_t *json)
{
    struct host *host = allocate_zeroed(1, sizeof *host);
    host->json = json_incref(json);
    host->perflab = read_text(host, json, "perflab");
    host->started = read_text(host, json, "started");
    host->hostname = read_text(host, json, "hostname");
    host->system = read_text(host, json, "system");
    host->tag = read_text(host, json, "tag");
    host->commit = read_text(host, json, "commit");
    host->imported = read_text(host, json, "imported");
    host->plugins = read_files(host, "plugins");
    host->inputs = read_files(host, "inputs");
    read_devices(host);
    read_libraries(host);
    read_ceilings(host);
    read_failures(host);
    return host;
}

void host_free(struct host *host)
{
    if (!host)
        return;
    json_decref(host->json);
    free(host->plugins.items);
    free(host->inputs.items);
    strings_free(&host->failures);
    arena_free(&host->arena);
    free(host);
}

const struct ceiling *host_ceiling(const struct host *host, bool gpu, int threads)
{
    for (size_t i = 0; i < host->ceiling_count; i++)
        if (host->ceilings[i].gpu == gpu && (gpu || host->ceilings[i].threads == threads))
            return &host->ceilings[i];
    return &no_ceiling;
}

const char *hash_among(const struct fields *files, const char *name)
{
    const struct field *file = fields_find(files, name);
    return file ? file->hash : "";
}

static bool is_as_noted(const struct field *input)
{
    struct digest now;
    return is_file(input->name) && digest_file(input->name, &now) &&
           text_equal(now.hex, input->hash);
}

struct host *host_begin(json_t *description)
{
    char started[32];
    struct tm utc;
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    json_t *json = json_pack("{ss ss}", "perflab", PACKAGE_VERSION, "started", started);
    json_object_update(json, description);
    json_object_set_new(json, "plugins", json_object());
    json_object_set_new(json, "inputs", json_object());
    json_object_set_new(json, "ceilings", json_array());
    struct host *host = host_read(json);
    json_decref(json);
    return host;
}

struct host *host_begin_again(const struct host *earlier)
{
    static const char *const of_one_run[] = {"started", "tag", "commit", "code", "failures"};
    json_t *description = json_deep_copy(earlier->json);
    for (size_t i = 0; i < COUNT_OF(of_one_run); i++)
        json_object_del(description, of_one_run[i]);
    struct host *host = host_begin(description);
    json_object_set(host->json, "ceilings", json_object_get(description, "ceilings"));
    read_ceilings(host);
    json_decref(description);
    for (const struct field *input = earlier->inputs.items;
         input < earlier->inputs.items + earlier->inputs.count; input++)
        if (is_as_noted(input))
            host_note_input(host, input->name, input->hash);
    return host;
}

void host_note_version(struct host *host, const char *tag, const char *commit)
{
    if (tag && *tag)
        put_text(host->json, "tag", tag);
    if (commit && *commit)
        put_text(host->json, "commit", commit);
    host->tag = read_text(host, host->json, "tag");
    host->commit = read_text(host, host->json, "commit");
}

void host_note_counters_problem(struct host *host, const char *problem)
{
    put_text(host->json, "counters_problem", problem);
    read_devices(host);
}

void host_note_gpu_problem(struct host *host, const char *problem)
{
    put_text(host->json, "gpu_problem", problem);
    read_devices(host);
}

void host_note_cuda_problem(struct host *host, const char *problem)
{
    put_text(host->json, "cuda_problem", problem);
    read_devices(host);
}

void host_note_opencl_devices(struct host *host, const json_t *description)
{
    json_t *devices = json_object_get(description, "opencl_devices");
    json_object_set(host->json, "opencl_devices", devices);
    host->opencl_device_count = json_array_size(devices);
    host->opencl_devices =
        arena_take(&host->arena, host->opencl_device_count, sizeof *host->opencl_devices);
    for (size_t i = 0; i < host->opencl_device_count; i++) {
        const json_t *device = json_array_get(devices, i);
        host->opencl_devices[i] = (struct opencl_device){
            read_text(host, device, "name"), read_text(host, device, "platform"),
            read_text(host, device, "type"), read_text(host, device, "problem")};
    }
}

void host_note_failure(struct host *host, const char *failure)
{
    if (host->failures.count == 0)
        json_object_set_new(host->json, "failures", json_array());
    json_array_append_new(json_object_get(host->json, "failures"), json_clean_string(failure));
    read_failures(host);
}

static void note_file(struct host *host, struct fields *files, const char *key, const char *name,
                      json_t *entry)
{
    json_t *table = json_object_get(host->json, key);
    if (!json_object_get(table, name))
        *APPEND(files->items, files->count) = read_file_entry(host, name, entry);
    json_object_set_new(table, name, entry);
}

void host_note_plugin(struct host *host, const char *name, const char *path, const char *hash)
{
    note_file(host, &host->plugins, "plugins", name,
              json_pack("{so ss}", "path", json_clean_string(path), "hash", hash));
}

void host_note_input(struct host *host, const char *path, const char *hash)
{
    note_file(host, &host->inputs, "inputs", path, json_string(hash));
}

const char *host_note_sources(struct host *host, json_t *sources)
{
    const char *path = NULL;
    json_t *hash = NULL;
    json_object_foreach (sources, path, hash) {
        const char *known = hash_among(&host->inputs, path);
        if (*known && !text_equal(known, json_string_value(hash)))
            return path;
        if (!*known)
            host_note_input(host, path, json_string_value(hash));
    }
    return NULL;
}

const char *host_changed_input(const struct host *host, const struct host *unless_in)
{
    for (size_t i = 0; i < host->inputs.count; i++) {
        const struct field *input = &host->inputs.items[i];
        if (!(unless_in && *hash_among(&unless_in->inputs, input->name)) && !is_as_noted(input))
            return input->name;
    }
    return NULL;
}

size_t host_code_count(const struct host *host)
{
    return json_object_size(json_object_get(host->json, "code"));
}

void host_note_code(struct host *host, json_t *hashes)
{
    if (!json_object_size(hashes))
        return;
    if (!host_code_count(host))
        json_object_set_new(host->json, "code", json_object());
    json_object_update_missing(json_object_get(host->json, "code"), hashes);
}

const char *host_changed_code(const struct host *host, json_t *hashes)
{
    const json_t *known = json_object_get(host->json, "code");
    const char *name = NULL;
    json_t *hash = NULL;
    json_object_foreach (hashes, name, hash)
        if (json_object_get(known, name) && !json_equal(json_object_get(known, name), hash))
            return name;
    return NULL;
}

bool host_note_libraries(struct host *host, json_t *libraries)
{
    json_t *known = json_object_get(host->json, "libraries");
    const char *name = NULL;
    json_t *version = NULL;
    bool has_news = false;
    json_object_foreach (libraries, name, version)
        has_news |= !json_equal(json_object_get(known, name), version);
    if (!has_news)
        return false;
    json_object_update(known, libraries);
    read_libraries(host);
    return true;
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

void host_note_ceiling(struct host *host, json_t *ceiling)
{
    json_t *ceilings = json_object_get(host->json, "ceilings");
    const struct ceiling measured = ceiling_read(ceiling, &host->arena);
    const struct ceiling *earlier = host_ceiling(host, measured.gpu, measured.threads);
    if (earlier == &no_ceiling)
        json_array_append(ceilings, ceiling);
    else
        keep_best(json_array_get(ceilings, (size_t)(earlier - host->ceilings)), "", ceiling);
    read_ceilings(host);
}
