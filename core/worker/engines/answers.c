#include "worker/engines/answers.h"

#include "util/json.h"
#include "util/memory.h"
#include "util/scan.h"
#include "worker/compile/command.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/reference_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    LAST_LINES = 4
};

/* Why not, to be freed; or NULL. */
static char *read_array(const char *path, const struct bound_data *data, bool is_answer,
                        perflab_buffer *to)
{
    struct npy_header header;
    FILE *file = NULL;
    char *why = npy_open(path, &file, &header);
    why = why ? why : file_mismatch(data, &header, is_answer);
    why = why ? why : npy_read_data(file, &header, data->buffer->shape.is_column_major, to);
    if (file)
        fclose(file);
    return why;
}

perflab_status answers_read_named(perflab_case *c, const struct bound_data *data, const char *file,
                                  perflab_buffer *to)
{
    const struct workload *workload = c->problem;
    char *path = path_from(workload->scope.spec->folder, file);
    char *why = read_array(path, data, to != data->buffer->buffer, to);
    const perflab_status status =
        why ? perflab_fail(c, "cannot use %s: %s", path, why) : PERFLAB_OK;
    free(why);
    free(path);
    return status;
}

struct exchange {
    struct workload *workload;
    bool is_repeat; /* on other inputs, so the answers go to the outputs */
    char *folder;
    struct arena arena;
};

static const char *path_of(struct exchange *exchange, const struct bound_buffer *buffer)
{
    return arena_format(&exchange->arena, "%s/%s.npy", exchange->folder, buffer->name);
}

static bool is_made_by_command(const struct bound_buffer *buffer)
{
    return buffer->declared->fill == FILL_COMMAND;
}

/* Under the names as they were declared. */
static json_t *declared_params(perflab_case *c, const struct workload *workload)
{
    const struct workload_spec *spec = workload->scope.spec;
    json_t *params = json_object();
    for (size_t i = 0; i < spec->param_count; i++) {
        char *key = copy_text(spec->params[i].name);
        make_lower_case(key);
        json_object_set(params, spec->params[i].name, json_object_get(problem_of(c)->params, key));
        free(key);
    }
    put_integer(params, "seed", (long long)c->seed);
    return params;
}

/* Each file is dated 1970, so that an in-out one that is not written again shows. */
static bool write_inputs(perflab_case *c, struct exchange *exchange)
{
    const struct workload *workload = exchange->workload;
    json_t *params = declared_params(c, workload);
    bool fine =
        json_dump_file(params, arena_format(&exchange->arena, "%s/params.json", exchange->folder),
                       0) == 0;
    json_decref(params);
    for (size_t i = 0; fine && i < workload->scope.spec->buffers.count; i++) {
        const struct bound_buffer *buffer = workload->bound.data[i].buffer;
        const perflab_buffer values = starting_values(buffer->buffer);
        if ((buffer->role == PERFLAB_INPUT || buffer->role == PERFLAB_IN_OUT) &&
            !is_made_by_command(buffer))
            fine = npy_write(path_of(exchange, buffer), &values, buffer->type, &buffer->shape) &&
                   utimensat(AT_FDCWD, path_of(exchange, buffer), (struct timespec[2]){0}, 0) == 0;
    }
    return fine;
}

static const char *last_lines(struct arena *arena, const char *output)
{
    struct strings lines = strings_split(output, "\n");
    const char *text = "";
    for (size_t i = lines.count > LAST_LINES ? lines.count - LAST_LINES : 0; i < lines.count; i++)
        if (lines.items[i][strspn(lines.items[i], BLANKS "^~")])
            text = arena_format(arena, "%s%s %.300s", text, *text ? ";" : ":",
                                skip_blanks(lines.items[i]));
    strings_free(&lines);
    return text;
}

/* These two say what the command did wrong, or give NULL. */
static const char *run_command(struct exchange *exchange)
{
    const struct workload_spec *spec = exchange->workload->scope.spec;
    struct arena *arena = &exchange->arena;
    struct strings words = {0};
    for (size_t i = 0; i < spec->command.count; i++)
        strings_add(&words, spec->command.items[i]);
    strings_add(&words, exchange->folder);
    const struct program result = command_run(&words, spec->folder, NULL);
    const char *said = last_lines(arena, result.output);
    threads_use(threads_all());
    free(result.output);
    strings_free(&words);
    if (result.start_error)
        return arena_format(arena, "cannot be started in %s: %s", spec->folder,
                            strerror(result.start_error));
    if (WIFSIGNALED(result.status))
        return arena_format(arena, "died of signal %d%s", WTERMSIG(result.status), said);
    return result.status
               ? arena_format(arena, "exited with status %d%s", WEXITSTATUS(result.status), said)
               : NULL;
}

static const char *read_written(struct exchange *exchange, const struct bound_data *data,
                                perflab_buffer *to)
{
    const char *path = path_of(exchange, data->buffer), *name = data->buffer->name;
    struct stat status;
    if (stat(path, &status) != 0 || status.st_mtime == 0)
        return arena_format(&exchange->arena,
                            "did not write %s.npy into the folder that is its last argument", name);
    char *why = read_array(path, data, !is_made_by_command(data->buffer), to);
    const char *fault =
        why ? arena_format(&exchange->arena, "wrote a %s.npy that cannot be used: %s", name, why)
            : NULL;
    free(why);
    return fault;
}

static const char *exchange_files(perflab_case *c, struct exchange *exchange)
{
    const struct workload *workload = exchange->workload;
    if (!(exchange->folder = scratch_folder_new()) || !write_inputs(c, exchange))
        return arena_format(&exchange->arena, "cannot be given its inputs: %s; set TMPDIR",
                            strerror(errno));
    const char *fault = run_command(exchange);
    for (size_t i = 0; !fault && i < workload->scope.spec->buffers.count; i++)
        if (is_made_by_command(workload->bound.data[i].buffer))
            fault = read_written(exchange, &workload->bound.data[i],
                                 workload->bound.data[i].buffer->buffer);
    for (size_t i = 0; !fault && i < workload->answer_count; i++)
        fault = read_written(exchange, workload->answers[i].data,
                             exchange->is_repeat ? workload->answers[i].output
                                                 : workload->answers[i].expected);
    return fault;
}

static perflab_status ask_command(perflab_case *c, const char *origin)
{
    const struct cached_data kept = cached_answers(c->problem);
    bool is_cached = false;
    perflab_status status = reference_cache_load(c, &kept, origin, &is_cached);
    struct exchange exchange = {.workload = c->problem};
    if (status == PERFLAB_OK && !is_cached) {
        const char *fault = exchange_files(c, &exchange);
        fault = fault ? arena_format(&exchange.arena, "%s %s", origin, fault) : NULL;
        scratch_folder_free(exchange.folder);
        status = fault ? perflab_fail(c, "%s", fault) : PERFLAB_OK;
        reference_cache_store(c, &kept, status, fault);
    }
    arena_free(&exchange.arena);
    free(kept.spans.items);
    return status;
}

perflab_status answers_repeat_command(perflab_case *c)
{
    struct exchange exchange = {.workload = c->problem, .is_repeat = true};
    const char *fault = exchange_files(c, &exchange);
    const perflab_status status = fault ? perflab_fail(c, "it %s", fault) : PERFLAB_OK;
    scratch_folder_free(exchange.folder);
    arena_free(&exchange.arena);
    return status;
}

perflab_status answers_gather(perflab_case *c)
{
    struct workload *workload = c->problem;
    const struct workload_spec *spec = workload->scope.spec;
    const char *origin = "the expected answer";
    if (spec->command.count) {
        origin = arena_format(&workload->scope.arena, "the reference command '%.300s'",
                              spec->command_entry->value);
        PERFLAB_TRY(ask_command(c, origin));
    }
    for (size_t i = 0; i < workload->answer_count; i++) {
        const struct answer *answer = &workload->answers[i];
        const struct entry *expect = answer->data->buffer->declared->expect;
        if (expect)
            PERFLAB_TRY(answers_read_named(c, answer->data, expect->value, answer->expected));
    }
    return spec->reference ? PERFLAB_OK : workload_accept_answers(c, origin);
}
