#include "worker/compile/linker.h"

#include "util/files.h"
#include "worker/compile/compilers.h"
#include "worker/compile/dependencies.h"

#include <dlfcn.h>
#include <stdlib.h>

/* What a link is tried with. */
enum {
    WITH_OPENMP = 1,
    WITH_UNDEFINED_SYMBOLS = 2 /* only to learn why a link fails */
};

static void tell_linker(struct strings *words, const char *option, const char *value)
{
    strings_add(words, "-Xlinker");
    strings_format(words, "%s%s", option, value);
}

/* What the linker finds in a folder, the loader must find there too. */
static void add_library_folder(struct strings *words, const char *folder)
{
    strings_format(words, "-L%s", folder);
    tell_linker(words, "-rpath=", folder);
}

static void add_library(struct build_context *context, struct strings *words, const char *library)
{
    if (starts_with(library, "-L")) {
        add_library_folder(words, build_path(context, library + 2));
    } else if (is_library_path(library)) {
        char *path = (char *)build_path(context, library);
        /* nvcc takes libm.so.6 for a source of an unknown kind. */
        tell_linker(words, "", path);
        *strrchr(path, '/') = '\0';
        add_library_folder(words, *path ? path : "/");
    } else {
        strings_format(words, "%s%s", *library == '-' ? "" : "-l", library);
    }
}

/* An INI variant with libraries looks for symbols among its own first, so an allocator in
 * LD_PRELOAD must be one of them. */
static void add_preloaded_allocator(struct build_context *context, struct strings *words)
{
    Dl_info allocator;
    if (links_libraries(context->variant) && getenv("LD_PRELOAD") &&
        dladdr(dlsym(RTLD_DEFAULT, "malloc"), &allocator) &&
        !strstr(allocator.dli_fname, "/libc.so") && !strstr(allocator.dli_fname, "/libasan.so")) {
        add_words(words, "-Xlinker --push-state -Xlinker --no-as-needed");
        add_library(context, words, allocator.dli_fname);
        add_words(words, "-Xlinker --pop-state");
    }
}

static void add_libraries(struct build_context *context, struct strings *words)
{
    const struct variant_spec *variant = context->variant;
    struct strings flags = own_flags(context);
    struct strings folders = strings_split(getenv("LIBRARY_PATH"), ":");
    add_preloaded_allocator(context, words);
    for (size_t i = 0; i < flags.count; i++)
        if (is_linkers(flags.items[i]))
            add_library(context, words, flags.items[i]);
    for (size_t i = 0; i < variant->libraries.count; i++)
        add_library(context, words, variant->libraries.items[i]);
    for (size_t i = 0; i < folders.count; i++)
        tell_linker(words, "-rpath=", folders.items[i]);
    if ((variant->is_gpu || uses_language(variant, LANGUAGE_CUDA)) &&
        in_toolkit(context, "libcudart.so")) {
        add_library_folder(words, in_toolkit(context, "."));
        strings_add(words, "-lcudart");
        /* For libraries = cuda. The loader must find the driver itself, and not its stub. */
        if (in_toolkit(context, "stubs"))
            strings_format(words, "-L%s", in_toolkit(context, "stubs"));
    }
    /* A Fortran compiler adds its own runtime, but gcc and nvcc do not add gfortran's. */
    if (uses_language(variant, LANGUAGE_FORTRAN) && compiler_is_gnu(context, LANGUAGE_FORTRAN))
        strings_add(words, "-lgfortran");
    add_words(words, uses_language(variant, LANGUAGE_CPP) ? "-lstdc++" : "");
    add_words(words, "-lm -lpthread");
    strings_free(&folders);
    strings_free(&flags);
}

/* Intel's compilers leave it to LD_LIBRARY_PATH to find their runtime. */
static void add_intel_runtime(struct build_context *context, struct strings *words)
{
    const char *compiler = compiler_path(context, context->variant->language);
    char *real = compiler ? realpath(compiler, NULL) : NULL;
    if (!real)
        return;
    const char *folder =
        arena_format(&context->arena, "%.*s/../lib", (int)(strrchr(real, '/') - real), real);
    if (is_file(arena_format(&context->arena, "%s/libimf.so", folder)))
        tell_linker(words, "-rpath=", folder);
    free(real);
}

struct strings linker_words(struct build_context *context, bool with_openmp)
{
    const bool by_nvcc = uses_language(context->variant, LANGUAGE_CUDA);
    struct strings usual =
        compiler_words(context, by_nvcc ? LANGUAGE_CUDA : context->variant->language);
    struct strings words = {0};
    for (size_t i = 0; i < usual.count; i++)
        if (with_openmp || !text_equal(usual.items[i], "-fopenmp"))
            strings_add(&words, usual.items[i]);
    strings_free(&usual);
    add_intel_runtime(context, &words);
    return words;
}

static bool link_as(struct build_context *context, const char *library, const char *exports,
                    unsigned with)
{
    const bool by_nvcc = uses_language(context->variant, LANGUAGE_CUDA);
    struct strings words = linker_words(context, with & WITH_OPENMP);
    add_words(&words, by_nvcc ? "--cudart shared -shared -o" : "-shared -o");
    strings_add(&words, library);
    for (size_t i = 0; i < context->objects.count; i++)
        strings_add(&words, context->objects.items[i]);
    tell_linker(&words, "--version-script=", exports);
    add_words(&words, with & WITH_UNDEFINED_SYMBOLS ? "" : "-Xlinker --no-undefined");
    add_words(&words, "-Xlinker --gc-sections -Xlinker --disable-new-dtags "
                      "-Xlinker --trace -Xlinker --trace");
    add_libraries(context, &words);
    const char *output = build_run(context, &words, context->variant->folder, "does not link");
    if (output)
        note_linked_files(context, output);
    return output;
}

/* Linkers word their errors differently. Symbols are missing if the link works once that is
 * allowed. */
static void explain_failure(struct build_context *context, const char *library, const char *exports,
                            const char *without_openmp)
{
    const char *complaint = arena_copy(&context->arena, context->message);
    bool lacks_symbols = link_as(context, library, exports, WITH_OPENMP | WITH_UNDEFINED_SYMBOLS);
    /* OpenMP's runtime may be what is missing. That matters only to code that calls it. */
    if (!lacks_symbols && !strstr(without_openmp, "omp_") && !strstr(without_openmp, "GOMP_") &&
        !strstr(without_openmp, "__kmpc")) {
        complaint = without_openmp;
        lacks_symbols = link_as(context, library, exports, WITH_UNDEFINED_SYMBOLS);
    }
    if (lacks_symbols)
        build_fail(context, COMPILE_FAILED,
                   "%s; add its source to file, or its library to libraries, as in libraries = %s",
                   complaint, context->variant->is_gpu ? "cublas" : "openblas");
    else
        build_fail(context, COMPILE_FAILED, "%s", complaint);
}

const char *link_objects(struct build_context *context)
{
    const char *library = build_new_name(context, ".so");
    const char *exports = build_write(context, ".map", "{ global: perflab_*; local: *; };\n");
    /* Code that makes no use of OpenMP should not need its runtime, which clang may lack. */
    if (!exports || link_as(context, library, exports, 0))
        return exports ? library : NULL;
    if (context->result != COMPILE_FAILED)
        return NULL;
    const char *without_openmp = arena_copy(&context->arena, context->message);
    build_clear_error(context);
    if (link_as(context, library, exports, WITH_OPENMP))
        return library;
    explain_failure(context, library, exports, without_openmp);
    return NULL;
}
