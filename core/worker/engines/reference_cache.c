/* Each item has a file in the command's scratch folder, named by a digest. Its suffix tells how
 * far the reference got:
 *   .begun      it holds the ID of the worker that is running the reference, or that died of it
 *   .answers    the data
 *   .declined   the message
 *   .failed     the message
 *   .handed     data for the next worker alone
 * Any other file that cannot be written only costs another run of the reference. */
#include "worker/engines/reference_cache.h"

#include "protocol/scratch.h"
#include "util/files.h"
#include "util/memory.h"
#include "worker/compile/activity.h"
#include "worker/compile/command.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEPT_BYTES = 256 << 20, /* beyond which the answers of earlier problems are removed */
    LONGEST_MESSAGE = 1 << 20
};

struct files {
    struct arena arena;
    struct digest problem;
    const char *folder, *begun, *answers, *declined, *failed, *handed;
};

static struct files files_of(perflab_case *c, const struct cached_data *data)
{
    const struct problem *owner = problem_of(c);
    json_t *all =
        json_pack("[OObII]", owner->loaded->spec_message, owner->params, owner->is_signed_draw,
                  (json_int_t)c->seed, (json_int_t)workload_of(owner)->inputs_sum);
    char *text = json_dumps(all, JSON_SORT_KEYS), *folder = shared_scratch_folder(ANSWERS_FOLDER);
    const struct digest problem = digest_bytes(text, strlen(text));
    free(text);
    json_decref(all);
    struct files files = {.problem = problem};
    files.folder = folder ? arena_adopt(&files.arena, folder) : "/dev/null";
    const char *stem =
        arena_format(&files.arena, "%s/%s-%s", files.folder, problem.hex, data->name);
    files.begun = arena_format(&files.arena, "%s.begun", stem);
    files.answers = arena_format(&files.arena, "%s.answers", stem);
    files.declined = arena_format(&files.arena, "%s.declined", stem);
    files.failed = arena_format(&files.arena, "%s.failed", stem);
    files.handed = arena_format(&files.arena, "%s.handed", stem);
    return files;
}

void cached_data_add(struct cached_data *data, void *memory, size_t bytes)
{
    *APPEND(data->spans.items, data->spans.count) = (struct span){memory, bytes};
}

static void add_buffer(struct cached_data *data, const perflab_buffer *buffer)
{
    if (buffer)
        cached_data_add(data, buffer->host, buffer->bytes);
}

struct cached_data cached_answers(const struct workload *workload)
{
    struct cached_data data = {.name = "reference"};
    for (size_t i = 0; i < workload->scope.spec->buffers.count; i++)
        if (workload->bound.data[i].buffer->declared->fill == FILL_COMMAND)
            add_buffer(&data, workload->bound.data[i].buffer->buffer);
    for (size_t i = 0; i < workload->answer_count; i++) {
        add_buffer(&data, workload->answers[i].expected);
        add_buffer(&data, workload->answers[i].mask);
    }
    return data;
}

static bool transfer(const char *path, const struct spans *spans, bool is_writing)
{
    FILE *file = fopen(path, is_writing ? "we" : "re");
    bool fine = file;
    for (const struct span *span = spans->items; fine && span < spans->items + spans->count; span++)
        fine = (is_writing ? fwrite(span->data, 1, span->bytes, file)
                           : fread(span->data, 1, span->bytes, file)) == span->bytes;
    return file && fclose(file) == 0 && fine;
}

/* Gives the size of the answers to all other problems. */
static uint64_t visit_answers(const char *folder, const char *problem, bool removes)
{
    uint64_t bytes = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat status;
        if (!text_equal(strrchr(entry->d_name, '.'), ".answers") ||
            starts_with(entry->d_name, problem) ||
            fstatat(dirfd(listing), entry->d_name, &status, 0) != 0)
            continue;
        bytes += (uint64_t)status.st_size;
        if (removes)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    if (listing)
        closedir(listing);
    return bytes;
}

/* TMPDIR may be in memory, so answers that would take much of it are not kept. */
static bool keep(const struct files *files, const struct spans *spans)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < spans->count; i++)
        bytes += spans->items[i].bytes;
    if (bytes + visit_answers(files->folder, files->problem.hex, false) > KEPT_BYTES)
        visit_answers(files->folder, files->problem.hex, true);
    return bytes < device_cpu()->free_bytes() / 4 && transfer(files->begun, spans, true) &&
           rename(files->begun, files->answers) == 0;
}

static perflab_status repeat_stop(perflab_case *c, const struct files *files, const char *origin)
{
    char *declined = read_file(files->declined, LONGEST_MESSAGE, NULL);
    char *failed = read_file(files->failed, LONGEST_MESSAGE, NULL);
    char *worker = read_file(files->begun, LONGEST_MESSAGE, NULL);
    const perflab_status status =
        declined && *declined ? perflab_decline(c, "%s", declined)
        : failed && *failed   ? perflab_fail(c, "%s", failed)
        : worker && kill((pid_t)strtol(worker, NULL, 10), 0) != 0
            ? perflab_fail(c, "%s did not finish for an earlier case of this problem", origin)
            : PERFLAB_OK;
    free(declined);
    free(failed);
    free(worker);
    return status;
}

perflab_status reference_cache_load(perflab_case *c, const struct cached_data *data,
                                    const char *origin, bool *is_cached)
{
    struct files files = files_of(c, data);
    *is_cached = transfer(files.answers, &data->spans, false);
    const perflab_status status = *is_cached ? PERFLAB_OK : repeat_stop(c, &files, origin);
    if (status == PERFLAB_OK && !*is_cached) {
        write_scratch_file(files.begun, arena_format(&files.arena, "%d", getpid()));
        note_activity(arena_format(&files.arena, "%s ran", origin));
    }
    arena_free(&files.arena);
    return status;
}

bool reference_cache_store(perflab_case *c, const struct cached_data *data, perflab_status status,
                           const char *message)
{
    struct files files = files_of(c, data);
    const bool is_kept = status == PERFLAB_OK && keep(&files, &data->spans);
    if (status != PERFLAB_OK && message)
        write_scratch_file(status == PERFLAB_DECLINED ? files.declined : files.failed, message);
    unlink(files.begun);
    note_activity(NULL);
    arena_free(&files.arena);
    return is_kept;
}

bool reference_cache_hand_over(perflab_case *c, const struct cached_data *data)
{
    struct files files = files_of(c, data);
    const bool is_written = transfer(files.handed, &data->spans, true);
    arena_free(&files.arena);
    return is_written;
}

bool reference_cache_take(perflab_case *c, const struct cached_data *data)
{
    struct files files = files_of(c, data);
    const bool is_read = transfer(files.handed, &data->spans, false);
    unlink(files.handed);
    arena_free(&files.arena);
    return is_read;
}
