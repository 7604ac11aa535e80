#include "worker/device/included_files.h"

#include "util/files.h"
#include "util/map.h"
#include "util/memory.h"
#include "util/scan.h"
#include "worker/device/cuda/toolkit.h"
#include "worker/device/system_files.h"

#include <stdlib.h>
#include <string.h>

struct search {
    struct strings folders, files;
    struct map seen;
    bool is_incomplete;
    bool is_in_system_file;
    bool has_macro_name; /* some #include is followed by a macro */
    bool reads_macros;   /* so any word in the user's macros may be the name of a file */
};

static void search_text(struct search *search, const char *text, const char *folder);

/* A link's own name is kept, since what a file includes is looked for beside that name. */
static char *without_linked_folders(const char *path)
{
    const char *name = strrchr(path, '/');
    char *folder = format_text("%.*s/", (int)(name - path), path);
    char *real = realpath(folder, NULL);
    char *plain = format_text("%s%s", real ? real : folder, name);
    free(real);
    free(folder);
    return plain;
}

static void search_file(struct search *search, const char *folder, const char *name)
{
    char *given = name[0] == '/' ? copy_text(name) : format_text("%s/%s", folder, name);
    char *path = is_file(given) ? without_linked_folders(given) : NULL;
    free(given);
    if (!path || map_get(&search->seen, path)) {
        free(path);
        return;
    }
    map_put(&search->seen, path, search);
    strings_add(&search->files, path);
    size_t size = 0;
    char *text = read_file(path, (size_t)1 << 30, &size);
    search->is_incomplete |= !text || strlen(text) < size;
    const bool was_in_system_file = search->is_in_system_file;
    search->is_in_system_file = is_system_file(path);
    *strrchr(path, '/') = '\0';
    search_text(search, text ? text : "", path);
    search->is_in_system_file = was_in_system_file;
    free(text);
    free(path);
}

static void search_name(struct search *search, const char *name, const char *beside)
{
    search_file(search, beside, name);
    for (size_t i = 0; i < search->folders.count; i++)
        search_file(search, search->folders.items[i], name);
}

static void search_macro(struct search *search, const char *definition, const char *folder)
{
    char *line = format_text("%.*s", (int)strcspn(definition, "\n"), definition);
    struct strings words = strings_split(line, BLANKS "\r\"<>(),=");
    for (size_t i = 0; i < words.count; i++)
        if (strchr(words.items[i], '.'))
            search_name(search, words.items[i], folder);
    strings_free(&words);
    free(line);
}

/* Whether a name must follow the word, as it does after "#" and in "__has_include(". */
static bool is_directive(const char *text, const char *word, const char *after)
{
    if (word - text >= 4 && starts_with(word - 4, "has_"))
        return *skip_blanks(after) == '(';
    while (word > text && is_one_of(word[-1], BLANKS "\\\r\n"))
        word--;
    return word > text && word[-1] == '#';
}

/* Looks at every such word, so comments count too: one file too many costs only a compilation. */
static void search_text(struct search *search, const char *text, const char *folder)
{
    static const char *const words[] = {"include", "incbin"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        for (const char *word = text; (word = strcasestr(word, words[i])); word++) {
            const char *after = word + strspn(word, LETTERS "_");
            const char *at = after + strspn(after, BLANKS "(");
            if (is_one_of(*at, "\"<'")) {
                const size_t length = strcspn(at + 1, *at == '\'' ? "'\n" : "\">\n");
                char *name = format_text("%.*s", (int)length, at + 1);
                search_name(search, name, folder);
                free(name);
            } else if (is_directive(text, word, after)) {
                search->has_macro_name = true;
                /* The toolkit's headers use macros to name each other. */
                search->is_incomplete |= !search->is_in_system_file;
            }
        }
    }
    if (!search->reads_macros || search->is_in_system_file)
        return;
    for (const char *at = text; (at = strstr(at, "define")); at++)
        search_macro(search, at, folder);
}

/* The value of option number `i`, if it has one of these spellings. */
static const char *value_of(const struct strings *options, size_t i, const char *const *spellings)
{
    while (*spellings && !starts_with(options->items[i], *spellings))
        spellings++;
    if (!*spellings)
        return NULL;
    const char *value = options->items[i] + strlen(*spellings);
    if (*value)
        return value + (*value == '=');
    return i + 1 < options->count ? options->items[i + 1] : NULL;
}

static void add_folders(struct search *search, const char *folder, const struct strings *options)
{
    static const char *const spellings[] = {"-I",      "--include-path", "-isystem",
                                            "-iquote", "-idirafter",     NULL};
    strings_add(&search->folders, folder);
    for (size_t i = 0; i < options->count; i++) {
        const char *value = value_of(options, i, spellings);
        if (value)
            *APPEND(search->folders.items, search->folders.count) =
                *value == '/' ? copy_text(value) : format_text("%s/%s", folder, value);
    }
    /* The toolkit's headers may include one that a folder of the user's replaces. */
    struct strings toolkit = toolkit_include_folders();
    for (size_t i = 0; i < toolkit.count && search->folders.count > 1; i++) {
        char *real = realpath(toolkit.items[i], NULL);
        if (real)
            add_once(&search->folders, real);
        free(real);
    }
    strings_free(&toolkit);
}

static void search_all(struct search *search, const char *source, const char *folder,
                       const struct strings *options)
{
    static const char *const spellings[] = {"-include", "--pre-include", "-imacros", NULL};
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i], *name = value_of(options, i, spellings);
        if (name)
            search_name(search, name, folder);
        if (search->reads_macros && starts_with(option, "-D"))
            search_macro(search, option, folder);
        search->is_incomplete |= *option == '@' || (*option == '-' && strstr(option, "-pch"));
    }
    search_text(search, source, folder);
    map_free(&search->seen);
}

bool included_files(const char *source, const char *folder, const struct strings *options,
                    struct strings *files)
{
    struct search search = {0};
    add_folders(&search, folder, options);
    search_all(&search, source, folder, options);
    if (search.has_macro_name) {
        strings_free(&search.files);
        search.reads_macros = true;
        search_all(&search, source, folder, options);
    }
    *files = search.files;
    strings_free(&search.folders);
    return !search.is_incomplete;
}
