#include "worker/compile/build.h"

#include "protocol/elements.h"
#include "util/json.h"
#include "util/memory.h"
#include "worker/compile/build_files.h"
#include "worker/compile/compilers.h"
#include "worker/compile/finished_builds.h"
#include "worker/compile/glue.h"
#include "worker/device/backends.h"
#include "worker/device/cuda/nvrtc_facts.h"
#include "worker/device/device.h"
#include "worker/device/included_files.h"

#include <strings.h>

enum {
    MOST_ATTEMPTS = 3
};

json_t *build_sources(void)
{
    static json_t *sources;
    if (!sources)
        sources = json_object();
    return sources;
}

static void describe_step(struct strbuf *text, const struct bound_step *step)
{
    strbuf_format(text, "step %d %s -> %s\n", step->step->kind, step->callee,
                  step->target ? type_name(step->target->type) : "");
    for (size_t i = 0; step->arguments && i < step->step->argument_count; i++) {
        const struct bound_argument *argument = &step->arguments[i];
        strbuf_format(text, "argument %s %d %d %d %d", argument->text, argument->kind,
                      argument->cast, argument->is_real, argument->is_truth);
        if (argument->buffer)
            strbuf_format(text, " %d %u", argument->buffer->type, argument->buffer->role);
        strbuf_add(text, "\n");
    }
}

/* On a CPU their lines are in the line tables. */
static void describe_statements(struct strbuf *text, const struct bound_variant *bound)
{
    for (size_t key = 0; key < STATEMENT_KEY_COUNT; key++)
        if (bound->variant->statements[key])
            strbuf_format(text, "%s %d %s\n", statement_keys[key],
                          bound->variant->is_gpu ? 0 : bound->variant->statements[key]->place.line,
                          bound->variant->statements[key]->value);
    for (size_t i = 0; i < bound->names.count; i++) {
        const struct bound_name *name = &bound->names.items[i];
        strbuf_format(text, "name %s %d %d %s %zu\n", name->name, name->use, name->type,
                      name->text ? name->text : "",
                      name->buffer ? seen_shape(name->buffer)->rank : 0);
    }
}

static void describe_list(struct strbuf *text, const char *what, const struct strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        strbuf_format(text, "%s %s\n", what, list->items[i]);
}

/* The values of arguments and the sizes of grids are no part of the code. */
static struct digest describe(const struct bound_variant *bound, int capability)
{
    const struct variant_spec *variant = bound->variant;
    struct strbuf text = {0};
    strbuf_format(&text, "%s %d %d\n", variant->folder, variant->language, capability);
    describe_list(&text, "header", &variant->headers);
    describe_list(&text, "source", &variant->sources);
    describe_list(&text, "compiler", &variant->compiler);
    describe_list(&text, "flag", &variant->flags);
    describe_list(&text, "library", &variant->libraries);
    for (size_t i = 0; i < variant->macros.count; i++)
        strbuf_format(&text, "macro %s %s\n", variant->macros.items[i].name,
                      bound->macro_values[i]);
    for (size_t i = 0; i < variant->symbols.count; i++)
        strbuf_format(&text, "symbol %s\n", variant->symbols.items[i].name);
    for (size_t i = 0; i < variant->step_count; i++)
        describe_step(&text, &bound->steps[i]);
    describe_statements(&text, bound);
    const struct digest digest = digest_bytes(strbuf_text(&text), text.length);
    strbuf_free(&text);
    return digest;
}

static bool has_only_kernels(const struct variant_spec *variant)
{
    bool suits = variant->language == LANGUAGE_CUDA && variant->sources.count <= 1 &&
                 !has_statements(variant);
    for (size_t i = 0; i < variant->step_count; i++)
        suits &= variant->steps[i].kind != STEP_FUNCTION;
    return suits;
}

static struct strings device_options(struct build_context *context)
{
    struct strings flags = own_flags(context), options = {0};
    /* -O is for host code; device code is always optimised. */
    for (size_t i = 0; i < flags.count; i++)
        if (!starts_with(flags.items[i], "-O") || (i && starts_with(flags.items[i - 1], "-X")))
            strings_add(&options, flags.items[i]);
    strings_free(&flags);
    return options;
}

static void take_module(struct build_context *context, struct compiled *compiled,
                        const struct strings *options, struct build *build)
{
    build->code = compiled->image;
    build->size = compiled->size;
    build->linked_names = compiled->linked_names;
    compiled->image = NULL;
    compiled->linked_names = (struct strings){0};
    build->toolchain = format_text(
        "NVRTC %s; -arch=%s%s%s", nvrtc_version(), architecture_for(context->capability, true).code,
        options->count ? " " : "", arena_adopt(&context->arena, strings_join(options, " ")));
}

/* The paths are absolute. */
static void note_included(struct build_context *context, const struct strings *files)
{
    for (size_t i = 0; i < files->count; i++)
        build_note_read(context, files->items[i]);
}

static bool build_module(struct build_context *context, struct build *build)
{
    const struct variant_spec *variant = context->variant;
    const char *source = arena_adopt(&context->arena, cpp_unit(context));
    struct strings options = device_options(context), names = {0}, files = {0};
    for (size_t i = 0; i < variant->step_count; i++)
        if (variant->steps[i].kind == STEP_KERNEL)
            strings_add(&names, cpp_kernel_address(context, i));
    for (size_t i = 0; i < variant->symbols.count; i++)
        strings_add(&names, variant->symbols.items[i].name);
    /* Any redefinition then goes to nvcc, whose warning says of which macro. */
    struct strings strict = device_options(context);
    if (variant->macros.count && !insists_on_nvrtc(variant))
        strings_add(&strict, "--diag-error=47");
    const struct compile_job job = {source, context->capability, true, &strict, &names};
    struct compiled compiled = {0};
    enum compile_result result = COMPILE_UNAVAILABLE;
    if (included_files(source, ".", &options, &files) || insists_on_nvrtc(variant))
        result = backend_compile(PERFLAB_CUDA, &job, &compiled);
    else
        device_fail("a macro names a header");
    if (result == COMPILE_OK)
        take_module(context, &compiled, &options, build);
    else if (compiled.log)
        build_fail_with(context, "does not compile", compiled.log);
    else
        build_fail(context, result, "%s", device_error());
    note_included(context, &files);
    compiled_free(&compiled);
    strings_free(&files);
    strings_free(&names);
    strings_free(&strict);
    strings_free(&options);
    return result == COMPILE_OK;
}

static bool build_for_opencl(struct build_context *context, struct build *build)
{
    const char *source = arena_adopt(&context->arena, opencl_unit(context));
    struct strings options = device_options(context), files = {0};
    included_files(source, ".", &options, &files);
    const struct compile_job job = {
        .source = source, .options = &options, .names = &(struct strings){0}};
    struct compiled compiled;
    const enum compile_result result = backend_compile(PERFLAB_OPENCL, &job, &compiled);
    if (result == COMPILE_FAILED && compiled.log && strstr(compiled.log, "error"))
        build_fail_with(context, "does not compile", compiled.log);
    else if (result != COMPILE_OK)
        build_fail(context, result, "%s", device_error());
    build->code = compiled.image;
    build->size = compiled.size;
    for (size_t i = 0; i < context->variant->step_count; i++)
        if (context->variant->steps[i].kind == STEP_KERNEL)
            strings_add(&build->linked_names, context->bound->steps[i].callee);
    build->toolchain = format_text(
        "the OpenCL driver %s%s%s", compiled.driver_version ? compiled.driver_version : "",
        options.count ? "; " : "", arena_adopt(&context->arena, strings_join(&options, " ")));
    compiled.image = NULL;
    note_included(context, &files);
    compiled_free(&compiled);
    strings_free(&files);
    strings_free(&options);
    return result == COMPILE_OK && opencl_signatures(context, build->code);
}

/* nvcc would take seconds to say the same. */
static bool is_final(const struct build_context *context)
{
    return context->result == COMPILE_TOO_LARGE || (context->causes & CAUSE_REDEFINED_MACRO) ||
           ((context->causes & CAUSE_STATIC_ASSERTION) &&
            !(context->causes & CAUSE_SEVERAL_PLACES));
}

static bool build_either(struct build_context *context, struct build *build)
{
    const struct variant_spec *variant = context->variant;
    if (variant->language == LANGUAGE_OPENCL)
        return build_for_opencl(context, build);
    if (insists_on_nvrtc(variant))
        return has_only_kernels(variant)
                   ? build_module(context, build)
                   : build_fail(context, COMPILE_FAILED,
                                "NVRTC compiles only the kernels of one CUDA source; leave "
                                "compiler out, or name nvcc");
    if (!has_only_kernels(variant) || variant->compiler.count || variant->libraries.count ||
        names_architecture(variant))
        return build_library(context, build);
    if (build_module(context, build) || is_final(context))
        return context->result == COMPILE_OK;
    const bool has_tried = context->result == COMPILE_FAILED;
    const char *complaint = arena_copy(&context->arena, context->message);
    build_clear_error(context);
    if (build_library(context, build))
        return true;
    if (has_tried && context->result == COMPILE_UNAVAILABLE)
        build_fail(context, COMPILE_FAILED,
                   "%s (that is NVRTC, which takes no host code; nvcc was not found)", complaint);
    return false;
}

static void find_signatures(struct build_context *context, struct build *build)
{
    const struct variant_spec *variant = context->variant;
    for (size_t i = 0; i < variant->step_count; i++)
        if (variant->steps[i].kind != STEP_ZERO &&
            !signature_find(build->code, build->size, i, &build->signatures[i]))
            build_fail(context, COMPILE_FAILED, "the compiler's output has no signature for %s",
                       variant->steps[i].callee);
}

static void build_free(struct build *build)
{
    free(build->message);
    free(build->code);
    free(build->signatures);
    free(build->toolchain);
    strings_free(&build->linked_names);
    build_files_free(build);
    *build = (struct build){0};
}

/* Gives a file that was saved during the build, to be freed; or NULL. */
static char *build_once(const struct bound_variant *bound, int capability, struct build *build)
{
    const struct variant_spec *variant = bound->variant;
    const struct timespec start = file_clock_now();
    build_free(build);
    build->signatures = allocate_zeroed(variant->step_count, sizeof *build->signatures);
    struct build_context context = {.bound = bound,
                                    .variant = variant,
                                    .capability = capability,
                                    .signatures = build->signatures};
    if (build_either(&context, build) &&
        (variant->language == LANGUAGE_CPP || variant->language == LANGUAGE_CUDA))
        find_signatures(&context, build);
    build->result = context.result;
    build->message = context.message ? copy_text(context.message) : NULL;
    char *saved = NULL;
    build_files_take(build, &context);
    for (size_t i = 0; build->result == COMPILE_OK && i < build->file_count && !saved; i++)
        if (has_changed_since(build->files[i].path, start))
            saved = copy_text(build->files[i].path);
    build_context_free(&context);
    return saved;
}

/* The digests are taken after the tools have run, so a file that was saved meanwhile may not be
 * what they read. It is, if it was the same before this attempt. */
static void build_from_settled_files(const struct bound_variant *bound, int capability,
                                     struct build *build)
{
    struct digest before = {0};
    for (int attempt = 1;; attempt++) {
        char *saved = build_once(bound, capability, build);
        const bool is_settled = !saved || text_equal(before.hex, build->inputs.hex);
        if (!is_settled && attempt == MOST_ATTEMPTS) {
            build->result = COMPILE_FAILED;
            build->message = format_text("%s keeps changing while it is being compiled", saved);
        }
        free(saved);
        if (is_settled || attempt == MOST_ATTEMPTS)
            return;
        before = build->inputs;
    }
}

/* An edit is reported even if no later build has that file, so that the run stops. */
static bool is_current(const struct build *build)
{
    bool is_current = true;
    for (size_t i = 0; i < build->file_count; i++) {
        const struct build_file *file = &build->files[i];
        struct digest now = {0};
        if (file_stamp(file->path) == file->stamp)
            continue;
        if (digest_file(file->path, &now))
            put_text(build_sources(), file->real_path, now.hex);
        is_current &= text_equal(now.hex, file->digest.hex);
    }
    return is_current;
}

const struct build *build_variant(const struct bound_variant *bound, int capability)
{
    static struct build build;
    const struct variant_spec *variant = bound->variant;
    const struct digest description = describe(bound, capability);
    build_free(&build);
    const int lock = shared_lock_take(description.hex);
    if (!finished_build_read(description, variant->step_count, &build) || !is_current(&build)) {
        build_from_settled_files(bound, capability, &build);
        build.description = description;
        if (build.result == COMPILE_OK)
            finished_build_write(&build, variant->step_count);
    } else if (variant->language == LANGUAGE_CUDA && !build.is_library) {
        /* This opens NVRTC, whose version a reply then gives, whichever worker has compiled. */
        architecture_for(capability, true);
    }
    shared_lock_release(lock);
    for (size_t i = 0; build.result == COMPILE_OK && i < build.file_count; i++)
        put_text(build_sources(), build.files[i].real_path, build.files[i].digest.hex);
    return &build;
}
