#include "worker/compile/build_context.h"

#include "util/files.h"
#include "util/memory.h"
#include "util/scan.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>

enum {
    MOST_LINES = 4,
    LONGEST_LINE = 500
};

static unsigned classify(const char *message)
{
    static const struct {
        const char *text;
        enum build_cause cause;
    } signs[] = {{"redefines", CAUSE_REDEFINED_MACRO},
                 {"static assertion", CAUSE_STATIC_ASSERTION},
                 {"; /", CAUSE_SEVERAL_PLACES},
                 {"Unresolved extern", CAUSE_NEEDS_RELOCATABLE_CODE},
                 {"separate compilation", CAUSE_NEEDS_RELOCATABLE_CODE},
                 {"/include/", CAUSE_SYSTEM_HEADER}};
    unsigned causes = 0;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        causes |= strstr(message, signs[i].text) ? signs[i].cause : 0;
    return causes;
}

bool build_fail(struct build_context *context, enum compile_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = vformat_text(format, arguments);
    va_end(arguments);
    free(context->message);
    context->message = message;
    context->result = result;
    context->causes = classify(message);
    return false;
}

static bool is_summary_or_quotation(const char *line)
{
    return strstr(line, " detected in ") || strstr(line, " generated.") ||
           strstr(line, "ld returned") || strstr(line, "linker command failed") ||
           strstr(line, " | ");
}

static bool tells_cause(const char *line)
{
    return !is_summary_or_quotation(line) &&
           (strstr(line, "error:") || strstr(line, "error ") || strstr(line, "Error:") ||
            strstr(line, "fatal ") || strstr(line, "undefined reference") ||
            strstr(line, "multiple definition") || strstr(line, "cannot find") ||
            strstr(line, "recompile with"));
}

/* GNU ld marks its warnings, but not its errors. */
static bool is_unmarked_message(const char *line)
{
    return !is_summary_or_quotation(line) && strstr(line, ": ") && !strcasestr(line, "warning");
}

/* A linker puts the cause after a symbol's name, which for a template can be very long. */
static const char *shortened(struct arena *arena, const char *line)
{
    const char *cause = strstr(line, "undefined reference");
    return cause && cause - line > LONGEST_LINE / 2
               ? arena_format(arena, "%.100s...: %.400s", line, cause)
               : arena_format(arena, "%.*s", LONGEST_LINE, line);
}

/* Such as "a.f90:12:7:". */
static bool ends_in_place(const char *line)
{
    const size_t length = strlen(line);
    return length > 2 && line[length - 1] == ':' && is_one_of(line[length - 2], DIGITS) &&
           !tells_cause(line);
}

static struct strings causes_among(struct build_context *context, const struct strings *lines,
                                   bool (*is_cause)(const char *line))
{
    struct strings causes = {0};
    const char *place = "";
    for (size_t i = 0; i < lines->count && causes.count < MOST_LINES; i++) {
        const char *line = trim(lines->items[i], BLANKS);
        /* gfortran gives the place a few lines before. */
        const bool lacks_place = starts_with(line, "Error:") || starts_with(line, "Fatal Error:");
        if (ends_in_place(line))
            place = arena_format(&context->arena, "%s ", line);
        else if (is_cause(line))
            add_once(&causes, arena_format(&context->arena, "%s%s", lacks_place ? place : "",
                                           shortened(&context->arena, line)));
    }
    return causes;
}

bool build_fail_with(struct build_context *context, const char *what, const char *output)
{
    struct strings lines = strings_split(output, "\n");
    struct strings causes = causes_among(context, &lines, tells_cause);
    if (!causes.count)
        causes = causes_among(context, &lines, is_unmarked_message);
    if (!causes.count)
        strings_add(&causes, lines.count ? lines.items[lines.count - 1] : "no reason given");
    char *joined = strings_join(&causes, "; ");
    const bool is_too_large = strstr(joined, "uses too much");
    build_fail(context, is_too_large ? COMPILE_TOO_LARGE : COMPILE_FAILED, "%s: %s",
               is_too_large ? "exceeds the device" : what, joined);
    free(joined);
    strings_free(&causes);
    strings_free(&lines);
    return false;
}

void build_clear_error(struct build_context *context)
{
    free(context->message);
    context->message = NULL;
    context->result = COMPILE_OK;
    context->causes = 0;
}

void build_context_free(struct build_context *context)
{
    scratch_folder_free(context->folder);
    strings_free(&context->objects);
    tally_free(&context->read_files);
    free(context->message);
    arena_free(&context->arena);
}

bool build_make_folder(struct build_context *context)
{
    return context->folder || (context->folder = scratch_folder_new()) ||
           build_fail(context, COMPILE_FAILED, "cannot make a folder to compile in: %s; set TMPDIR",
                      strerror(errno));
}

const char *build_path(struct build_context *context, const char *file)
{
    return arena_adopt(&context->arena, path_from(context->variant->folder, file));
}

const char *build_new_name(struct build_context *context, const char *suffix)
{
    return arena_format(&context->arena, "%s/perflab_%u%s", context->folder, ++context->made,
                        suffix);
}

const char *build_write(struct build_context *context, const char *suffix, const char *text)
{
    const char *path = build_new_name(context, suffix);
    if (replace_file(path, text, strlen(text)))
        return path;
    build_fail(context, COMPILE_FAILED, "cannot write %s: %s", path, strerror(errno));
    return NULL;
}

const char *build_run(struct build_context *context, struct strings *words, const char *folder,
                      const char *failure)
{
    const struct program result = command_run(words, folder, context->folder);
    const char *output = context->last_output = arena_adopt(&context->arena, result.output);
    if (result.start_error == ENOENT)
        build_fail(context, COMPILE_UNAVAILABLE, "%s was not found: install it, or add it to PATH",
                   words->items[0]);
    else if (result.start_error)
        build_fail(context, COMPILE_FAILED, "cannot run %s: %s", words->items[0],
                   strerror(result.start_error));
    else if (WIFSIGNALED(result.status))
        build_fail(context, COMPILE_FAILED, "%s died of signal %d", words->items[0],
                   WTERMSIG(result.status));
    else if (result.status)
        build_fail_with(context, failure, output);
    strings_free(words);
    return result.start_error || result.status ? NULL : output;
}

const char *build_answer_path(struct build_context *context, const char *folder_name,
                              struct strings *words)
{
    char *key = strings_join(words, "\n");
    char *path = shared_scratch_file(folder_name, digest_bytes(key, strlen(key)).hex);
    free(key);
    strings_free(words);
    return path ? arena_adopt(&context->arena, path) : NULL;
}

void build_note_read(struct build_context *context, const char *file)
{
    char *path = path_from(context->variant->folder, file);
    if (!map_get(&context->read_files.places, path) && is_file(path) &&
        !(context->folder && starts_with(path, context->folder)))
        tally_add(&context->read_files, path);
    free(path);
}
