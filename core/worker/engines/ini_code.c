#include "worker/engines/ini_code.h"

#include "util/json.h"
#include "util/memory.h"
#include "util/strbuf.h"
#include "worker/compile/read_log.h"
#include "worker/engines/engines.h"
#include "worker/engines/shared_libraries.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The cudaError_t of launches that ask for more than a chip has. */
enum {
    INVALID_VALUE = 1,
    INVALID_CONFIGURATION = 9,
    OUT_OF_RESOURCES = 701
};

static struct library_source source_of(struct ini_code *code, perflab_case *c,
                                       const struct build *build)
{
    const struct variant_spec *variant = code->bound.variant;
    struct library_source source = {build->code, build->size, .is_gpu = variant->is_gpu,
                                    .can_be_moved = problem_of(c)->can_be_moved};
    for (size_t i = 0; i < variant->libraries.count; i++)
        if (is_library_path(variant->libraries.items[i]))
            *APPEND(source.named.items, source.named.count) =
                path_from(variant->folder, variant->libraries.items[i]);
    return source;
}

/* So that a run, also a resumed one, notices if the same request now gives other code. */
static perflab_status note_build(struct ini_code *code, perflab_case *c, const struct build *build)
{
    char *problem = NULL;
    struct library_source source = source_of(code, c, build);
    json_t *needs = build->is_library ? library_needs(&source, &problem) : NULL, *path = NULL;
    const char *soname = NULL;
    struct strbuf all = {0};
    strbuf_add(&all, build->inputs.hex);
    json_object_foreach (needs, soname, path) {
        library_note(code->scope.spec->name, code->bound.variant->name, json_string_value(path));
        strbuf_add(&all, library_digest(json_string_value(path)).hex);
    }
    const perflab_status status = problem ? perflab_fail(c, "%s", problem) : PERFLAB_OK;
    if (!problem)
        put_text(code_hashes(),
                 arena_format(&code->scope.arena, "the build of %s:%s (%.12s)",
                              code->scope.spec->name, code->bound.variant->name,
                              build->description.hex),
                 digest_bytes(strbuf_text(&all), all.length).hex);
    strbuf_free(&all);
    strings_free(&source.named);
    free(problem);
    return status;
}

perflab_status ini_code_build(struct ini_code *code, perflab_case *c, int capability,
                              const struct build **built)
{
    struct problem *problem = problem_of(c);
    const struct variant_spec *variant = code->bound.variant;
    const struct build *build = *built = build_variant(&code->bound, capability);
    for (size_t i = 0; i < build->file_count; i++)
        read_log_add(code->scope.spec->name, variant->name, build->files[i].path,
                     build->files[i].digest);
    if (build->result == COMPILE_OK)
        read_log_add_build(code->scope.spec->name, variant->name, build->description,
                           build->inputs);
    if (build->result == COMPILE_UNAVAILABLE ||
        (build->result == COMPILE_TOO_LARGE && problem->instance->choice.searching))
        return perflab_decline(c, "%s", build->message);
    if (build->result != COMPILE_OK) {
        problem->result.has_faulty_statements = has_statements(variant);
        /* One of their words may be a value that a plugin has yet to derive. */
        problem->result.has_unknown_name |= has_statements(variant);
        return perflab_fail(c, "%s", build->message);
    }
    perflab_library(
        c,
        arena_format(&code->scope.arena, "%s:%s compiler", code->scope.spec->name, variant->name),
        build->toolchain);
    return note_build(code, c, build);
}

perflab_status ini_code_load(struct ini_code *code, perflab_case *c, const struct build *build)
{
    char *problem = NULL;
    struct library_source source = source_of(code, c, build);
    const enum load_result result = library_load(&source, &code->library, &problem);
    const perflab_status status =
        result == LOAD_FAILED ? perflab_fail(c, "%s", problem) : PERFLAB_OK;
    strings_free(&source.named);
    free(problem);
    if (result == LOAD_NEEDS_FRESH_WORKER) {
        problem_needs_fresh_worker(problem_of(c), LIBRARIES_IN_THE_WAY);
        return PERFLAB_DECLINED;
    }
    PERFLAB_TRY(status);
    if (code->bound.variant->is_gpu) {
        code->last_error = dlsym(code->library.handle, "cudaGetLastError");
        code->error_text = dlsym(code->library.handle, "cudaGetErrorString");
    }
    if (has_statements(code->bound.variant) &&
        !(code->statements = statements_new(&code->bound, code->library.handle, c)))
        return PERFLAB_FAILED;
    return PERFLAB_OK;
}

static perflab_status report_cuda_error(const struct ini_code *code, perflab_case *c,
                                        const char *what, int error)
{
    if (problem_of(c)->instance->choice.searching &&
        (error == INVALID_VALUE || error == INVALID_CONFIGURATION || error == OUT_OF_RESOURCES))
        return perflab_decline(c, "%s exceeds the device: %s", what, code->error_text(error));
    return perflab_fail(c, "%s left a CUDA error: %s", what, code->error_text(error));
}

perflab_status ini_code_check_cuda(const struct ini_code *code, perflab_case *c, const char *what)
{
    const int error = code->last_error ? code->last_error() : 0;
    return error ? report_cuda_error(code, c, what, error) : PERFLAB_OK;
}

perflab_status ini_code_open_python(struct ini_code *code, perflab_case *c, enum open_depth depth)
{
    code->python = (struct python_code){.scope = &code->scope, .bound = &code->bound};
    return python_open(&code->python, c, depth);
}

perflab_status ini_code_take_values(struct ini_code *code, perflab_case *c)
{
    if (code->python.number)
        return python_take_values(&code->python, c);
    statements_take_values(code->statements, c);
    return PERFLAB_OK;
}

perflab_status ini_code_run(struct ini_code *code, perflab_case *c, enum statement_key key)
{
    if (code->python.number)
        return python_run(&code->python, c, key);
    if (!code->statements)
        return PERFLAB_OK;
    PERFLAB_TRY(statements_run(code->statements, c, key));
    const struct entry *entry = code->bound.variant->statements[key];
    const int error = entry && code->last_error ? code->last_error() : 0;
    if (!error)
        return PERFLAB_OK;
    char *what = format_text("%s:%d: %s", entry->place.file, entry->place.line, entry->key);
    const perflab_status status = report_cuda_error(code, c, what, error);
    free(what);
    return status;
}

void ini_code_free(struct ini_code *code)
{
    python_close(&code->python);
    statements_free(code->statements);
    library_free(&code->library);
    scope_free(&code->scope);
}
