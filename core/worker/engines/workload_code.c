#include "worker/engines/workload_code.h"

#include "util/memory.h"
#include "worker/compile/activity.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/case_scope.h"
#include "worker/engines/ini_code.h"
#include "worker/problem/buffers.h"

#include <fenv.h>
#include <stdlib.h>

#define INITIAL_SUFFIX "_initial"

/* A buffer of the file's own with that name hides it. */
static void add_twin(struct scope *scope, const struct bound_buffer *buffer, const char *suffix,
                     perflab_buffer *values)
{
    const char *name = arena_format(&scope->arena, "%s%s", buffer->name, suffix);
    if (scope_buffer(scope, name))
        return;
    struct bound_buffer *twin = scope_add_buffer(scope, name);
    *twin = *buffer;
    twin->name = name;
    twin->buffer = values;
}

static void open_scope(struct ini_code *code, perflab_case *c)
{
    struct workload *workload = c->problem;
    struct scope *scope = &code->scope;
    case_scope_open(scope, c, &code->diagnostics);
    scope_restart(scope, scope->spec->host_code, false);
    scope_add_default_tunables(scope);
    /* Its type must not depend on which seed it is. */
    scope_add_value(scope, NAME_MACHINE, SEED_NAME, &(struct operand){.number = 0x1p32});
    scope_add_value(scope, NAME_MACHINE, ERROR_NAME, &(struct operand){.is_real = true});
    scope_add_value(scope, NAME_MACHINE, "threads", &(struct operand){.number = threads_all()});
    for (size_t i = 0; i < scope->spec->buffers.count; i++)
        *scope_add_buffer(scope, "") = *workload->bound.data[i].buffer;
    for (size_t i = 0; i < workload->answer_count; i++)
        add_twin(scope, workload->answers[i].data->buffer, EXPECTED_SUFFIX,
                 workload->answers[i].expected);
    for (size_t i = 0; i < scope->spec->buffers.count; i++)
        if (scope->buffers[i]->role == PERFLAB_IN_OUT)
            add_twin(scope, scope->buffers[i], INITIAL_SUFFIX, scope->buffers[i]->buffer);
}

perflab_status workload_code_open(perflab_case *c, enum open_depth depth)
{
    struct workload *workload = c->problem;
    if (!workload->scope.spec->host_code)
        return PERFLAB_OK;
    struct ini_code *code = workload->code = allocate_zeroed(1, sizeof *code);
    open_scope(code, c);
    code->bound = bind_variant(&code->scope);
    PERFLAB_TRY(case_scope_status(&code->scope, c));
    const struct build *build = NULL;
    PERFLAB_TRY(is_python(code->bound.variant) ? ini_code_open_python(code, c, depth)
                                               : ini_code_build(code, c, 0, &build));
    if (depth != OPEN_LOADED)
        return PERFLAB_OK;
    PERFLAB_TRY(build ? ini_code_load(code, c, build) : PERFLAB_OK);
    threads_use(threads_all());
    return workload_code_run(c, KEY_SETUP);
}

perflab_status workload_code_run(perflab_case *c, enum statement_key key)
{
    const struct workload *workload = c->problem;
    struct ini_code *code = workload->code;
    for (size_t i = 0; i < code->scope.buffer_count; i++) {
        struct bound_buffer *bound = code->scope.buffers[i];
        const bool is_initial =
            i >= code->scope.spec->buffers.count && bound->buffer->initial != NULL;
        bound->data = is_initial ? (void *)bound->buffer->initial : bound->buffer->host;
    }
    for (size_t i = 0; i < code->bound.names.count; i++)
        if (text_equal(code->bound.names.items[i].name, SEED_NAME))
            code->bound.names.items[i].number = (double)(c->seed % (uint64_t)EXACT_INTEGERS);
    if (key == KEY_INIT) {
        srand((unsigned)c->seed);
        srand48((long)c->seed);
    }
    PERFLAB_TRY(ini_code_take_values(code, c));
    const perflab_status status = ini_code_run(code, c, key);
    note_statement(NULL);
    return status;
}

uint64_t *workload_checksums(perflab_case *c)
{
    const struct problem *problem = problem_of(c);
    uint64_t *sums = allocate_zeroed(problem->buffer_count, sizeof *sums);
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const perflab_buffer *buffer = &problem->buffers[i]->seen;
        uint64_t of_start = 0;
        device_cpu()->checksum(buffer->host, buffer->bytes, &sums[i]);
        if (buffer->initial)
            device_cpu()->checksum(buffer->initial, buffer->bytes, &of_start);
        sums[i] = 31 * sums[i] + of_start;
    }
    return sums;
}

/* Whether any thread has made a NaN since this was last asked. */
static bool has_made_nan(void)
{
    bool has = false;
#pragma omp parallel reduction(|| : has)
    {
        has = fetestexcept(FE_INVALID);
        feclearexcept(FE_INVALID);
    }
    return has;
}

/* The pointers are not const, since much code that only reads does not say so. */
perflab_status workload_code_verify(perflab_case *c, double *error)
{
    struct workload *workload = c->problem;
    const struct place place = workload->scope.spec->host_code->statements[KEY_VERIFY]->place;
    uint64_t *before = workload_checksums(c);
    has_made_nan();
    perflab_status status = workload_code_run(c, KEY_VERIFY);
    if (workload->code->statements)
        *error = statements_result(workload->code->statements);
    else if (status == PERFLAB_OK)
        status = python_error(&workload->code->python, c, error);
    workload->verify_made_nan = has_made_nan();
    uint64_t *after = workload_checksums(c);
    for (size_t i = 0; status == PERFLAB_OK && i < problem_of(c)->buffer_count; i++)
        if (before[i] != after[i])
            status = perflab_fail(c, "%s:%d: verify: it changes %s; have it work on a copy",
                                  place.file, place.line, problem_of(c)->buffers[i]->name);
    free(before);
    free(after);
    return status;
}

void workload_code_free(struct workload *workload)
{
    if (workload->code)
        ini_code_free(workload->code);
    free(workload->code);
}
