#include "present/methods_toolchain.h"

#include "util/memory.h"
#include "util/scan.h"
#include "util/strbuf.h"

#include <fnmatch.h>
#include <string.h>

/* Options whose value is the next word. */
#define TAKES_VALUE                                                                                \
    "-X* -mllvm --param -x -isystem -iquote -idirafter -isysroot -include -imacros -iprefix "      \
    "-target "                                                                                     \
    "-ccbin -arch -gencode -code -[DUILB] --sysroot --include-path --pre-include -maxrregcount"
/* Where files are found, what is reported, and what perflab adds to load the code as a library. */
#define LEAVES_CODE_ALONE                                                                          \
    "-[ILBJ]* -isystem* -iquote* -idirafter* -isysroot* -include* -imacros* -iprefix* --sysroot* " \
    "--include-path* --pre-include* --gcc-toolchain* -W -W[!alp]* -W[alp][!,]* -Wl,-rpath* -w -g " \
    "-g[0-9d]* -ggdb* -pedantic* -pipe -lineinfo -fPIC -fpic -ffunction-sections "                 \
    "-fdata-sections -fvisibility=hidden -fno-semantic-interposition -f*-prefix-map=*"
/* Of several such options, the last decides. */
#define HAS_ONE_VALUE                                                                              \
    "-march=* -mcpu=* -mtune=* -std=* -arch=* -ffp-contract=* -ffp-model=* -fveclib=* -flto=* "    \
    "-fopenmp=* -mprefer-vector-width=* -mfpmath=* -fvect-cost-model=* -fuse-ld=* -[D]* --*=*"

static bool matches(const char *word, const char *patterns)
{
    struct strings list = strings_split(patterns, " ");
    bool found = false;
    for (size_t i = 0; i < list.count && !found; i++)
        found = fnmatch(list.items[i], word, 0) == 0;
    strings_free(&list);
    return found;
}

/* "DPC++/C++" is none. */
static bool has_path(const char *word)
{
    return matches(word, "/* ./* ../* ~* */*/* *[=:,(\"']/*");
}

const char *without_paths(const char *text, struct arena *arena)
{
    struct strings words = strings_split(text, " ");
    struct strbuf kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        /* A folder's name may have spaces in it. */
        const bool is_path = has_path(words.items[i]);
        for (size_t k = i + 1; is_path && k < words.count && *words.items[k] != '/'; k++)
            i = strchr(words.items[k], '/') ? k : i;
        strbuf_separate(&kept, " ");
        strbuf_add(&kept, is_path ? strrchr(words.items[i], '/') + 1 : words.items[i]);
    }
    strings_free(&words);
    return arena_adopt(arena, strbuf_take(&kept));
}

/* Equal for flags that override each other: -O2 and -O3, -fopenmp and -fno-openmp. */
static const char *setting_of(const char *flag, struct arena *arena)
{
    if (starts_with(flag, "-Xcompiler "))
        return arena_format(arena, "-Xcompiler %s", setting_of(strchr(flag, ' ') + 1, arena));
    if (starts_with(flag, "-O"))
        return "-O";
    if (matches(flag, "-[fm]no-*"))
        return arena_format(arena, "-%c%s", flag[1], flag + strlen("-fno-"));
    if (starts_with(flag, "-U"))
        return arena_format(arena, "-D%s", flag + 2);
    if (matches(flag, HAS_ONE_VALUE) && !matches(flag, "--param* --generate-code*"))
        return arena_format(arena, "%.*s", (int)strcspn(flag, "="), flag);
    return flag;
}

/* It replaces any that it overrides. The level of optimisation keeps its place, as the first. */
static void add_flag(struct strings *flags, const char *flag, struct arena *arena)
{
    const char *own = starts_with(flag, "-Xcompiler ") ? strchr(flag, ' ') + 1 : flag;
    if (matches(own, LEAVES_CODE_ALONE))
        return;
    /* A path is left out, and so is a text that was split at its spaces. */
    const char *quote = strchr(flag, '"');
    size_t length = strcspn(flag, quote && quote == strrchr(flag, '"') ? "/~\"" : "/~");
    if (flag[length]) {
        while (length && !is_one_of(flag[length - 1], "=, @"))
            length--;
        flag = arena_format(arena, "%.*s...", (int)length, flag);
    }
    size_t kept = 0;
    for (size_t i = 0; i < flags->count; i++) {
        if (!text_equal(setting_of(flags->items[i], arena), setting_of(flag, arena))) {
            flags->items[kept++] = flags->items[i];
        } else if (starts_with(flag, "-O")) {
            flags->items[i] = (char *)flag;
            return;
        }
    }
    flags->count = kept;
    *ARENA_APPEND(arena, flags->items, flags->count) = (char *)flag;
}

/* A word that is no option, and no option's value, is the rest of a path or a program's name. */
static void add_flags(struct strings *flags, const char *text, struct arena *arena)
{
    struct strings words = strings_split(text, " ");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = arena_copy(arena, words.items[i]);
        if (!is_one_of(*word, "-@") || !word[1])
            continue;
        if (!matches(word, TAKES_VALUE) || i + 1 == words.count) {
            add_flag(flags, word, arena);
            continue;
        }
        struct strings values =
            strings_split(words.items[++i], text_equal(word, "-Xcompiler") ? "," : "");
        for (size_t k = 0; k < values.count; k++)
            add_flag(flags, arena_format(arena, "%s %s", word, values.items[k]), arena);
        strings_free(&values);
    }
    strings_free(&words);
}

/* "GCC 12.2.0" from "cc (Debian 12.2.0-14) 12.2.0 20230101": the words up to the version, without
 * what stands in brackets, which may be a packager's name or address. */
static const char *name_and_version(const char *line, struct arena *arena)
{
    const char *release = strstr(line, "Cuda compilation tools, release ");
    if (release)
        line = arena_format(arena, "nvcc%s", strchr(strstr(release, "release"), ' '));
    struct strbuf bare = {0}, name = {0};
    int depth = 0;
    for (const char *at = line; *at; at++) {
        depth += *at == '(';
        if (!depth)
            strbuf_format(&bare, "%c", *at);
        depth -= depth && *at == ')';
    }
    struct strings words = strings_split(without_paths(strbuf_text(&bare), arena), " ,");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const bool is_gcc = i == 0 && matches(word, "cc c++ *-cc *-c++ *gcc* g++* *-g++* GCC:");
        if (text_equal(word, "version"))
            continue;
        strbuf_separate(&name, " ");
        strbuf_add(&name, is_gcc ? "GCC" : word);
        if (i && is_one_of(*word, DIGITS))
            break;
    }
    strings_free(&words);
    strbuf_free(&bare);
    return arena_adopt(arena, strbuf_take(&name));
}

/* The command, with any options of its own, stands before a colon unless the version names it. */
static struct toolchain toolchain_of(const char *identity, struct arena *arena)
{
    struct toolchain toolchain = {0};
    const char *colon = starts_with(identity, "GCC: ") ? NULL : strstr(identity, ": ");
    if (colon)
        add_flags(&toolchain.flags, arena_format(arena, "%.*s", (int)(colon - identity), identity),
                  arena);
    toolchain.compiler = name_and_version(colon ? colon + 2 : identity, arena);
    return toolchain;
}

static void add_libraries(struct strings *flags, const char *text, struct arena *arena)
{
    struct strings words = strings_split(text, " ");
    bool in_path = false; /* whose name has spaces */
    for (size_t i = 0; i < words.count; i++) {
        const char *word = arena_copy(arena, words.items[i]), *slash = strrchr(word, '/');
        const bool is_file = matches(word, "*.a *.o *.so *.so.*");
        if (*word == '-' || is_file)
            add_flag(flags, *word == '-' || !slash ? word : slash + 1, arena);
        else if (!slash && !in_path && !text_equal(word, "m"))
            add_flag(flags, arena_format(arena, "-l%s", word), arena);
        in_path = !is_file && *word != '-' && (in_path || slash);
    }
    strings_free(&words);
}

struct toolchains toolchains_read(const char *recorded, struct arena *arena)
{
    struct toolchains all = {0};
    struct strings parts = strings_split(recorded, ";");
    const bool has_flags = strstr(recorded, "; -");
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = skip_blanks(parts.items[i]);
        /* A flag may have a semicolon in it. What follows that names no compiler. */
        const bool precedes_flags = i + 1 < parts.count && starts_with(parts.items[i + 1], " -");
        const bool is_compiler = part != parts.items[i] && (precedes_flags || !has_flags);
        if (all.count && starts_with(part, "with "))
            add_libraries(&all.items[all.count - 1].flags, part + strlen("with "), arena);
        else if (all.count && (*part == '-' || !is_compiler))
            add_flags(&all.items[all.count - 1].flags, part, arena);
        else if (*part)
            *ARENA_APPEND(arena, all.items, all.count) = toolchain_of(part, arena);
    }
    strings_free(&parts);
    return all;
}
