#include "cluster/merge.h"

#include "cluster/shard_set.h"
#include "results/folder_files.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/scan.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct output {
    const char *name;
    char *text; /* NULL if it is not written here */
};

static char *merged_run(const struct shard_set *set)
{
    struct run_file whole = {0};
    for (size_t i = 0; i < set->count; i++)
        run_file_add_shard(&whole, &set->shards[i].run);
    char *text = run_file_exact_text(&whole);
    run_file_free(&whole);
    return text;
}

static char *merged_records(const struct shard_set *set)
{
    struct strings lines = {allocate_zeroed(set->record_count + 1, sizeof(char *)), 0};
    for (; lines.count < set->record_count; lines.count++)
        lines.items[lines.count] = set->records[lines.count]->line;
    lines.items[lines.count++] = "";
    char *text = strings_join(&lines, "\n");
    free(lines.items);
    return text;
}

static bool merge_winners(const struct shard_set *set, char **text)
{
    struct strings parts = {0};
    bool read = true;
    for (size_t i = 0; read && i < set->count; i++) {
        char *path = format_text("%s/" WINNERS_FILE, set->shards[i].folder);
        if (is_file(path)) {
            char *part = folder_read(set->shards[i].folder, WINNERS_FILE, NULL);
            /* Every shard's begins with the same [workload] and [variant] sections. */
            const char *experiments = part ? strstr(part, "\n[experiment ") : NULL;
            if (part)
                strings_add(&parts, parts.count && experiments && !starts_with(part, "[experiment ")
                                        ? experiments + 1
                                        : part);
            else
                complain("cannot read %s: %s", path, strerror(errno));
            read = part;
            free(part);
        }
        free(path);
    }
    *text = parts.count ? strings_join(&parts, "\n") : NULL;
    strings_free(&parts);
    return read;
}

/* What an interrupted merge left is no obstacle, since it is what this one would write. */
static bool is_in_the_way(const char *folder, const struct output *output)
{
    char *path = format_text("%s/%s", folder, output->name);
    struct digest digest;
    const bool in_the_way =
        access(path, F_OK) == 0 &&
        (!output->text || text_equal(output->name, RUN_FILE) || !is_file(path) ||
         !digest_file(path, &digest) ||
         !text_equal(digest.hex, digest_bytes(output->text, strlen(output->text)).hex));
    if (in_the_way)
        complain("%s already holds results (%s), which are never overwritten; choose another --out",
                 folder, output->name);
    free(path);
    return in_the_way;
}

static bool is_free_for(const char *folder, const struct output *outputs, size_t count)
{
    for (const struct folder_file *file = folder_files; file->name; file++) {
        struct output output = {file->name, NULL};
        for (size_t i = 0; i < count; i++)
            if (text_equal(outputs[i].name, file->name))
                output = outputs[i];
        if (is_in_the_way(folder, &output))
            return false;
    }
    return true;
}

static enum exit_status write_folder(const struct shard_set *set, const char *folder)
{
    /* run.json goes last, and so marks the folder as whole. */
    struct output outputs[] = {{WINNERS_FILE, NULL},
                               {CONFIG_FILE, copy_text(set->config)},
                               {CASES_FILE, merged_records(set)},
                               {RUN_FILE, merged_run(set)}};
    bool ready =
        merge_winners(set, &outputs[0].text) && is_free_for(folder, outputs, COUNT_OF(outputs));
    if (ready && !make_folders(folder)) {
        complain("cannot make %s: %s", folder, strerror(errno));
        ready = false;
    }
    bool written = ready;
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        written =
            written && (!outputs[i].text || folder_write(folder, outputs[i].name, outputs[i].text));
        free(outputs[i].text);
    }
    return written ? EXIT_FINE : ready ? EXIT_CASE_FAILED : EXIT_BAD_INPUT;
}

/* No speed-up mixes machines, but a curve over sizes does. */
static void warn_of_mixed_devices(const struct shard_set *set, bool gpu)
{
    struct strings models = {0};
    for (const struct shard *shard = set->shards; shard < set->shards + set->count; shard++) {
        for (size_t i = 0; shard->expected && i < shard->run.host_count; i++) {
            const struct host *host = shard->run.hosts[i];
            const char *model = gpu ? host->gpu.name : host->cpu.name;
            if (*model)
                add_once(&models, model);
        }
    }
    char *list = strings_join(&models, "; ");
    if (models.count > 1)
        complain("warning: the shards ran on different models of %s (%s), so neighbouring points "
                 "of a sweep may come from different ones",
                 gpu ? "gpu" : "cpu", list);
    free(list);
    strings_free(&models);
}

enum exit_status merge_shards(const struct strings *shard_folders, const char *out)
{
    struct shard_set set;
    const enum exit_status status =
        shard_set_read(&set, shard_folders) ? write_folder(&set, out) : EXIT_BAD_INPUT;
    if (status == EXIT_FINE) {
        warn_of_mixed_devices(&set, false);
        warn_of_mixed_devices(&set, true);
    }
    shard_set_free(&set);
    return status;
}
