/* What, besides the code, may explain a change. */
#include "compare/changes.h"

#include "util/memory.h"
#include "util/number_text.h"
#include "util/tally.h"

#include <math.h>

/* "" means that a host does not have it. */
static void note_difference(struct tally *warnings, const char *what, const char *was,
                            const char *is)
{
    if (text_equal(was, is))
        return;
    char *line =
        format_text("The %s changed from %s to %s.", what, *was ? was : "none", *is ? is : "none");
    tally_add(warnings, line);
    free(line);
}

static struct short_text cores_text(const struct host *host)
{
    return exact_text(host->cpu.cores ? (double)host->cpu.cores : NAN);
}

static const char *version_on(const struct host *host, const char *library)
{
    const struct field *found = fields_find(&host->libraries, library);
    return found ? found->text : "";
}

static void compare_hosts(struct tally *warnings, const struct host *was, const struct host *is)
{
    note_difference(warnings, "host", was->hostname, is->hostname);
    note_difference(warnings, "CPU", was->cpu.name, is->cpu.name);
    note_difference(warnings, "number of cores", cores_text(was).text, cores_text(is).text);
    note_difference(warnings, "SIMD instruction set", was->cpu.simd, is->cpu.simd);
    const bool are_gpus = was->gpu.is_true_gpu && is->gpu.is_true_gpu;
    note_difference(warnings, are_gpus ? "GPU" : "device", was->gpu.name, is->gpu.name);
    note_difference(warnings, are_gpus ? "GPU driver" : "driver", was->gpu.driver, is->gpu.driver);
    note_difference(warnings, "operating system", was->system, is->system);
    note_difference(warnings,
                    was->gpu.backend == PERFLAB_CUDA && is->gpu.backend == PERFLAB_CUDA
                        ? "CUDA runtime"
                        : "runtime",
                    was->gpu.runtime, is->gpu.runtime);
    note_difference(warnings, "version of perflab", was->perflab, is->perflab);

    const struct fields *sides[] = {&was->libraries, &is->libraries};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (size_t i = 0; i < sides[side]->count; i++) {
            const char *name = sides[side]->items[i].name;
            char *what = format_text("version of %s", name);
            note_difference(warnings, what, version_on(was, name), version_on(is, name));
            free(what);
        }
    }
}

static void compare_defaults(struct tally *warnings, const struct record *before,
                             const struct record *after)
{
    for (size_t i = 0; i < before->params.count; i++) {
        const struct field *was = &before->params.items[i];
        const struct field *is = fields_find(&after->params, was->name);
        if (was->is_set || !is || text_equal(was->text, is->text))
            continue;
        char *line = format_text("In %s, the default of %s has changed, so the problems differ.",
                                 before->experiment, was->label);
        tally_add(warnings, line);
        free(line);
    }
}

static void compare_methods(struct tally *warnings, int was, int is)
{
    if (was == is)
        return;
    char *line =
        format_text("The timing methods differ (method %d in the old run, %d in the new). That "
                    "alone can change "
                    "the times, especially cold ones on a GPU. Measure the old code again.",
                    was, is);
    tally_add(warnings, line);
    free(line);
}

struct strings comparison_warnings(const struct comparison *comparison)
{
    struct tally warnings = {0};
    struct map compared = {0};
    for (size_t i = 0; i < comparison->count; i++) {
        const struct change *change = &comparison->changes[i];
        if (!change->before || !change->after)
            continue;
        const struct record *before = change->before->record;
        const struct record *after = change->after->record;
        char *pair = format_text("%p %p", (const void *)before->host, (const void *)after->host);
        if (!map_get(&compared, pair))
            compare_hosts(&warnings, before->host, after->host);
        map_put(&compared, pair, change);
        free(pair);
        if (*before->host->imported || *after->host->imported)
            tally_add(&warnings,
                      "Imported times were not verified, and were not measured by perflab.");
        else
            compare_methods(&warnings, before->method, after->method);
        compare_defaults(&warnings, before, after);
    }
    map_free(&compared);
    const struct strings lines = warnings.names;
    warnings.names = (struct strings){0};
    tally_free(&warnings);
    return lines;
}
