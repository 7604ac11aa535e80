/* The engine for a [variant] section, from its sources to its calls. */
#include "worker/engines/engines.h"

#include "protocol/elements.h"
#include "util/json.h"
#include "util/memory.h"
#include "worker/compile/build.h"
#include "worker/compile/glue.h"
#include "worker/device/cpu/cpu_state.h"
#include "worker/device/cpu/footprint.h"
#include "worker/engines/case_scope.h"
#include "worker/engines/shared_libraries.h"
#include "worker/engines/variant_library.h"
#include "worker/problem/kernels.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <strings.h>

/* The cudaError_t of launches that ask for more than a chip has. */
enum {
    INVALID_VALUE = 1,
    INVALID_CONFIGURATION = 9,
    OUT_OF_RESOURCES = 701
};

/* A step, with all that can be done before its first call done. */
struct action {
    const struct bound_step *step;
    struct perflab_signature signature;
    glue_call *function;
    perflab_kernel_call launch;
    void *addresses[MAX_ARGUMENTS];
    /* A callee may change what it gets by reference, so each call gets a copy. */
    struct scalar packed[MAX_ARGUMENTS], passed[MAX_ARGUMENTS], result;
    int64_t sizes[MAX_ARGUMENTS][MAX_RANK];
};

struct ini_variant {
    struct diagnostics diagnostics;
    struct scope scope;
    struct bound_variant bound;
    struct action *actions;
    struct variant_library library;
    /* Of the library's own CUDA runtime, if it has one. */
    int (*last_error)(void);
    const char *(*error_text)(int);
};

perflab_variant ini_variant_row(const struct variant_spec *variant)
{
    uint32_t flags = variant->is_serial ? PERFLAB_SERIAL : 0;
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

/* Two steps may launch two overloads of one name. */
static void name_module(struct ini_variant *ini, struct compiled *module, const struct build *build)
{
    const struct variant_spec *variant = ini->bound.variant;
    for (size_t i = 0; i < variant->step_count; i++) {
        const char *name = ini->bound.steps[i].callee;
        if (variant->steps[i].kind != STEP_KERNEL)
            continue;
        if (strings_find(&module->names, name) >= 0)
            name = arena_format(&ini->scope.arena, "%s in %s", name, variant->steps[i].entry->key);
        strings_add(&module->names, ini->actions[i].launch.kernel = name);
    }
    for (size_t i = 0; i < variant->symbols.count; i++)
        strings_add(&module->names, variant->symbols.items[i].name);
    for (size_t i = 0; i < build->linked_names.count; i++)
        strings_add(&module->linked_names, build->linked_names.items[i]);
    module->image = memcpy(allocate_zeroed(build->size + 1, 1), build->code, build->size);
    module->size = build->size;
}

static struct library_source source_of(struct ini_variant *ini, perflab_case *c,
                                       const struct build *build)
{
    const struct variant_spec *variant = ini->bound.variant;
    struct library_source source = {build->code, build->size, .is_gpu = variant->is_gpu,
                                    .can_be_moved = problem_of(c)->can_be_moved};
    for (size_t i = 0; i < variant->libraries.count; i++)
        if (is_library_path(variant->libraries.items[i]))
            *APPEND(source.named.items, source.named.count) =
                path_from(variant->folder, variant->libraries.items[i]);
    return source;
}

/* So that a run, also a resumed one, notices if the same request now gives other code. */
static perflab_status note_build(struct ini_variant *ini, perflab_case *c,
                                 const struct build *build)
{
    char *problem = NULL;
    struct library_source source = source_of(ini, c, build);
    json_t *needs = build->is_library ? library_needs(&source, &problem) : NULL, *path = NULL;
    const char *soname = NULL;
    struct strbuf all = {0};
    strbuf_add(&all, build->inputs.hex);
    json_object_foreach (needs, soname, path) {
        library_note(json_string_value(path));
        strbuf_add(&all, library_digest(json_string_value(path)).hex);
    }
    const perflab_status status = problem ? perflab_fail(c, "%s", problem) : PERFLAB_OK;
    if (!problem)
        put_text(code_hashes(),
                 arena_format(&ini->scope.arena, "the build of %s:%s (%.12s)",
                              ini->scope.spec->name, ini->bound.variant->name,
                              build->description.hex),
                 digest_bytes(strbuf_text(&all), all.length).hex);
    strbuf_free(&all);
    strings_free(&source.named);
    free(problem);
    return status;
}

static perflab_status load(struct ini_variant *ini, perflab_case *c, const struct build *build)
{
    if (!build->is_library) {
        name_module(ini, &problem_of(c)->instance->compiled, build);
        return PERFLAB_OK;
    }
    char *problem = NULL;
    struct library_source source = source_of(ini, c, build);
    const enum load_result result = library_load(&source, &ini->library, &problem);
    const perflab_status status =
        result == LOAD_FAILED ? perflab_fail(c, "%s", problem) : PERFLAB_OK;
    if (result == LOAD_NEEDS_FRESH_WORKER)
        problem_needs_fresh_worker(problem_of(c), LIBRARIES_IN_THE_WAY);
    strings_free(&source.named);
    free(problem);
    struct instance *instance = problem_of(c)->instance;
    for (size_t i = 0; i < ini->library.needed.count; i++)
        strings_add(&instance->libraries, ini->library.needed.items[i]);
    instance->has_own_threads = !library_shares_openmp(&ini->library);
    if (!c->gpu)
        instance->denormal_mode = ini->library.denormal_mode |
                                  (build->flushes_denormal_results ? FLUSH_DENORMAL_RESULTS : 0) |
                                  (build->flushes_denormal_inputs ? FLUSH_DENORMAL_INPUTS : 0);
    if (ini->library.handle && c->gpu) {
        ini->last_error = dlsym(ini->library.handle, "cudaGetLastError");
        ini->error_text = dlsym(ini->library.handle, "cudaGetErrorString");
    }
    return status;
}

static perflab_status check_build(struct ini_variant *ini, perflab_case *c,
                                  const struct build *build)
{
    const struct variant_spec *variant = ini->bound.variant;
    if (build->result == COMPILE_UNAVAILABLE ||
        (build->result == COMPILE_TOO_LARGE && problem_of(c)->instance->choice.searching))
        return perflab_decline(c, "%s", build->message);
    if (build->result != COMPILE_OK)
        return perflab_fail(c, "%s", build->message);
    ini->actions = allocate_zeroed(variant->step_count, sizeof *ini->actions);
    for (size_t i = 0; i < variant->step_count; i++) {
        struct action *action = &ini->actions[i];
        action->step = &ini->bound.steps[i];
        action->signature = build->signatures[i];
        char *why = variant->steps[i].kind == STEP_ZERO
                        ? NULL
                        : signature_mismatch(&action->signature, action->step, variant->language);
        const perflab_status status = why ? perflab_fail(c, "%s", why) : PERFLAB_OK;
        problem_of(c)->result.has_mistaken_call = why;
        free(why);
        PERFLAB_TRY(status);
    }
    perflab_library(
        c, arena_format(&ini->scope.arena, "%s:%s compiler", ini->scope.spec->name, variant->name),
        build->toolchain);
    return PERFLAB_OK;
}

/* All the values of such a tunable would time the same code. A tunable of the workload's is not
 * reported, since other variants may use it. */
static void warn_of_unused_tunables(const struct ini_variant *ini, perflab_case *c)
{
    const struct variant_spec *variant = ini->bound.variant;
    const struct section *workload = &ini->scope.spec->sections[0];
    for (size_t i = 0; i < variant->tunable_count; i++) {
        const struct value_spec *tunable = &variant->tunables[i];
        bool is_used = false;
        for (size_t e = 0; e < workload->entry_count; e++)
            is_used |= tunable->entry == &workload->entries[e];
        for (size_t t = 0; t < variant->tunable_count; t++)
            is_used |= strcasecmp(variant->tunables[t].items.items[0], tunable->name) == 0;
        for (size_t v = 0; v < ini->scope.value_count; v++)
            is_used |= ini->scope.values[v].is_used &&
                       strcasecmp(ini->scope.values[v].name, tunable->name) == 0;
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
    case_scope_open(&ini->scope, c, &ini->diagnostics);
    case_scope_add_variant(&ini->scope, c, row->data, gpu ? gpu->multiprocessors : 0);
    /* The planner has seen to it for all but a reference. */
    if (!problem_of(c)->instance->choice.tuning && !meets_requirement(&ini->scope))
        return perflab_decline(c, "this problem does not meet its require");
    ini->bound = bind_variant(&ini->scope);
    PERFLAB_TRY(case_scope_status(&ini->scope, c));
    if (depth == OPEN_NAMES)
        return PERFLAB_OK;
    warn_of_unused_tunables(ini, c);
    const struct build *build = build_variant(&ini->bound, gpu ? gpu->capability : 0);
    PERFLAB_TRY(check_build(ini, c, build));
    PERFLAB_TRY(note_build(ini, c, build));
    return depth == OPEN_LOADED ? load(ini, c, build) : PERFLAB_OK;
}

static void add_footprint(perflab_case *c, struct spans *footprint)
{
    const struct ini_variant *ini = c->prepared;
    footprint_add(footprint, &ini->library.footprint);
    for (size_t i = 0; i < ini->library.needed.count; i++)
        footprint_add_file(footprint, ini->library.needed.items[i], false);
}

static void release(perflab_case *c)
{
    struct ini_variant *ini = c->prepared;
    if (!ini)
        return;
    library_free(&ini->library);
    scope_free(&ini->scope);
    free(ini->actions);
    free(ini);
}

static uint64_t bytes_of(const struct bound_buffer *buffer)
{
    return perflab_times(shape_count(&buffer->shape), type_bytes(buffer->type));
}

static perflab_status place_buffers(struct ini_variant *ini, perflab_case *c)
{
    for (size_t i = 0; i < ini->scope.buffer_count; i++) {
        struct bound_buffer *buffer = ini->scope.buffers[i];
        if (buffer->buffer)
            buffer->data = perflab_data(c, buffer->buffer);
        else
            PERFLAB_TRY(perflab_scratch(c, bytes_of(buffer), &buffer->data));
        if (!buffer->buffer && buffer->declared->is_zeroed_scratch)
            PERFLAB_TRY(perflab_zero_first(c, buffer->data, bytes_of(buffer)));
    }
    for (size_t i = 0; i < ini->bound.variant->zeroed.count; i++)
        PERFLAB_TRY(
            perflab_zero_first(c, ini->bound.zeroed[i]->data, bytes_of(ini->bound.zeroed[i])));
    return PERFLAB_OK;
}

static perflab_status bind_symbol(struct ini_variant *ini, perflab_case *c, size_t number)
{
    const char *name = ini->bound.variant->symbols.items[number].name;
    const perflab_buffer *from = ini->bound.symbols[number]->buffer;
    if (!from)
        return perflab_fail(c, "symbol.%s takes one of the workload's buffers, not scratch", name);
    if (!ini->library.handle)
        return perflab_bind_symbol(c, name, from);
    glue_symbol *find = library_glue(ini->library.handle, "symbol", number);
    struct span to = {0};
    if (!find)
        return perflab_fail(c, "symbol.%s needs the first source to be a .cu file", name);
    const int error = find(&to.data, &to.bytes);
    if (error)
        return perflab_fail(c, "looking for the variable %s: %s", name, ini->error_text(error));
    return kernels_bind_memory(problem_of(c), name, to, from) ? PERFLAB_OK : PERFLAB_FAILED;
}

/* In Fortran's order, in which the first index runs fastest. */
static void put_sizes(int64_t sizes[MAX_RANK], const struct shape *shape, size_t rank)
{
    sizes[0] = (int64_t)shape_count(shape);
    for (size_t i = 0; rank > 1 && i < rank; i++)
        sizes[i] = (int64_t)shape->sizes[shape->is_column_major ? i : rank - 1 - i];
}

static perflab_status prepare_action(struct ini_variant *ini, perflab_case *c, size_t number)
{
    struct action *action = &ini->actions[number];
    const struct bound_step *step = action->step;
    for (size_t i = 0; step->arguments && i < step->step->argument_count; i++) {
        const struct perflab_declared declared = action->signature.parameters[i];
        action->addresses[i] =
            argument_pack(&step->arguments[i], declared, c->stream, &action->passed[i]);
        action->packed[i] = action->passed[i];
        if (step->arguments[i].buffer)
            put_sizes(action->sizes[i], &step->arguments[i].buffer->shape,
                      declared.passing == PERFLAB_PASS_SHAPED ? declared.rank : 1);
    }
    if (step->step->kind == STEP_FUNCTION &&
        !(action->function = library_glue(ini->library.handle, "call", number)))
        return perflab_fail(c, "the library has lost the call of %s", step->callee);
    if (step->step->kind != STEP_KERNEL)
        return PERFLAB_OK;
    action->launch.grid = step->grid;
    action->launch.arguments = action->addresses;
    if (backend_info(c->variant->backend)->counts_arguments)
        action->launch.argument_count = (uint32_t)step->step->argument_count;
    action->launch.flags = step->step->is_cooperative ? PERFLAB_COOPERATIVE : 0;
    memcpy(action->launch.cluster, step->cluster, sizeof step->cluster);
    if (!ini->library.handle)
        return PERFLAB_OK;
    action->launch.kernel = step->callee;
    glue_kernel *find = library_glue(ini->library.handle, "kernel", number);
    const int error = find(&action->launch.function);
    return error ? perflab_fail(c, "%s is no __global__ function for this GPU: %s", step->callee,
                                ini->error_text(error))
                 : PERFLAB_OK;
}

static perflab_status prepare(perflab_case *c)
{
    struct ini_variant *ini = c->prepared;
    const struct variant_spec *variant = ini->bound.variant;
    const void *module = problem_of(c)->instance->compiled.image;
    if (module && !kernels_load(problem_of(c), module))
        return PERFLAB_FAILED;
    if (!c->gpu)
        library_set_threads(&ini->library, c->threads);
    if (ini->last_error)
        ini->last_error();
    c->unit = ini->bound.unit ? ini->bound.unit : c->unit;
    PERFLAB_TRY(place_buffers(ini, c));
    for (size_t i = 0; i < variant->symbols.count; i++)
        PERFLAB_TRY(bind_symbol(ini, c, i));
    for (size_t i = 0; i < variant->step_count; i++)
        PERFLAB_TRY(prepare_action(ini, c, i));
    return PERFLAB_OK;
}

static perflab_status device_status(perflab_case *c, bool fine)
{
    return fine ? PERFLAB_OK : perflab_fail(c, "%s", device_error());
}

/* A device's own functions would share the work out among all of the core's threads. */
static perflab_status zero(perflab_case *c, const struct bound_step *step)
{
    const size_t bytes = (size_t)step->zeroed_count * type_bytes(step->target->type);
    if (c->gpu)
        return device_status(c, problem_of(c)->device->fill(step->target->data, 0, bytes));
    memset(step->target->data, 0, bytes);
    return PERFLAB_OK;
}

static perflab_status call(const struct ini_variant *ini, perflab_case *c, struct action *action)
{
    const struct bound_step *step = action->step;
    memcpy(action->passed, action->packed, step->step->argument_count * sizeof(struct scalar));
    action->function(action->addresses, &action->result, (const int64_t(*)[MAX_RANK])action->sizes);
    const int error = ini->last_error ? ini->last_error() : 0;
    if (error && problem_of(c)->instance->choice.searching &&
        (error == INVALID_VALUE || error == INVALID_CONFIGURATION || error == OUT_OF_RESOURCES))
        return perflab_decline(c, "%s exceeds the device: %s", step->callee,
                               ini->error_text(error));
    if (error)
        return perflab_fail(c, "%s left a CUDA error: %s", step->callee, ini->error_text(error));
    if (!step->target)
        return PERFLAB_OK;
    const size_t bytes = type_bytes(step->target->type);
    if (!result_convert(&action->result, action->signature.result, step->target->type))
        return perflab_fail(c, "%s returned a number that does not fit %s, which holds %s",
                            step->callee, step->target->name, type_name(step->target->type));
    if (c->gpu)
        return device_status(
            c, problem_of(c)->device->copy(step->target->data, &action->result, bytes));
    memcpy(step->target->data, &action->result, bytes);
    return PERFLAB_OK;
}

static perflab_status run(perflab_case *c)
{
    const struct ini_variant *ini = c->prepared;
    for (size_t i = 0; i < ini->bound.variant->step_count; i++) {
        struct action *action = &ini->actions[i];
        const enum step_kind kind = action->step->step->kind;
        PERFLAB_TRY(kind == STEP_FUNCTION ? call(ini, c, action)
                    : kind == STEP_KERNEL ? perflab_launch_kernel(c, &action->launch)
                                          : zero(c, action->step));
    }
    return PERFLAB_OK;
}

const struct engine ini_engine = {.open = open_variant,
                                  .prepare = prepare,
                                  .run = run,
                                  .add_footprint = add_footprint,
                                  .release = release};
