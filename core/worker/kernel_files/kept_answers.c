/* Each problem has a file in the command's scratch folder, named by a digest. Its suffix tells how
 * far the reference got:
 *   .begun      it holds the ID of the worker that is running the reference, or that died of it
 *   .answers    the data
 *   .declined   the message
 *   .failed     the message
 * A file that cannot be written only costs another run of the reference. */
#include "worker/kernel_files/kept_answers.h"

#include "util/files.h"
#include "util/memory.h"
#include "worker/kernel_files/command.h"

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
    const char *folder, *begun, *answers, *declined, *failed;
};

static struct files files_of(perflab_case *c)
{
    const struct workbench *bench = ((const struct workload *)c->problem)->bench;
    json_t *all =
        json_pack("[OOI]", bench->recipe_message, bench->facts(c).params, (json_int_t)c->seed);
    char *text = json_dumps(all, JSON_SORT_KEYS), *folder = shared_scratch_folder("answers");
    const struct digest problem = digest_bytes(text, strlen(text));
    free(text);
    json_decref(all);
    struct files files = {0};
    files.folder = folder ? arena_adopt(&files.arena, folder) : "/dev/null";
    const char *stem = arena_format(&files.arena, "%s/%s", files.folder, problem.hex);
    files.begun = arena_format(&files.arena, "%s.begun", stem);
    files.answers = arena_format(&files.arena, "%s.answers", stem);
    files.declined = arena_format(&files.arena, "%s.declined", stem);
    files.failed = arena_format(&files.arena, "%s.failed", stem);
    return files;
}

static void add_span(struct spans *spans, const perflab_buffer *buffer)
{
    if (buffer)
        *APPEND(spans->items, spans->count) = (struct span){buffer->host, buffer->bytes};
}

static struct spans kept_spans(const struct workload *workload)
{
    struct spans spans = {0};
    for (size_t i = 0; i < workload->bench->recipe->buffers.count; i++)
        if (workload->bound.data[i].buffer->declared->fill == FILL_COMMAND)
            add_span(&spans, workload->bound.data[i].buffer->buffer);
    for (size_t i = 0; i < workload->answer_count; i++) {
        add_span(&spans, workload->answers[i].expected);
        add_span(&spans, workload->answers[i].holes);
    }
    return spans;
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

/* Gives the size of all the answers in the folder. */
static uint64_t visit_answers(const char *folder, bool removes)
{
    uint64_t bytes = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat status;
        if (!text_equal(strrchr(entry->d_name, '.'), ".answers") ||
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
    if (bytes + visit_answers(files->folder, false) > KEPT_BYTES)
        visit_answers(files->folder, true);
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

perflab_status kept_answers_recall(perflab_case *c, const char *origin, bool *is_recalled)
{
    struct files files = files_of(c);
    struct spans spans = kept_spans(c->problem);
    *is_recalled = transfer(files.answers, &spans, false);
    const perflab_status status = *is_recalled ? PERFLAB_OK : repeat_stop(c, &files, origin);
    if (status == PERFLAB_OK && !*is_recalled) {
        write_scratch_file(files.begun, arena_format(&files.arena, "%d", getpid()));
        note_activity(arena_format(&files.arena, "%s ran", origin));
    }
    free(spans.items);
    arena_free(&files.arena);
    return status;
}

bool kept_answers_store(perflab_case *c, perflab_status status, const char *message)
{
    struct files files = files_of(c);
    struct spans spans = kept_spans(c->problem);
    const bool is_kept = status == PERFLAB_OK && keep(&files, &spans);
    if (status != PERFLAB_OK && message)
        write_scratch_file(status == PERFLAB_DECLINED ? files.declined : files.failed, message);
    unlink(files.begun);
    note_activity(NULL);
    free(spans.items);
    arena_free(&files.arena);
    return is_kept;
}
