#include "results/importer.h"

#include "protocol/warning_codes.h"
#include "results/folder_files.h"
#include "results/folder_writer.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/scan.h"
#include "util/stats.h"
#include "util/strbuf.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    MOST_KEPT_SAMPLES = 64,
    LARGEST_FILE = 1 << 30
};

#define CONFIG_TEXT "; These results were imported, so there is nothing to run again.\n"

bool importer_refuse(const struct importer *importer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = vformat_text(format, arguments);
    va_end(arguments);
    complain("%s: %s", importer->request->file, cause);
    free(cause);
    return false;
}

json_t *importer_add_host(struct importer *importer)
{
    json_t *host = json_pack("{ss s{}}", "imported", importer->request->format, "cpu");
    json_array_append_new(importer->hosts, host);
    return host;
}

json_t *importer_add_record(struct importer *importer, const char *experiment, const char *device,
                            const char *name)
{
    json_t *record = json_pack(
        "{ss s{} s{} s[] ss ss s[s] sI si si}", "plugin", importer->request->format, "params",
        "tuning", "set", "cache", "hot", "status", "ok", "warnings", WARNING_UNVERIFIED, "case",
        (json_int_t)json_array_size(importer->records), "round", 0, "host", 0);
    put_text(record, "experiment", *experiment ? experiment : "unnamed");
    put_text(record, "variant", arena_format(&importer->arena, "%s/%s", device, name));
    json_array_append_new(importer->records, record);
    return record;
}

static const char *key_name(struct importer *importer, const char *given)
{
    char *name = (char *)arena_format(&importer->arena, "%s%s",
                                      is_one_of(*given, LETTERS) ? "" : "key_", given);
    make_lower_case(name);
    for (char *at = name; *at; at++)
        if (!is_one_of(*at, LETTERS DIGITS))
            *at = '_';
    name = trim(name, "_");
    const struct strings *renames = importer->request->renames;
    for (size_t i = 0; i < renames->count; i++) {
        if (starts_with(renames->items[i], name) && renames->items[i][strlen(name)] == '=') {
            map_put(&importer->renamed, renames->items[i], importer);
            return renames->items[i] + strlen(name) + 1;
        }
    }
    return name;
}

void importer_put_key(struct importer *importer, json_t *record, const char *table,
                      const char *name, const json_t *value)
{
    json_t *keys = json_object_get(record, table);
    const char *key = key_name(importer, name);
    while (json_object_get(keys, key))
        key = arena_format(&importer->arena, "%s_", key);
    char *dumped = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    const char *text = json_is_string(value) ? json_string_value(value) : dumped ? dumped : "";
    json_t *number = json_loads(text, JSON_DECODE_ANY, NULL);
    if (json_is_number(number))
        json_object_set(keys, key, number);
    else
        put_text(keys, key, text);
    json_decref(number);
    free(dumped);
    if (text_equal(table, "params"))
        add_unique_text(json_object_get(record, "set"), key);
}

void put_time(json_t *record, double seconds, const double *samples, size_t count)
{
    const struct interval time =
        count ? interval_of_series(samples, count) : (struct interval){seconds, NAN, NAN};
    json_t *times = json_object(), *kept = json_array();
    put_number(times, "median", time.median);
    put_number(times, "ci_low", time.low);
    put_number(times, "ci_high", time.high);
    const size_t kept_count = count < MOST_KEPT_SAMPLES ? count : MOST_KEPT_SAMPLES;
    for (size_t i = 0; i < kept_count; i++)
        json_array_append_new(kept, json_real(samples[i * count / kept_count]));
    json_object_set_new(record, "seconds", times);
    json_object_set_new(record, "sample_seconds", kept);
    if (count)
        put_integer(record, "samples", (long long)count);
}

void put_mean_time(json_t *record, double seconds)
{
    put_time(record, seconds, NULL, 0);
    put_number(json_object_get(record, "seconds"), "mean", seconds);
    add_unique_text(json_object_get(record, "warnings"), WARNING_MEAN_TIME);
}

void put_failure(json_t *record, const char *status, const char *message)
{
    put_text(record, "status", status);
    put_text(record, "message", message);
}

double seconds_in_unit(const char *unit)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"s", 1},
                 {"seconds", 1},
                 {"ms", 1e-3},
                 {"milliseconds", 1e-3},
                 {"miliseconds", 1e-3},
                 {"us", 1e-6},
                 {"microseconds", 1e-6},
                 {"ns", 1e-9},
                 {"nanoseconds", 1e-9}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_equal(unit, units[i].name))
            return units[i].seconds;
    return NAN;
}

/* The folder held none of these files before, or it would have been refused. */
static void remove_results(const char *folder, bool is_new)
{
    for (const struct folder_file *file = folder_files; file->name; file++) {
        char *path = format_text("%s/%s", folder, file->name);
        unlink(path);
        free(path);
    }
    if (is_new)
        rmdir(folder);
}

static enum exit_status write_folder(const struct importer *importer)
{
    const struct import_request *request = importer->request;
    struct strbuf lines = {0};
    size_t case_count = 0;
    for (size_t i = 0; i < json_array_size(importer->records); i++) {
        const json_t *record = json_array_get(importer->records, i);
        char *line = json_dumps(record, JSON_COMPACT | JSON_USUAL_PRECISION);
        strbuf_format(&lines, "%s\n", line);
        free(line);
        case_count += !text_equal(get_text(record, "phase"), "search");
    }
    const bool is_new = !is_folder(request->out);
    struct folder folder = {.cases = -1};
    enum exit_status status = EXIT_FINE;
    for (size_t i = 0; i < json_array_size(importer->hosts) && status == EXIT_FINE; i++) {
        struct host *host = host_read(json_array_get(importer->hosts, i));
        host_note_version(host, request->tag, request->commit);
        if (i == 0)
            status = folder_open(&folder, &(struct folder_request){.out = request->out,
                                                                   .config_text = CONFIG_TEXT,
                                                                   .case_count = case_count,
                                                                   .host = host});
        else
            run_file_add_host(&folder.run, host);
        host_free(host);
    }
    if (status == EXIT_FINE &&
        !(folder_save_run(&folder) && folder_write(folder.path, CASES_FILE, strbuf_text(&lines))))
        status = EXIT_CASE_FAILED;
    if (status == EXIT_CASE_FAILED)
        remove_results(folder.path, is_new);
    folder_close(&folder);
    strbuf_free(&lines);
    return status;
}

/* These tools write NaN and Infinity, which JSON lacks. Each becomes an empty text. */
static void blank_non_numbers(char *text)
{
    for (bool is_quoted = false; *text; text++) {
        is_quoted ^= *text == '"';
        if (is_quoted) {
            text += *text == '\\' && text[1];
            continue;
        }
        const char *word = text + (*text == '-');
        const size_t length = starts_with(word, "NaN")        ? strlen("NaN")
                              : starts_with(word, "Infinity") ? strlen("Infinity")
                                                              : 0;
        if (length) {
            memset(text, ' ', (size_t)(word - text) + length);
            *text++ = '"';
            *text = '"';
        }
    }
}

static bool used_every_rename(const struct importer *importer)
{
    const struct strings *renames = importer->request->renames;
    for (size_t i = 0; i < renames->count; i++)
        if (!map_get(&importer->renamed, renames->items[i]))
            return importer_refuse(importer, "--rename %s names none of its keys",
                                   renames->items[i]);
    return true;
}

static bool read_file_as(struct importer *importer, bool (*read)(struct importer *, json_t *))
{
    const char *path = importer->request->file;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    importer->stem = arena_format(&importer->arena, "%.*s", (int)strcspn(name, "."), name);
    size_t size = 0;
    char *text = read_file(path, LARGEST_FILE, &size);
    if (!text)
        return importer_refuse(importer, "%s",
                               errno == EFBIG ? "it is larger than the limit of 1 GiB"
                                              : strerror(errno));
    blank_non_numbers(text);
    json_error_t error;
    json_t *root = json_loadb(text, size, 0, &error);
    free(text);
    if (!root)
        complain("%s:%d: this is not JSON: %s", path, error.line, error.text);
    const bool is_sound =
        root && read(importer, root) &&
        (json_array_size(importer->records) || importer_refuse(importer, "it holds no result")) &&
        used_every_rename(importer);
    json_decref(root);
    return is_sound;
}

enum exit_status import_results(const struct import_request *request)
{
    static const struct {
        const char *name;
        bool (*read)(struct importer *importer, json_t *root);
    } formats[] = {{"gbench", import_gbench}, {"nvbench", import_nvbench}, {"t4", import_t4}};
    size_t format = 0;
    while (format < COUNT_OF(formats) && strcasecmp(formats[format].name, request->format) != 0)
        format++;
    if (format == COUNT_OF(formats)) {
        complain("there is no format '%s'; --format takes gbench, nvbench or t4", request->format);
        return EXIT_BAD_INPUT;
    }
    struct import_request spelt = *request;
    spelt.format = formats[format].name;
    struct importer importer = {.request = &spelt, .hosts = json_array(), .records = json_array()};
    const enum exit_status status =
        read_file_as(&importer, formats[format].read) ? write_folder(&importer) : EXIT_BAD_INPUT;
    json_decref(importer.hosts);
    json_decref(importer.records);
    map_free(&importer.renamed);
    arena_free(&importer.arena);
    return status;
}
