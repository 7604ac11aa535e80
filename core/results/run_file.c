#include "results/run_file.h"

#include "results/folder_files.h"
#include "util/files.h"
#include "util/json.h"
#include "util/memory.h"

#include <string.h>

enum {
    FORMAT = 1
};

static void read_fields(struct run_file *run)
{
    const json_t *shard = json_object_get(run->json, "shard");
    run->config_hash = get_text(run->json, "config_hash");
    run->case_count = get_integer(run->json, "case_count");
    run->is_shard = json_is_object(shard);
    run->shard = (struct shard_place){get_integer(shard, "index"), get_integer(shard, "count"),
                                      get_integer(shard, "total")};
    const json_t *hosts = json_object_get(run->json, "hosts");
    for (size_t i = run->host_count; i < json_array_size(hosts); i++)
        *APPEND(run->hosts, run->host_count) = host_read(json_array_get(hosts, i));
}

static bool load(struct run_file *run, const char *folder, const char *path)
{
    json_error_t error;
    run->json = json_load_file(path, 0, &error);
    const double format = get_number(run->json, "format");
    if (!run->json && error.line > 0)
        complain("%s:%d: %s", path, error.line, error.text);
    else if (!run->json)
        complain("%s: %s", path, error.text);
    else if (format > FORMAT)
        complain("%s is in format %g, and this perflab reads up to format %d; use a newer perflab",
                 folder, format, FORMAT);
    else if (format != FORMAT)
        complain("%s: `format` is missing or not a format number", path);
    return format == FORMAT;
}

bool run_file_read(struct run_file *run, const char *folder)
{
    *run = (struct run_file){0};
    char *path = format_text("%s/" RUN_FILE, folder);
    if (!is_file(path))
        complain("%s is not a results folder: %s", folder,
                 is_folder(folder) ? "it has no " RUN_FILE
                 : is_file(folder) ? "it is a file"
                                   : "there is no such folder");
    const bool loaded = is_file(path) && load(run, folder, path);
    if (loaded)
        read_fields(run);
    free(path);
    return loaded;
}

void run_file_free(struct run_file *run)
{
    for (size_t i = 0; i < run->host_count; i++)
        host_free(run->hosts[i]);
    free(run->hosts);
    json_decref(run->json);
    *run = (struct run_file){0};
}

struct run_file run_file_new(const char *config_text, size_t case_count, struct shard_place shard)
{
    struct run_file run = {.json = json_object()};
    put_integer(run.json, "format", FORMAT);
    put_text(run.json, "config_hash", digest_bytes(config_text, strlen(config_text)).hex);
    put_integer(run.json, "case_count", (long long)case_count);
    if (shard.count)
        json_object_set_new(run.json, "shard",
                            json_pack("{sI sI sI}", "index", shard.index, "count", shard.count,
                                      "total", shard.total));
    json_object_set_new(run.json, "hosts", json_array());
    read_fields(&run);
    return run;
}

void run_file_add_host(struct run_file *run, const struct host *host)
{
    json_array_append(json_object_get(run->json, "hosts"), host->json);
    read_fields(run);
}

void run_file_add_shard(struct run_file *whole, const struct run_file *shard)
{
    if (!whole->json) {
        whole->json = json_copy(shard->json);
        json_object_del(whole->json, "shard");
        json_object_set_new(whole->json, "hosts", json_array());
    }
    put_integer(whole->json, "case_count", whole->case_count + shard->case_count);
    for (size_t i = 0; i < shard->host_count; i++) {
        json_t *host = json_copy(shard->hosts[i]->json);
        put_integer(host, "shard", shard->shard.index);
        json_array_append_new(json_object_get(whole->json, "hosts"), host);
    }
    read_fields(whole);
}

static char *with_newline(char *json)
{
    char *text = format_text("%s\n", json);
    free(json);
    return text;
}

char *run_file_text(const struct run_file *run)
{
    return with_newline(json_dumps(run->json, JSON_INDENT(2) | JSON_USUAL_PRECISION));
}

char *run_file_exact_text(const struct run_file *run)
{
    return with_newline(json_exact_text(run->json, JSON_INDENT(2)));
}
