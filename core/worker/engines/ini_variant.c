/* The engine for a [variant] section, from its sources to its calls. */
#include "worker/engines/engines.h"

#include "protocol/elements.h"
#include "util/memory.h"
#include "worker/compile/glue.h"
#include "worker/device/cpu/cpu_state.h"
#include "worker/engines/calls.h"
#include "worker/engines/case_scope.h"
#include "worker/engines/fills.h"
#include "worker/problem/kernels.h"

#include <stdlib.h>
#include <strings.h>

enum {
    /* Of the stack: what a function's arguments and saved registers might take. */
    ARGUMENT_BYTES = 1024
};

struct ini_variant {
    struct ini_code code;
    struct action *actions;
};

perflab_variant ini_variant_row(const struct variant_spec *variant)
{
    uint32_t flags = variant->is_serial ? PERFLAB_SERIAL : 0;
    /* That is where PyTorch, Triton, CuPy, Numba and most extensions launch. */
    if (variant->is_gpu && is_python(variant))
        flags = PERFLAB_DEFAULT_STREAM;
    /* Setup may be what gives the stream to a library. */
    else if (variant->is_gpu && variant->statements[KEY_RUN])
        flags = statement_mentions(variant, KEY_SETUP, "stream") ||
                        statement_mentions(variant, KEY_RUN, "stream")
                    ? PERFLAB_BLOCKING_STREAM
                    : PERFLAB_DEFAULT_STREAM;
    /* A launcher that is given the stream may still clear its output on the default one. */
    for (size_t i = 0; variant->is_gpu && i < variant->step_count; i++) {
        const struct step *step = &variant->steps[i];
        bool takes_stream = false;
        for (size_t a = 0; a < step->argument_count; a++)
            takes_stream |= text_equal(expression_lone_name(step->arguments[a].value), "stream");
        if (step->kind == STEP_FUNCTION)
            flags = takes_stream && flags != PERFLAB_DEFAULT_STREAM ? PERFLAB_BLOCKING_STREAM
                                                                    : PERFLAB_DEFAULT_STREAM;
    }
    return (perflab_variant){.name = variant->name,
                             .flags = flags,
                             .library =
                                 variant->libraries.count ? variant->libraries.items[0] : NULL,
                             .data = variant,
                             .backend = spec_backend(variant)};
}

static perflab_status load(struct ini_variant *ini, perflab_case *c, const struct build *build)
{
    if (!build->is_library) {
        calls_take_module(&ini->code, c, build, ini->actions);
        return PERFLAB_OK;
    }
    PERFLAB_TRY(ini_code_load(&ini->code, c, build));
    const struct variant_library *library = &ini->code.library;
    struct instance *instance = problem_of(c)->instance;
    for (size_t i = 0; i < library->needed.count; i++)
        strings_add(&instance->libraries, library->needed.items[i]);
    instance->has_own_threads = !library_shares_openmp(library);
    instance->may_overwrite_inputs = ini->code.bound.variant->statements[KEY_SETUP] != NULL;
    instance->repeats = ini->code.bound.variant->statements[KEY_RUN] != NULL;
    if (!c->gpu)
        instance->denormal_mode = library->denormal_mode |
                                  (build->flushes_denormal_results ? FLUSH_DENORMAL_RESULTS : 0) |
                                  (build->flushes_denormal_inputs ? FLUSH_DENORMAL_INPUTS : 0);
    return PERFLAB_OK;
}

/* Its frameworks keep what they compile on disk, so no first call is known to be cold. */
static perflab_status open_python(struct ini_variant *ini, perflab_case *c, const perflab_gpu *gpu,
                                  enum open_depth depth)
{
    struct instance *instance = problem_of(c)->instance;
    instance->is_interpreted = instance->has_own_threads = true;
    instance->may_overwrite_inputs = ini->code.bound.variant->statements[KEY_SETUP] != NULL;
    instance->repeats = 1;
    c->warm_start = true;
    PERFLAB_TRY(ini_code_open_python(&ini->code, c, depth));
    return depth == OPEN_COMPILED && !problem_of(c)->checks_only_syntax
               ? python_compile(&ini->code.python, c, gpu)
               : PERFLAB_OK;
}

/* All the values of such a tunable would time the same code. A tunable of the workload's is not
 * reported, since other variants may use it. */
static void warn_of_unused_tunables(const struct ini_variant *ini, perflab_case *c)
{
    const struct variant_spec *variant = ini->code.bound.variant;
    const struct section *workload = &ini->code.scope.spec->sections[0];
    for (size_t i = 0; !variant->model && i < variant->tunable_count; i++) {
        const struct value_spec *tunable = &variant->tunables[i];
        bool is_used = false;
        for (size_t e = 0; e < workload->entry_count; e++)
            is_used |= tunable->entry == &workload->entries[e];
        for (size_t t = 0; t < variant->tunable_count; t++)
            is_used |= strcasecmp(variant->tunables[t].items.items[0], tunable->name) == 0;
        for (size_t v = 0; v < ini->code.scope.value_count; v++)
            is_used |= ini->code.scope.values[v].is_used &&
                       strcasecmp(ini->code.scope.values[v].name, tunable->name) == 0;
        if (!is_used)
            perflab_warn(c,
                         "the tunable %s changes nothing; to make it a macro, name it in defines",
                         tunable->name);
    }
}

static perflab_status open_variant(perflab_case *c, const perflab_variant *row,
                                   const perflab_gpu *gpu, enum open_depth depth)
{
    struct ini_variant *ini = c->prepared = allocate_zeroed(1, sizeof *ini);
    case_scope_open(&ini->code.scope, c, &ini->code.diagnostics);
    case_scope_add_variant(&ini->code.scope, c, row->data, gpu ? gpu->multiprocessors : 0);
    /* The planner has seen to it for all but a reference. */
    if (!problem_of(c)->instance->choice.tuning && !meets_requirement(&ini->code.scope))
        return perflab_decline(c, "this problem does not meet its require");
    ini->code.bound = bind_variant(&ini->code.scope);
    PERFLAB_TRY(case_scope_status(&ini->code.scope, c));
    if (depth == OPEN_NAMES)
        return PERFLAB_OK;
    warn_of_unused_tunables(ini, c);
    if (is_python(row->data))
        return open_python(ini, c, gpu, depth);
    const struct build *build = NULL;
    PERFLAB_TRY(ini_code_build(&ini->code, c, gpu ? gpu->capability : 0, &build));
    PERFLAB_TRY(calls_open(&ini->code, c, build, &ini->actions));
    return depth == OPEN_LOADED ? load(ini, c, build) : PERFLAB_OK;
}

static void add_footprint(perflab_case *c, struct spans *footprint)
{
    const struct ini_variant *ini = c->prepared;
    footprint_add(footprint, &ini->code.library.footprint);
    struct span stack = problem_of(c)->instance->stack;
    if (stack.bytes > ARGUMENT_BYTES)
        footprint_add(footprint, &(struct spans){&stack, 1});
    for (size_t i = 0; i < ini->code.library.needed.count; i++)
        footprint_add_file(footprint, ini->code.library.needed.items[i], false);
}

static void release(perflab_case *c)
{
    struct ini_variant *ini = c->prepared;
    if (!ini)
        return;
    if (problem_of(c)->instance->is_prepared && problem_of(c)->result.status == STATUS_OK)
        problem_check_status(problem_of(c), ini_code_run(&ini->code, c, KEY_TEARDOWN), "teardown");
    ini_code_free(&ini->code);
    free(ini->actions);
    free(ini);
}

static uint64_t bytes_of(const struct bound_buffer *buffer)
{
    return perflab_times(shape_count(&buffer->shape), type_bytes(buffer->type));
}

static perflab_status place_buffers(struct ini_variant *ini, perflab_case *c)
{
    for (size_t i = 0; i < ini->code.scope.buffer_count; i++) {
        struct bound_buffer *buffer = ini->code.scope.buffers[i];
        if (buffer->buffer)
            buffer->data = perflab_data(c, buffer->buffer);
        else
            PERFLAB_TRY(perflab_scratch(c, bytes_of(buffer), &buffer->data));
        if (!buffer->buffer && buffer->declared->is_zeroed_scratch)
            PERFLAB_TRY(perflab_zero_first(c, buffer->data, bytes_of(buffer)));
    }
    for (size_t i = 0; i < ini->code.bound.variant->scratch.count; i++)
        if (ini->code.bound.variant->scratch.items[i].fill)
            PERFLAB_TRY(fill_scratch(c, &ini->code.bound.scratch[i]));
    for (size_t i = 0; i < ini->code.bound.variant->zeroed.count; i++)
        PERFLAB_TRY(perflab_zero_first(c, ini->code.bound.zeroed[i]->data,
                                       bytes_of(ini->code.bound.zeroed[i])));
    return PERFLAB_OK;
}

static perflab_status bind_symbol(struct ini_variant *ini, perflab_case *c, size_t number)
{
    const char *name = ini->code.bound.variant->symbols.items[number].name;
    const perflab_buffer *from = ini->code.bound.symbols[number]->buffer;
    if (!from)
        return perflab_fail(c, "symbol.%s takes one of the workload's buffers, not scratch", name);
    if (!ini->code.library.handle)
        return perflab_bind_symbol(c, name, from);
    glue_symbol *find = library_glue(ini->code.library.handle, "symbol", number);
    struct span to = {0};
    if (!find)
        return perflab_fail(c, "symbol.%s needs the first source to be a .cu file", name);
    const int error = find(&to.data, &to.bytes);
    if (error)
        return perflab_fail(c, "looking for the variable %s: %s", name,
                            ini->code.error_text(error));
    return kernels_bind_memory(problem_of(c), name, to, from) ? PERFLAB_OK : PERFLAB_FAILED;
}

static perflab_status prepare(perflab_case *c)
{
    struct ini_variant *ini = c->prepared;
    const struct variant_spec *variant = ini->code.bound.variant;
    const void *module = problem_of(c)->instance->compiled.image;
    if (module && !kernels_load(problem_of(c), module))
        return PERFLAB_FAILED;
    if (!c->gpu && ini->code.library.handle)
        library_set_threads(&ini->code.library, c->threads);
    if (ini->code.last_error)
        ini->code.last_error();
    c->unit = ini->code.bound.unit ? ini->code.bound.unit : c->unit;
    PERFLAB_TRY(place_buffers(ini, c));
    for (size_t i = 0; i < variant->symbols.count; i++)
        PERFLAB_TRY(bind_symbol(ini, c, i));
    PERFLAB_TRY(calls_prepare(&ini->code, c, ini->actions));
    if (!has_statements(variant))
        return PERFLAB_OK;
    /* Setup may use the default stream, and must find the scratch and the symbols filled. */
    if (!problem_of(c)->device->wait())
        return perflab_fail(c, "%s", device_error());
    PERFLAB_TRY(ini_code_take_values(&ini->code, c));
    PERFLAB_TRY(ini_code_run(&ini->code, c, KEY_SETUP));
    if (ini->code.statements)
        problem_of(c)->instance->stack = statements_stack(ini->code.statements);
    return PERFLAB_OK;
}

static perflab_status run(perflab_case *c)
{
    struct ini_variant *ini = c->prepared;
    return ini->code.bound.variant->step_count ? calls_run(&ini->code, c, ini->actions)
                                               : ini_code_run(&ini->code, c, KEY_RUN);
}

static perflab_status stage(perflab_case *c)
{
    return ini_code_run(&((struct ini_variant *)c->prepared)->code, c, KEY_STAGE);
}

static perflab_status collect(perflab_case *c)
{
    return ini_code_run(&((struct ini_variant *)c->prepared)->code, c, KEY_COLLECT);
}

const struct engine *ini_engine(const struct variant_spec *variant)
{
#define FUNCTIONS                                                                                  \
    .open = open_variant, .prepare = prepare, .run = run, .add_footprint = add_footprint,          \
    .release = release
    static const struct engine plain = {FUNCTIONS}, assigning = {FUNCTIONS, .collect = collect},
                               staged = {FUNCTIONS, .stage = stage, .collect = collect};
    return has_staging(variant) ? &staged : is_python(variant) ? &assigning : &plain;
}
