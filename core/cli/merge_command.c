#include "cli/command.h"
#include "cluster/shard_set.h"
#include "report/publish.h"
#include "util/files.h"
#include "util/json.h"
#include "util/memory.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_WINNERS = 256 << 20
};

struct output {
    const char *name;
    char *text; /* NULL if it is not written here */
};

static char *merged_run(const struct shard_set *set)
{
    json_t *run = json_deep_copy(set->shards[0].run), *hosts = json_array();
    size_t case_count = 0;
    for (const struct shard *shard = set->shards; shard < set->shards + set->count; shard++) {
        case_count += shard->expected;
        for (size_t i = 0; i < json_array_size(shard_hosts(shard)); i++) {
            json_t *host = json_deep_copy(json_array_get(shard_hosts(shard), i));
            put_integer(host, "shard", (long long)shard->index);
            json_array_append_new(hosts, host);
        }
    }
    json_object_del(run, "shard");
    put_integer(run, "case_count", (long long)case_count);
    json_object_set_new(run, "hosts", hosts);
    char *json = json_exact_text(run, JSON_INDENT(2));
    char *text = format_text("%s\n", json);
    free(json);
    json_decref(run);
    return text;
}

static char *merged_records(const struct shard_set *set)
{
    struct names lines = {allocate_zeroed(set->record_count + 1, sizeof(char *)), 0};
    for (; lines.count < set->record_count; lines.count++)
        lines.items[lines.count] = set->records[lines.count]->line;
    lines.items[lines.count++] = "";
    char *text = names_join(&lines, "\n");
    free(lines.items);
    return text;
}

static bool merge_winners(const struct shard_set *set, char **text)
{
    struct names parts = {0};
    bool read = true;
    for (size_t i = 0; read && i < set->count; i++) {
        char *path = format_text("%s/winners.ini", set->shards[i].folder);
        if (is_file(path)) {
            char *part = read_file(path, LARGEST_WINNERS, NULL);
            if (part)
                *APPEND(parts.items, parts.count) = part;
            else
                complain("cannot read %s: %s", path, strerror(errno));
            read = part;
        }
        free(path);
    }
    *text = parts.count ? names_join(&parts, "\n") : NULL;
    names_free(&parts);
    return read;
}

/* What an interrupted merge left is no obstacle, since it is what this one would write. */
static bool is_in_the_way(const char *folder, const struct output *output)
{
    char *path = format_text("%s/%s", folder, output->name);
    struct digest digest;
    const bool in_the_way =
        access(path, F_OK) == 0 &&
        (!output->text || text_equal(output->name, "run.json") || !is_file(path) ||
         !digest_file(path, &digest) ||
         !text_equal(digest.hex, digest_bytes(output->text, strlen(output->text)).hex));
    if (in_the_way)
        complain("%s already holds results (%s), which are never overwritten; choose another --out",
                 folder, output->name);
    free(path);
    return in_the_way;
}

static bool write_output(const char *folder, const struct output *output)
{
    char *path = format_text("%s/%s", folder, output->name);
    const bool written = !output->text || replace_file(path, output->text, strlen(output->text));
    if (!written)
        complain("cannot write %s: %s", path, strerror(errno));
    free(path);
    return written;
}

static enum exit_status write_folder(const struct shard_set *set, const char *folder)
{
    struct output outputs[] = {{"run.json", merged_run(set)},
                               {"cases.jsonl", merged_records(set)},
                               {"config.ini", copy_text(set->config)},
                               {"winners.ini", NULL},
                               {"results.csv", NULL},
                               {"report.html", NULL},
                               {"plots", NULL}};
    bool ready = merge_winners(set, &outputs[3].text);
    for (size_t i = 0; ready && i < COUNT_OF(outputs); i++)
        ready = !is_in_the_way(folder, &outputs[i]);
    if (ready && !make_folders(folder)) {
        complain("cannot make %s: %s", folder, strerror(errno));
        ready = false;
    }
    bool written = ready;
    /* run.json goes last, and so marks the folder as whole. */
    for (size_t i = COUNT_OF(outputs); i-- > 0;) {
        written = written && write_output(folder, &outputs[i]);
        free(outputs[i].text);
    }
    return written ? EXIT_FINE : ready ? EXIT_CASE_FAILED : EXIT_BAD_INPUT;
}

/* No speed-up mixes machines, but a curve over sizes does. */
static void warn_of_mixed_devices(const struct shard_set *set, const char *device)
{
    struct names models = {0};
    for (const struct shard *shard = set->shards; shard < set->shards + set->count; shard++) {
        for (size_t i = 0; shard->expected && i < json_array_size(shard_hosts(shard)); i++) {
            const json_t *host = json_array_get(shard_hosts(shard), i);
            const char *model = get_text(json_object_get(host, device), "name");
            if (*model && names_find(&models, model) < 0)
                names_add(&models, model);
        }
    }
    char *list = names_join(&models, "; ");
    if (models.count > 1)
        complain("warning: the shards ran on different models of %s (%s), so neighbouring points "
                 "of a sweep may come from different ones",
                 device, list);
    free(list);
    names_free(&models);
}

static enum exit_status run_merge(const struct arguments *arguments)
{
    const char *out = option_value(arguments, "out");
    if (!out) {
        complain("merge needs --out DIR, the folder for the joined results");
        return EXIT_BAD_INPUT;
    }
    struct shard_set set;
    enum exit_status status =
        shard_set_read(&set, &arguments->operands) ? write_folder(&set, out) : EXIT_BAD_INPUT;
    if (status == EXIT_FINE) {
        warn_of_mixed_devices(&set, "cpu");
        warn_of_mixed_devices(&set, "gpu");
    }
    shard_set_free(&set);
    return status == EXIT_FINE ? publish_folder(out, !option_value(arguments, "no-charts"))
                               : status;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "SHARD...",
    .summary = "Join the shards of a run into one results folder",
    .details =
        "Each SHARD is the folder of a finished `run --shard I/N`, and all N must be given.\n"
        "The shards are left as they are.",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .options =
        (const struct command_option[]){
            {"out", "DIR", "the folder for the joined results (required)", false},
            {"no-charts", NULL, "print the table, but write no charts or report", false},
            {0},
        },
    .run = run_merge,
};
