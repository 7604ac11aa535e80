#include "cluster/shard_folder.h"

#include "util/files.h"
#include "util/json.h"
#include "util/memory.h"

#include <errno.h>
#include <string.h>

const json_t *shard_hosts(const struct shard *shard)
{
    return json_object_get(shard->run, "hosts");
}

/* The winners are written after the last record. */
bool shard_is_finished(const struct shard *shard)
{
    char *winners = format_text("%s/winners.ini", shard->folder);
    const bool finished =
        shard->done >= shard->expected && (!shard->has_winner || is_file(winners));
    free(winners);
    return finished;
}

char *json_exact_text(const json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags | JSON_REAL_PRECISION(15));
    json_t *read_back = json_loads(text, 0, NULL);
    if (!json_equal(value, read_back)) {
        free(text);
        text = json_dumps(value, flags);
    }
    json_decref(read_back);
    return text;
}

static bool read_header(struct shard *shard)
{
    const json_t *part = json_object_get(shard->run, "shard");
    const long long index = get_integer(part, "index"), count = get_integer(part, "count");
    const long long expected = get_integer(shard->run, "case_count");
    shard->config_hash = get_text(shard->run, "config_hash");
    if (get_integer(shard->run, "format") != 1) {
        complain("%s is not in format 1, the only one that this perflab merges", shard->folder);
    } else if (!json_is_object(part)) {
        complain("%s is not a shard: it was not made by run --shard", shard->folder);
    } else if (index < 1 || index > count || count > MAX_SHARDS || expected < 0 ||
               !*shard->config_hash || !json_is_array(shard_hosts(shard))) {
        complain("%s/run.json is damaged: it lacks a valid shard, config_hash, case_count or hosts",
                 shard->folder);
    } else {
        shard->index = (size_t)index;
        shard->count = (size_t)count;
        shard->expected = (size_t)expected;
        return true;
    }
    return false;
}

bool shard_open(struct shard *shard, const char *folder)
{
    *shard = (struct shard){.folder = folder};
    char *path = format_text("%s/run.json", folder);
    json_error_t error;
    if (!is_file(path))
        complain("%s is not a results folder: %s", folder,
                 is_folder(folder) ? "it has no run.json" : "there is no such folder");
    else if (!(shard->run = json_load_file(path, 0, &error)))
        complain("%s: %s", path, error.text);
    free(path);
    return shard->run && read_header(shard);
}

static bool add_record(struct shard *shard, const char *line, size_t length, size_t first_host)
{
    json_t *record = json_loadb(line, length, 0, NULL);
    const long long host = get_integer(record, "host");
    const bool sound = json_is_integer(json_object_get(record, "case")) && host >= 0 &&
                       (size_t)host < json_array_size(shard_hosts(shard));
    if (sound) {
        put_integer(record, "host", host + (long long)first_host);
        const struct shard_record read = {
            .line = json_exact_text(record, JSON_COMPACT),
            .round = get_integer(record, "round"),
            .place = get_integer(record, "case"),
            .is_result = !text_equal(get_text(record, "phase"), "search"),
            .order = shard->record_count,
            .shard = shard->index,
        };
        *APPEND(shard->records, shard->record_count) = read;
        shard->done += read.is_result;
        shard->has_winner |= text_equal(get_text(record, "phase"), "final") &&
                             text_equal(get_text(record, "status"), "ok");
    }
    json_decref(record);
    return sound;
}

bool shard_read_records(struct shard *shard, size_t first_host)
{
    char *path = format_text("%s/cases.jsonl", shard->folder);
    FILE *file = is_file(path) ? fopen(path, "re") : NULL;
    bool read = file || !is_file(path); /* a shard may have been stopped before its first case */
    char *line = NULL;
    size_t capacity = 0, number = 0;
    for (ssize_t length = 0; file && read && (length = getline(&line, &capacity, file)) > 0;) {
        number++;
        read = line[length - 1] != '\n' || strspn(line, " \t\r\n") == (size_t)length ||
               add_record(shard, line, (size_t)length, first_host);
    }
    if (file && !read)
        complain("%s:%zu: this record is damaged", path, number);
    else if (!read || (file && !(read = feof(file))))
        complain("cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    free(line);
    free(path);
    return read;
}

void shard_free(struct shard *shard)
{
    for (size_t i = 0; i < shard->record_count; i++)
        free(shard->records[i].line);
    free(shard->records);
    json_decref(shard->run);
}
