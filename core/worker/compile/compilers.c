#include "worker/compile/compilers.h"

#include "util/files.h"
#include "util/memory.h"
#include "util/paths.h"
#include "util/scan.h"
#include "util/strbuf.h"
#include "worker/compile/accepted_flags.h"
#include "worker/device/cuda/nvrtc_facts.h"
#include "worker/device/cuda/toolkit.h"

#include <stdlib.h>
#include <strings.h>

#if defined __x86_64__
#define NATIVE "-march=native"
#else
#define NATIVE "-mcpu=native"
#endif
/* With a section each, a `main` and all that only it needs are left out of the library. */
#define SECTIONS "-ffunction-sections -fdata-sections"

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

bool is_linkers(const char *flag)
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

const char *in_toolkit(struct build_context *context, const char *file)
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

/* Those that the code can do without are left out if the compiler refuses them. The last makes
 * calls within the library as direct as they are in a program. */
static void add_host_defaults(struct build_context *context, enum language language,
                              struct strings *words)
{
    struct strings optional =
        strings_split(accepted_flags(context, language,
                                     language == LANGUAGE_FORTRAN
                                         ? NATIVE " " SECTIONS " -fno-semantic-interposition"
                                         : NATIVE " " SECTIONS " -fvisibility=hidden"),
                      " ");
    const bool is_native = strings_find(&optional, NATIVE) >= 0;
    add_words(words, is_native ? "-O3 " NATIVE " -fopenmp -fPIC" : "-O3 -fopenmp -fPIC");
    for (size_t i = is_native; i < optional.count; i++)
        strings_add(words, optional.items[i]);
    strings_free(&optional);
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
    add_words(words, accepted_flags(context, language, "-g1"));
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
        add_host_defaults(context, language, &words);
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
