#include "results/results.h"

#include "results/cross_checks.h"
#include "results/folder_files.h"
#include "results/record.h"
#include "util/files.h"
#include "util/json.h"
#include "util/memory.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

struct results_storage {
    struct arena arena;
    struct map experiments; /* the outline's, by name */
    size_t *machines;       /* for each host, the first that is the same computer */
    struct host *unknown_host;
    bool outline_is_in_arena;
};

/* Cleaning never lengthens a text. */
static void clean_in_place(char *text)
{
    if (!text)
        return;
    char *clean = clean_text(text);
    if (!text_equal(clean, text))
        memcpy(text, clean, strlen(clean) + 1);
    free(clean);
}

static void clean_experiment(struct outline_experiment *experiment)
{
    clean_in_place(experiment->name);
    clean_in_place(experiment->title);
    clean_in_place(experiment->plugin);
    clean_in_place(experiment->baseline.experiment);
    clean_in_place(experiment->baseline.variant);
    for (size_t i = 0; i < experiment->baseline.binding_count; i++) {
        clean_in_place(experiment->baseline.bindings[i].key);
        clean_in_place(experiment->baseline.bindings[i].text);
    }
    for (size_t i = 0; i < experiment->axis_count; i++)
        for (size_t k = 0; k < experiment->axes[i].keys.count; k++)
            clean_in_place(experiment->axes[i].keys.items[k]);
}

static char *machine_key(const struct host *host, const char *gpu)
{
    return format_text("%s\n%s\n%d\n%s\n%s", host->hostname, host->cpu.name, host->cpu.cores,
                       host->cpu.simd, gpu);
}

/* The same computer with other cores or another kind of GPU is another machine. An entry without
 * a GPU goes with the first that is otherwise alike, and one without a name stands alone. */
static void identify_machines(struct results *results)
{
    const size_t count = results->run.host_count;
    size_t *machines = arena_take(&results->storage->arena, count, sizeof *machines);
    bool *has_gpu = arena_take(&results->storage->arena, count, sizeof *has_gpu);
    struct map seen = {0};
    for (size_t i = 0; i < count; i++) {
        const struct host *host = results->run.hosts[i];
        const char *gpu = host->gpu.name;
        char *whole = machine_key(host, gpu);
        char *bare = machine_key(host, "");
        const size_t *same = map_get(&seen, whole);
        const size_t *alike = map_get(&seen, bare);
        if (!same && alike && !has_gpu[*alike])
            same = alike;
        machines[i] = same && *host->hostname ? *same : i;
        has_gpu[machines[i]] |= *gpu != '\0';
        map_put(&seen, whole, &machines[i]);
        if (!alike)
            map_put(&seen, bare, &machines[i]);
        free(whole);
        free(bare);
    }
    map_free(&seen);
    results->storage->machines = machines;
}

static bool read_config(struct results *results)
{
    const char *path = arena_format(&results->storage->arena, "%s/" CONFIG_FILE, results->folder);
    if (!is_file(path)) {
        complain("%s is missing, so titles, baselines and plots take their defaults", path);
        struct arena *arena = &results->storage->arena;
        results->outline = arena_take(arena, 1, sizeof *results->outline);
        results->outline->title = arena_copy(arena, "");
        results->config = copy_text("");
        results->storage->outline_is_in_arena = true;
        return true;
    }
    results->config = folder_read(results->folder, CONFIG_FILE, NULL);
    if (!results->config) {
        complain("cannot read %s: %s", path, strerror(errno));
        return false;
    }
    struct diagnostics diagnostics = {0};
    results->outline = outline_read(path, &diagnostics);
    diagnostics_report(&diagnostics);
    if (!results->outline)
        return false;
    clean_in_place(results->outline->title);
    for (size_t i = 0; i < results->outline->experiment_count; i++) {
        struct outline_experiment *experiment = &results->outline->experiments[i];
        clean_experiment(experiment);
        map_put(&results->storage->experiments, experiment->name, experiment);
    }
    return true;
}

/* Returns NULL, or what is wrong with the record. */
static const char *add_record(struct results *results, const struct case_line *line)
{
    struct results_storage *storage = results->storage;
    struct record *record = APPEND(results->records, results->record_count);
    const char *problem = record_parse(
        record, line, map_get(&storage->experiments, get_text(line->record, "experiment")),
        &storage->arena);
    const size_t host = (size_t)get_count(line->record, "host");
    const bool is_known = host < results->run.host_count;
    record->host = is_known ? results->run.hosts[host] : storage->unknown_host;
    record->machine = is_known ? storage->machines[host] : host;
    return problem;
}

/* A whole record counts even without its newline. */
static bool take_line(void *context, const struct case_line *line)
{
    struct results *results = context;
    if (line->is_cut_short) {
        complain("%s:%d: the last line is cut short, and is left out", line->path, line->number);
        results->has_torn_line = true;
        return true;
    }
    const char *problem = line->record ? add_record(results, line) : line->syntax_error;
    if (problem)
        complain("%s:%d: this record is damaged: %s", line->path, line->number, problem);
    return !problem;
}

/* The folder's own name, through a link such as results/latest. */
static char *default_label(const char *folder)
{
    char *real = realpath(folder, NULL);
    const char *slash = real ? strrchr(real, '/') : NULL;
    char *label = clean_text(slash && slash[1] ? slash + 1 : folder);
    free(real);
    return label;
}

struct results *results_read(const char *folder, const char *label)
{

    struct results *results = allocate_zeroed(1, sizeof *results);
    results->storage = allocate_zeroed(1, sizeof *results->storage);
    results->folder = copy_text(folder);
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/'; end--)
        results->folder[end - 1] = '\0';
    results->label = label ? clean_text(label) : default_label(folder);
    results->storage->unknown_host = host_read(NULL);
    const bool has_run = run_file_read(&results->run, results->folder);
    identify_machines(results);
    if (has_run && read_config(results) && cases_file_read(results->folder, take_line, results)) {
        cross_check(results->records, results->record_count, &results->storage->arena);
        return results;
    }
    results_free(results);
    return NULL;
}

struct results *results_read_operand(const char *operand)
{
    const char *equals = strchr(operand, '=');
    if (!equals || equals == operand || is_folder(operand))
        return results_read(operand, NULL);
    char *label = format_text("%.*s", (int)(equals - operand), operand);
    struct results *results = results_read(equals + 1, label);
    free(label);
    return results;
}

void results_free(struct results *results)
{
    if (!results)
        return;
    if (results->outline && !results->storage->outline_is_in_arena)
        outline_free(results->outline);
    arena_free(&results->storage->arena);
    map_free(&results->storage->experiments);
    host_free(results->storage->unknown_host);
    run_file_free(&results->run);
    free(results->storage);
    free(results->records);
    free(results->config);
    free(results->label);
    free(results->folder);
    free(results);
}
