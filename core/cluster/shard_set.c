#include "cluster/shard_set.h"

#include "results/folder_files.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/stats.h"

#include <errno.h>
#include <string.h>

static int by_index(const void *left, const void *right)
{
    const struct shard *a = left, *b = right;
    const int order = ORDER(a->index, b->index);
    return order ? order : strcmp(a->folder, b->folder);
}

static bool check_same_run(const struct shard_set *set)
{
    const struct shard *first = &set->shards[0];
    bool same = true;
    for (const struct shard *shard = first + 1; shard < first + set->count; shard++) {
        const bool same_config = text_equal(shard->run.config_hash, first->run.config_hash);
        if (!same_config)
            complain("%s was run from another config than %s; compare their config.ini",
                     shard->folder, first->folder);
        else if (shard->count != first->count)
            complain("%s is one of %zu shards, but %s is one of %zu", shard->folder, shard->count,
                     first->folder, first->count);
        same &= same_config && shard->count == first->count;
    }
    return same;
}

static void complain_of_gap(size_t from, size_t to, size_t count)
{
    if (to - from >= 8)
        complain("shards %zu/%zu to %zu/%zu are missing", from, count, to, count);
    else
        for (size_t index = from; index <= to; index++)
            complain("shard %zu/%zu is missing", index, count);
}

static bool check_each_once(const struct shard_set *set)
{
    const size_t count = set->shards[0].count;
    bool whole = true;
    for (size_t i = 0; i <= set->count; i++) {
        const size_t last = i ? set->shards[i - 1].index : 0;
        const size_t index = i < set->count ? set->shards[i].index : count + 1;
        if (index == last)
            complain("shard %zu/%zu is given twice: as %s and as %s", index, count,
                     set->shards[i - 1].folder, set->shards[i].folder);
        else if (index > last + 1)
            complain_of_gap(last + 1, index - 1, count);
        whole &= index == last + 1;
    }
    return whole;
}

struct first_use {
    const char *hash, *folder;
};

/* `seen` maps each file's name to its first use. */
static bool check_hashes(struct map *seen, struct arena *arena, const char *folder,
                         const struct fields *files, const char *what)
{
    bool same = true;
    for (size_t i = 0; i < files->count; i++) {
        const struct field *file = &files->items[i];
        struct first_use *first = map_get(seen, file->name);
        if (!first) {
            first = arena_take(arena, 1, sizeof *first);
            *first = (struct first_use){file->hash, folder};
            map_put(seen, file->name, first);
        } else if (!text_equal(first->hash, file->hash)) {
            complain("%s and %s were measured with different versions of the %s %s", first->folder,
                     folder, what, file->name);
            same = false;
        }
    }
    return same;
}

static bool check_same_files(const struct shard_set *set)
{
    struct map plugins = {0}, inputs = {0};
    struct arena arena = {0};
    bool same = true;
    for (const struct shard *shard = set->shards; shard < set->shards + set->count; shard++) {
        for (size_t i = 0; i < shard->run.host_count; i++) {
            const struct host *host = shard->run.hosts[i];
            same &= check_hashes(&plugins, &arena, shard->folder, &host->plugins, "plugin");
            same &= check_hashes(&inputs, &arena, shard->folder, &host->inputs, "input file");
        }
    }
    map_free(&plugins);
    map_free(&inputs);
    arena_free(&arena);
    return same;
}

static bool read_config(struct shard_set *set, const struct shard *shard)
{
    char *path = format_text("%s/" CONFIG_FILE, shard->folder);
    size_t size = 0;
    free(set->config);
    set->config = folder_read(shard->folder, CONFIG_FILE, &size);
    const bool read =
        set->config && text_equal(digest_bytes(set->config, size).hex, shard->run.config_hash);
    if (!set->config)
        complain("cannot read %s", path);
    else if (!read)
        complain("%s has been changed since the shard was measured", path);
    free(path);
    return read;
}

static bool read_contents(struct shard_set *set)
{
    bool read = true;
    size_t hosts = 0;
    for (struct shard *shard = set->shards; shard < set->shards + set->count; shard++) {
        if (!read_config(set, shard) || !shard_read_records(shard, hosts))
            read = false;
        else if (shard->done < shard->expected)
            complain("shard %zu/%zu is unfinished: %s holds %zu of its %zu cases; resume it",
                     shard->index, shard->count, shard->folder, shard->done, shard->expected);
        else if (shard->done > shard->expected)
            complain("%s holds %zu cases, but should hold %zu; some are duplicates", shard->folder,
                     shard->done, shard->expected);
        else if (!shard_is_finished(shard))
            complain("shard %zu/%zu is unfinished: %s has no winners.ini; resume it", shard->index,
                     shard->count, shard->folder);
        read &= shard->done == shard->expected && shard_is_finished(shard);
        hosts += shard->run.host_count;
    }
    return read;
}

static int compare_cases(const struct shard_record *a, const struct shard_record *b)
{
    return a->round != b->round ? ORDER(a->round, b->round) : ORDER(a->place, b->place);
}

static int in_plan_order(const void *left, const void *right)
{
    const struct shard_record *a = *(const struct shard_record *const *)left;
    const struct shard_record *b = *(const struct shard_record *const *)right;
    const int order = compare_cases(a, b);
    return order ? order : ORDER(a->order, b->order);
}

/* The counts are right by now, so if no case is doubled, none is missing. */
static bool order_records(struct shard_set *set)
{
    for (const struct shard *shard = set->shards; shard < set->shards + set->count; shard++)
        for (size_t i = 0; i < shard->record_count; i++)
            *APPEND(set->records, set->record_count) = &shard->records[i];
    if (set->record_count)
        qsort(set->records, set->record_count, sizeof(const struct shard_record *), in_plan_order);
    const struct shard_record *last = NULL;
    for (size_t i = 0; i < set->record_count; i++) {
        const struct shard_record *record = set->records[i];
        if (record->is_result && last && compare_cases(last, record) == 0) {
            complain("case %lld appears twice: in %s and in %s", record->place,
                     set->shards[last->shard - 1].folder, set->shards[record->shard - 1].folder);
            return false;
        }
        last = record->is_result ? record : last;
    }
    return true;
}

bool shard_set_read(struct shard_set *set, const struct strings *folders)
{
    *set = (struct shard_set){.shards = allocate_zeroed(folders->count, sizeof *set->shards)};
    bool opened = true;
    for (size_t i = 0; i < folders->count; i++) {
        if (shard_open(&set->shards[set->count], folders->items[i])) {
            set->count++;
        } else {
            shard_free(&set->shards[set->count]);
            opened = false;
        }
    }
    qsort(set->shards, set->count, sizeof *set->shards, by_index);
    if (!set->count || !check_same_run(set))
        return false;
    bool sound = check_each_once(set) && opened;
    sound &= check_same_files(set);
    sound &= read_contents(set);
    return sound && order_records(set);
}

void shard_set_free(struct shard_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        shard_free(&set->shards[i]);
    free(set->shards);
    free(set->records);
    free(set->config);
}
