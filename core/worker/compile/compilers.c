#include "worker/compile/compilers.h"

#include "util/files.h"
#include "util/memory.h"
#include "util/paths.h"
#include "util/scan.h"
#include "util/strbuf.h"
#include "worker/compile/dependencies.h"
#include "worker/device/cuda/nvrtc_facts.h"
#include "worker/device/cuda/toolkit.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <strings.h>

/* With a section each, a `main` and all that only it needs are left out of the library. */
#define PLUMBING "-fPIC -ffunction-sections -fdata-sections"

enum {
    MOST_BLANKS = 16 /* in the name of a folder that has no quotes */
};

bool uses_language(const struct variant_spec *variant, enum language language)
{
    bool uses = variant->language == language;
    for (size_t i = 0; i < variant->sources.count; i++)
        uses |= language_of(variant->sources.items[i]) == language;
    return uses;
}

bool names_architecture(const struct variant_spec *variant)
{
    static const char *const options[] = {"-arch", "-gencode", "--gpu-architecture",
                                          "--generate-code"};
    for (size_t i = 0; i < variant->flags.count; i++)
        for (size_t o = 0; o < COUNT_OF(options); o++)
            if (starts_with(variant->flags.items[i], options[o]))
                return true;
    return false;
}

void add_words(struct strings *to, const char *words)
{
    struct strings split = strings_split(words, " ");
    for (size_t i = 0; i < split.count; i++)
        strings_add(to, split.items[i]);
    strings_free(&split);
}

static void add_joined(struct strings *to, const char *option, const char *value)
{
    strings_format(to, "%s%s", option, value);
}

/* How many words, from this one on, ask for rules for make. Those would describe files that are
 * gone after the build, and would get in the way of the lists that are asked for here. */
static size_t dependency_words(const char *flag)
{
    static const char *const alone[] = {"-MD", "-MMD", "-MP", "-MG"};
    static const char *const with_value[] = {"-MF", "-MT", "-MQ"};
    for (size_t i = 0; i < COUNT_OF(alone); i++)
        if (text_equal(flag, alone[i]))
            return 1;
    for (size_t i = 0; i < COUNT_OF(with_value); i++)
        if (starts_with(flag, with_value[i]))
            return text_equal(flag, with_value[i]) ? 2 : 1;
    return 0;
}

/* The absolute path of a folder in the flag at `*place`. Quotes around all of a key's value are
 * gone by now, so the folder's name may go on in the next words. If so, they are passed over. */
static const char *whole_folder(struct build_context *context, const char *start, size_t *place)
{
    const struct strings *given = &context->variant->flags;
    const char *first = build_path(context, start), *path = first;
    for (size_t i = *place + 1;
         i < given->count && i - *place <= MOST_BLANKS && *given->items[i] != '-'; i++) {
        const int length = (int)strlen(path) - (path[strlen(path) - 1] == '\\');
        path = arena_format(&context->arena, "%.*s %s", length, path, given->items[i]);
        if (is_folder(path)) {
            *place = i;
            return path;
        }
    }
    return first;
}

/* Code that is built with these cannot go into a shared library. */
static bool is_for_programs_only(const char *flag)
{
    return text_equal(flag, "-static") || strcasecmp(flag, "-fno-pic") == 0 ||
           strcasecmp(flag, "-fno-pie") == 0 || strcasecmp(flag, "-fpie") == 0;
}

struct strings own_flags(struct build_context *context)
{
    const struct strings *given = &context->variant->flags;
    struct strings flags = {0};
    for (size_t i = 0; i < given->count; i++) {
        /* It is replaced and not left out, since it may follow -Xcompiler. */
        const char *flag = is_for_programs_only(given->items[i]) ? "-fPIC" : given->items[i];
        if (dependency_words(flag) && !(i && starts_with(given->items[i - 1], "-X"))) {
            i += dependency_words(flag) - 1;
            continue;
        }
        /* Fortran's modules are read from the folder of -J, but are written to the context's. */
        const char option[] = {flag[0], (char)(!flag[0] ? 0 : flag[1] == 'J' ? 'I' : flag[1]), 0};
        if (option[0] != '-' || !is_one_of(option[1], "ILDl") || starts_with(flag, "-lineinfo")) {
            strings_add(&flags, flag);
            continue;
        }
        const char *value = !flag[2] && i + 1 < given->count ? given->items[++i] : flag + 2;
        add_joined(&flags, option,
                   is_one_of(option[1], "IL") ? whole_folder(context, value, &i) : value);
    }
    return flags;
}

static bool is_linkers(const char *flag)
{
    return (starts_with(flag, "-l") && !text_equal(flag, "-lineinfo")) || starts_with(flag, "-L") ||
           starts_with(flag, "-Wl,");
}

/* One compiler serves both C and C++. */
static bool is_variants_own(const struct variant_spec *variant, enum language language)
{
    return language == variant->language ||
           (language <= LANGUAGE_CPP && variant->language <= LANGUAGE_CPP);
}

const char *program_on_path(struct build_context *context, const char *program)
{
    char *path = path_of_program(program);
    return path ? arena_adopt(&context->arena, path) : NULL;
}

/* The path of one of the CUDA toolkit's files, from its libraries' folder; NULL if it is absent. */
static const char *in_toolkit(struct build_context *context, const char *file)
{
    struct strings folders = toolkit_library_folders();
    const char *found = NULL;
    for (size_t i = 0; i < folders.count && !found; i++) {
        const char *path = arena_format(&context->arena, "%s/%s", folders.items[i], file);
        found = is_file(path) || is_folder(path) ? path : NULL;
    }
    strings_free(&folders);
    return found;
}

struct strings compiler_program(struct build_context *context, enum language language)
{
    static const char *const usual[] = {[LANGUAGE_C] = "cc",
                                        [LANGUAGE_CPP] = "c++",
                                        [LANGUAGE_CUDA] = "nvcc",
                                        [LANGUAGE_FORTRAN] = "gfortran"};
    const struct strings *named = &context->variant->compiler;
    const bool is_named = named->count && is_variants_own(context->variant, language);
    const char *program = is_named ? named->items[0] : usual[language];
    if (strchr(program, '/'))
        program = build_path(context, program);
    else if (text_equal(program, "nvcc") && !program_on_path(context, program) &&
             in_toolkit(context, "../bin/nvcc"))
        program = in_toolkit(context, "../bin/nvcc");
    struct strings words = {0};
    strings_add(&words, program);
    for (size_t i = 1; is_named && i < named->count; i++)
        strings_add(&words, named->items[i]);
    return words;
}

const char *compiler_path(struct build_context *context, enum language language)
{
    struct strings words = compiler_program(context, language);
    const char *path = strchr(words.items[0], '/') ? arena_copy(&context->arena, words.items[0])
                                                   : program_on_path(context, words.items[0]);
    strings_free(&words);
    return path;
}

static void add_nvcc_defaults(struct build_context *context, struct strings *words)
{
    add_words(words, "-O3 -Xcompiler -fopenmp,-fPIC,-ffunction-sections,-fdata-sections");
    /* Without a GPU to ask, as for a cpu/ variant, nvcc chooses. */
    if (context->capability && !names_architecture(context->variant)) {
        const struct architecture chip = architecture_for(context->capability, true);
        strings_format(words, "-gencode=arch=%s,code=%s", chip.ptx, chip.code);
    }
    if (context->is_relocatable)
        strings_add(words, "-rdc=true");
}

struct strings compiler_words(struct build_context *context, enum language language)
{
    return compiler_words_after(context, language, NULL);
}

/* They change no instruction, and so are not recorded among the flags. */
void add_line_tables(struct build_context *context, enum language language, struct strings *words)
{
    const struct strings *flags = &context->variant->flags;
    if (context->variant->is_gpu && language == LANGUAGE_CUDA && strings_find(flags, "-G") < 0)
        strings_add(words, "-lineinfo");
    if (context->variant->is_gpu || language == LANGUAGE_CUDA)
        return;
    for (size_t i = 0; i < flags->count; i++)
        if (starts_with(flags->items[i], "-g"))
            return;
    strings_add(words, "-g1");
}

struct strings compiler_words_after(struct build_context *context, enum language language,
                                    const char *first_flag)
{
    const struct variant_spec *variant = context->variant;
    struct strings words = compiler_program(context, language), flags = own_flags(context);
    if (first_flag)
        strings_add(&words, first_flag);
    if (language == LANGUAGE_CUDA) {
        add_nvcc_defaults(context, &words);
    } else {
#if defined __x86_64__
        add_words(&words, "-O3 -march=native -fopenmp " PLUMBING);
#else
        add_words(&words, "-O3 -mcpu=native -fopenmp " PLUMBING);
#endif
        /* Calls within the library are then as direct as they are in a program. */
        strings_add(&words, language == LANGUAGE_FORTRAN ? "-fno-semantic-interposition"
                                                         : "-fvisibility=hidden");
        if (variant->is_gpu && in_toolkit(context, "../include"))
            add_joined(&words, "-I", in_toolkit(context, "../include"));
    }
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        const bool applies = is_variants_own(variant, language)
                                 ? language == variant->language || !starts_with(flag, "-std=")
                                 : starts_with(flag, "-I") || starts_with(flag, "-D");
        if (applies && !is_linkers(flag))
            strings_add(&words, flag);
    }
    strings_free(&flags);
    return words;
}

struct version {
    const char *identity;
    bool is_gnu;
};

/* NULL if it cannot be run. */
static const struct version *version_of(struct build_context *context, enum language language)
{
    static struct map known;
    static struct arena kept;
    struct strings words = compiler_program(context, language);
    const char *program = arena_adopt(&context->arena, strings_join(&words, " "));
    if (map_get(&known, program)) {
        strings_free(&words);
        return map_get(&known, program);
    }
    strings_add(&words, "--version");
    const char *output = build_run(context, &words, context->variant->folder,
                                   arena_format(&context->arena, "%s --version fails", program));
    if (!output && context->result == COMPILE_UNAVAILABLE)
        build_fail(
            context, COMPILE_UNAVAILABLE,
            "the compiler %s was not found: install it, or name another with compiler =", program);
    if (!output)
        return NULL;
    const char *release = strstr(output, "Cuda compilation tools");
    const char *line = release ? release : output + strspn(output, "\n");
    const bool names_itself = starts_with(line, program);
    struct version *version = arena_take(&kept, 1, sizeof *version);
    version->is_gnu = strstr(output, "Free Software Foundation");
    version->identity = arena_format(&kept, "%s%s%.*s", names_itself ? "" : program,
                                     names_itself ? "" : ": ", (int)strcspn(line, "\n"), line);
    map_put(&known, program, version);
    return version;
}

const char *compiler_identity(struct build_context *context, enum language language)
{
    const struct version *version = version_of(context, language);
    return version ? version->identity : NULL;
}

bool compiler_is_gnu(struct build_context *context, enum language language)
{
    const struct version *version = version_of(context, language);
    return version && version->is_gnu;
}

bool refuse_redefinition(struct build_context *context, const char *macro)
{
    return build_fail(context, COMPILE_FAILED, REDEFINITION, macro, macro);
}

bool keeps_macros(struct build_context *context)
{
    const char *output = context->last_output;
    const struct definitions *macros = &context->variant->macros;
    for (size_t i = 0; i < macros->count; i++) {
        const char *name = macros->items[i].name;
        if (strstr(output, arena_format(&context->arena, "\"%s\" redefined", name)) ||
            strstr(output, arena_format(&context->arena, "'%s' redefined", name)) ||
            strstr(output, arena_format(&context->arena, "'%s' macro redefined", name)))
            return refuse_redefinition(context, name);
    }
    return true;
}

static void tell_linker(struct strings *words, const char *option, const char *value)
{
    strings_add(words, "-Xlinker");
    add_joined(words, option, value);
}

/* What the linker finds in a folder, the loader must find there too. */
static void add_library_folder(struct strings *words, const char *folder)
{
    add_joined(words, "-L", folder);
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
        add_joined(words, *library == '-' ? "" : "-l", library);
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
            add_joined(words, "-L", in_toolkit(context, "stubs"));
    }
    add_words(words, uses_language(variant, LANGUAGE_FORTRAN) ? "-lgfortran" : "");
    add_words(words, uses_language(variant, LANGUAGE_CPP) ? "-lstdc++" : "");
    add_words(words, "-lm -lpthread");
    strings_free(&folders);
    strings_free(&flags);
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
    return words;
}

static bool link_as(struct build_context *context, const char *library, const char *exports,
                    bool with_openmp)
{
    const bool by_nvcc = uses_language(context->variant, LANGUAGE_CUDA);
    struct strings words = linker_words(context, with_openmp);
    add_words(&words, by_nvcc ? "--cudart shared -shared -o" : "-shared -o");
    strings_add(&words, library);
    for (size_t i = 0; i < context->objects.count; i++)
        strings_add(&words, context->objects.items[i]);
    tell_linker(&words, "--version-script=", exports);
    add_words(&words, "-Xlinker --gc-sections -Xlinker --no-undefined -Xlinker --disable-new-dtags "
                      "-Xlinker --trace -Xlinker --trace");
    add_libraries(context, &words);
    const char *output = build_run(context, &words, context->variant->folder, "does not link");
    if (output)
        note_linked_files(context, output);
    return output;
}

const char *link_objects(struct build_context *context)
{
    const char *library = build_new_name(context, ".so");
    const char *exports = build_write(context, ".map", "{ global: perflab_*; local: *; };\n");
    /* Code that makes no use of OpenMP should not need its runtime, which clang may lack. */
    if (exports && link_as(context, library, exports, false))
        return library;
    if (exports && (context->causes & CAUSE_UNDEFINED_SYMBOL)) {
        const char *complaint = arena_copy(&context->arena, context->message);
        const bool needs_openmp = context->causes & CAUSE_OPENMP_SYMBOL;
        build_clear_error(context);
        if (link_as(context, library, exports, true))
            return library;
        if ((context->causes & CAUSE_MISSING_LIBRARY) && !needs_openmp)
            build_fail(context, COMPILE_FAILED, "%s", complaint);
    }
    if (context->causes & CAUSE_UNDEFINED_SYMBOL)
        build_fail(context, COMPILE_FAILED,
                   "%s; add its source to file, or its library to libraries, as in libraries = %s",
                   context->message, context->variant->is_gpu ? "cublas" : "openblas");
    return NULL;
}
