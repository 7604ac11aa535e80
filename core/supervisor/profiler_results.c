#include "supervisor/profiler_results.h"

#include "plan/values.h"
#include "protocol/hot_lines.h"
#include "protocol/kernel_list.h"
#include "protocol/metrics.h"
#include "protocol/reply.h"
#include "protocol/warning_codes.h"
#include "results/ceiling.h"
#include "util/json.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

/* Beyond what a nominal count, such as an FFT's 5 n log n, explains. */
#define OVERSTATED 4.0

enum {
    MOST_STEPS_UP = 2
};

/* Here and not in the worker, where this library would shut out a plugin's own version of it. */
static const char *demangled(const char *name, struct arena *arena)
{
    static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);
    if (!starts_with(name, "_Z"))
        return name;
    void *library = demangle ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    if (library)
        demangle = dlsym(library, "__cxa_demangle");
    char *plain = demangle ? demangle(name, NULL, NULL, &(int){0}) : NULL;
    return plain ? arena_adopt(arena, plain) : name;
}

void adopt_kernels(json_t *record, const json_t *found)
{
    struct arena arena = {0};
    const struct kernel_list known = kernel_list_read(record, &arena);
    const struct kernel_list list = kernel_list_read(found, &arena);
    for (size_t i = 0; i < list.count; i++) {
        struct kernel_facts *kernel = &list.items[i];
        kernel->name = demangled(kernel->name, &arena);
        /* A trace has asked the driver, which a timeline cannot. */
        for (const struct kernel_facts *old = known.items; old < known.items + known.count; old++) {
            if (text_equal(old->name, kernel->name))
                kernel->spill_bytes = old->spill_bytes;
            if (!is_same_launch(old, kernel) || old->shared_bytes != kernel->shared_bytes)
                continue;
            /* What the counters gave comes before what instrumented code gives. */
            const struct kernel_facts fresh = *kernel;
            kernel->metrics = NULL;
            kernel->metric_count = 0;
            kernel_add_metrics(kernel, old->metrics, old->metric_count, &arena);
            kernel_add_metrics(kernel, fresh.metrics, fresh.metric_count, &arena);
        }
    }
    if (list.is_known) {
        adopt_metrics(record, found);
        kernel_list_put(&list, record);
    }
    arena_free(&arena);
}

/* NaN for a unit that no counter stands for. Narrow types are often worked on in f32. */
static double counted_on(const char *unit, const json_t *record)
{
    const double f32 = get_metric(record, METRIC_F32_FLOPS);
    const double tensor = get_metric(record, METRIC_TENSOR_FLOPS);
    if (text_equal(unit, "f32"))
        return f32;
    if (text_equal(unit, "f64"))
        return get_metric(record, METRIC_F64_FLOPS);
    if (text_equal(unit, "sfu"))
        return get_metric(record, METRIC_SFU_OPS);
    if (text_equal(unit, "tf32") || text_equal(unit, "f64_tensor"))
        return tensor;
    if (text_equal(unit, "f16") || text_equal(unit, "bf16"))
        return tensor + get_metric(record, METRIC_F16_FLOPS) + f32;
    return NAN;
}

void adopt_counters(json_t *record, const json_t *found)
{
    adopt_kernels(record, found);
    adopt_metrics(record, found);
    const struct work work = work_read(record);
    if (work.executed_ops > OVERSTATED * counted_on(work.unit, record))
        reply_add_warning(record, WARNING_OVERSTATED_WORK);
}

/* A file that is far from the folder gets its name alone, so that no home folder is stored. */
static const char *relative_path(const char *path, const char *folder, struct arena *arena)
{
    const char *above = "";
    int length = (int)strlen(folder);
    for (int steps = 0; *path == '/' && *folder == '/' && length > 1 && steps <= MOST_STEPS_UP;
         steps++) {
        if (strncmp(path, folder, (size_t)length) == 0 && path[length] == '/')
            return arena_format(arena, "%s%s", above, path + length + 1);
        above = arena_format(arena, "%s../", above);
        length = (int)((const char *)memrchr(folder, '/', (size_t)length) - folder);
        if (!memchr(folder + 1, '/', (size_t)(length > 0 ? length - 1 : 0)))
            break;
    }
    return basename(path);
}

void adopt_lines(json_t *record, const json_t *found, const char *config_path)
{
    struct arena arena = {0};
    const char *folder = arena_adopt(&arena, folder_of(config_path));
    const struct hot_lines lines = hot_lines_read(found, &arena);
    for (size_t i = 0; i < lines.count; i++) {
        lines.items[i].file = relative_path(lines.items[i].file, folder, &arena);
        lines.items[i].function = demangled(lines.items[i].function, &arena);
    }
    hot_lines_put(&lines, record);
    adopt_kernels(record, found);
    adopt_metrics(record, found);
    json_object_del(record, "lines_problem");
    if (*hot_lines_problem(found))
        note_lack_of_lines(record, hot_lines_problem(found));
    arena_free(&arena);
}

void note_lack_of_lines(json_t *record, const char *why)
{
    put_text(record, "lines_problem", why);
}
