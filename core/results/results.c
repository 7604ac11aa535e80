#include "results/results.h"

#include "results/line.h"
#include "results/record.h"
#include "util/files.h"
#include "util/json.h"
#include "util/memory.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

enum {
    NEWEST_FORMAT = 1,
    LONGEST_CONFIG = 64 << 20
};

struct results_storage {
    struct arena arena;
    struct map experiments; /* the outline's, by name */
    size_t *machines;       /* for each host, the first that is the same computer */
    bool outline_is_in_arena;
};

static void clean_json(json_t *value)
{
    if (json_is_string(value)) {
        char *clean = clean_text(json_string_value(value));
        json_string_set(value, clean);
        free(clean);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        clean_json(json_array_get(value, i));
    for (void *at = json_object_iter(value), *next = NULL; at; at = next) {
        next = json_object_iter_next(value, at);
        clean_json(json_object_iter_value(at));
        char *key = clean_text(json_object_iter_key(at));
        if (!text_equal(key, json_object_iter_key(at))) {
            json_object_set(value, key, json_object_iter_value(at));
            json_object_del(value, json_object_iter_key(at));
        }
        free(key);
    }
}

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

static char *machine_key(const json_t *host, const char *gpu)
{
    const json_t *cpu = json_object_get(host, "cpu");
    return format_text("%s\n%s\n%lld\n%s\n%s", get_text(host, "hostname"), get_text(cpu, "name"),
                       get_integer(cpu, "cores"), get_text(cpu, "simd"), gpu);
}

/* The same computer with other cores or another kind of GPU is another machine. An entry without
 * a GPU goes with the first that is otherwise alike, and one without a name stands alone. */
static void identify_machines(struct results *results)
{
    const json_t *hosts = json_object_get(results->run, "hosts");
    size_t *machines =
        arena_take(&results->storage->arena, json_array_size(hosts), sizeof *machines);
    bool *has_gpu = arena_take(&results->storage->arena, json_array_size(hosts), sizeof *has_gpu);
    struct map seen = {0};
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const json_t *host = json_array_get(hosts, i);
        const char *gpu = get_text(json_object_get(host, "gpu"), "name");
        char *whole = machine_key(host, gpu);
        char *bare = machine_key(host, "");
        const size_t *same = map_get(&seen, whole);
        const size_t *alike = map_get(&seen, bare);
        if (!same && alike && !has_gpu[*alike])
            same = alike;
        machines[i] = same && *get_text(host, "hostname") ? *same : i;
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

static bool read_run(struct results *results, const char *path)
{
    if (!is_file(path)) {
        complain("%s is not a results folder: it has no run.json", results->folder);
        return false;
    }
    json_error_t error;
    results->run = json_load_file(path, 0, &error);
    const double format = get_number(results->run, "format");
    if (!results->run && error.line > 0) {
        complain("%s:%d: %s", path, error.line, error.text);
    } else if (!results->run) {
        complain("%s: %s", path, error.text);
    } else if (format > NEWEST_FORMAT) {
        complain("%s is in format %g, and this perflab reads up to format %d; use a newer perflab",
                 results->folder, format, NEWEST_FORMAT);
    } else if (format != NEWEST_FORMAT) {
        complain("%s: `format` is missing or not a format number", path);
    } else {
        clean_json(results->run);
        identify_machines(results);
        return true;
    }
    return false;
}

static bool read_config(struct results *results, const char *path)
{
    if (!is_file(path)) {
        complain("%s is missing, so titles, baselines and plots take their defaults", path);
        struct arena *arena = &results->storage->arena;
        results->outline = arena_take(arena, 1, sizeof *results->outline);
        results->outline->title = arena_copy(arena, "");
        results->config = copy_text("");
        results->storage->outline_is_in_arena = true;
        return true;
    }
    results->config = read_file(path, LONGEST_CONFIG, NULL);
    if (!results->config) {
        complain("cannot read %s: %s", path, strerror(errno));
        return false;
    }
    struct diagnostics diagnostics = {0};
    results->outline = outline_read(arena_copy(&results->storage->arena, path), &diagnostics);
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
static const char *add_record(struct results *results, const struct parsed_line *line)
{
    json_t *object = line->object;
    struct results_storage *storage = results->storage;
    struct record *record = APPEND(results->records, results->record_count);
    const char *problem =
        record_parse(record, object, map_get(&storage->experiments, get_text(object, "experiment")),
                     &storage->arena);
    record->sample_seconds = line->samples;
    record->sample_count = line->sample_count;
    const json_t *hosts = json_object_get(results->run, "hosts");
    const double number = get_number(object, "host");
    const size_t host = number >= 0 && number < (double)INT32_MAX ? (size_t)number : 0;
    record->host = json_array_get(hosts, host);
    record->machine = record->host ? storage->machines[host] : host;
    return problem;
}

static bool is_at_end(FILE *file)
{
    const int next = getc(file);
    return next == EOF || ungetc(next, file) == EOF;
}

static bool read_line(struct results *results, const char *text, size_t length, FILE *file,
                      struct place place)
{
    const bool ended = text[length - 1] == '\n';
    const struct parsed_line line = parse_line(text, length - ended, &results->storage->arena);
    if (!line.object && is_at_end(file) &&
        (!ended || json_error_code(&line.error) == json_error_premature_end_of_input)) {
        complain("%s:%d: the last line is cut short, and is left out", place.file, place.line);
        results->has_torn_line = true;
        return true;
    }
    const char *problem = line.object ? add_record(results, &line) : line.error.text;
    if (problem)
        complain("%s:%d: this record is damaged: %s", place.file, place.line, problem);
    json_decref(line.object);
    return !problem;
}

static bool read_cases(struct results *results, const char *path)
{
    FILE *file = is_file(path) ? fopen(path, "re") : NULL;
    if (!file) {
        complain("cannot read %s: %s", path, errno ? strerror(errno) : "it is not a plain file");
        return false;
    }
    char *line = NULL;
    size_t capacity = 0;
    bool fine = true;
    struct place place = {path, 1};
    for (ssize_t length = 0; fine && (length = getline(&line, &capacity, file)) > 0; place.line++)
        if (strspn(line, " \t\r\n") < (size_t)length)
            fine = read_line(results, line, (size_t)length, file, place);
    if (fine && !feof(file)) {
        complain("cannot read %s: %s", path, strerror(errno));
        fine = false;
    }
    free(line);
    fclose(file);
    return fine;
}

static bool read_part(struct results *results, const char *name,
                      bool (*reader)(struct results *, const char *))
{
    char *path = format_text("%s/%s", results->folder, name);
    errno = 0;
    const bool fine = reader(results, path);
    free(path);
    return fine;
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
    if (!is_folder(folder)) {
        complain("%s is not a results folder: %s", folder,
                 is_file(folder) ? "it is a file" : "there is no such folder");
        return NULL;
    }
    struct results *results = allocate_zeroed(1, sizeof *results);
    results->storage = allocate_zeroed(1, sizeof *results->storage);
    results->folder = copy_text(folder);
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/'; end--)
        results->folder[end - 1] = '\0';
    results->label = label ? clean_text(label) : default_label(folder);
    if (read_part(results, "run.json", read_run) && read_part(results, "config.ini", read_config) &&
        read_part(results, "cases.jsonl", read_cases))
        return results;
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
    json_decref(results->run);
    free(results->storage);
    free(results->records);
    free(results->config);
    free(results->label);
    free(results->folder);
    free(results);
}
