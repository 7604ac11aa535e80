#include "worker/compile/build_context.h"

#include "util/files.h"
#include "util/scan.h"
#include "util/strbuf.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>

enum {
    MOST_LINES = 4
};

bool workshop_fail(struct workshop *workshop, enum compile_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = vformat_text(format, arguments);
    va_end(arguments);
    free(workshop->message);
    workshop->message = message;
    workshop->result = result;
    return false;
}

static bool tells_cause(const char *line)
{
    const bool is_summary = strstr(line, " detected in ") || strstr(line, " generated.") ||
                            strstr(line, "ld returned") || strstr(line, "linker command failed") ||
                            strstr(line, " | ");
    return !is_summary &&
           (strstr(line, "error:") || strstr(line, "error ") || strstr(line, "Error:") ||
            strstr(line, "fatal ") || strstr(line, "undefined reference") ||
            strstr(line, "multiple definition") || strstr(line, "cannot find") ||
            strstr(line, "recompile with"));
}

bool workshop_fail_with(struct workshop *workshop, const char *what, const char *output)
{
    struct names lines = names_split(output, "\n"), causes = {0};
    const char *place = "";
    for (size_t i = 0; i < lines.count && causes.count < MOST_LINES; i++) {
        const char *line = trim(lines.items[i], BLANKS);
        /* gfortran gives the place a few lines before. */
        const bool lacks_place = starts_with(line, "Error:") || starts_with(line, "Fatal Error:");
        if (*line == '/' && line[strlen(line) - 1] == ':')
            place = arena_format(&workshop->arena, "%s ", line);
        else if (tells_cause(line))
            add_once(&causes,
                     arena_format(&workshop->arena, "%s%.500s", lacks_place ? place : "", line));
    }
    if (!causes.count)
        names_add(&causes, lines.count ? lines.items[lines.count - 1] : "no reason given");
    char *joined = names_join(&causes, "; ");
    const bool is_too_large = strstr(joined, "uses too much");
    workshop_fail(workshop, is_too_large ? COMPILE_TOO_LARGE : COMPILE_FAILED, "%s: %s",
                  is_too_large ? "exceeds the device" : what, joined);
    free(joined);
    names_free(&causes);
    names_free(&lines);
    return false;
}

void workshop_forgive(struct workshop *workshop)
{
    free(workshop->message);
    workshop->message = NULL;
    workshop->result = COMPILE_OK;
}

void workshop_free(struct workshop *workshop)
{
    scratch_folder_free(workshop->folder);
    names_free(&workshop->objects);
    tally_free(&workshop->read_files);
    free(workshop->message);
    arena_free(&workshop->arena);
}

bool workshop_open(struct workshop *workshop)
{
    return workshop->folder || (workshop->folder = scratch_folder_new()) ||
           workshop_fail(workshop, COMPILE_FAILED,
                         "cannot make a folder to compile in: %s; set TMPDIR", strerror(errno));
}

const char *workshop_path(struct workshop *workshop, const char *file)
{
    return arena_adopt(&workshop->arena, path_from(workshop->variant->folder, file));
}

const char *workshop_name(struct workshop *workshop, const char *suffix)
{
    return arena_format(&workshop->arena, "%s/perflab_%u%s", workshop->folder, ++workshop->made,
                        suffix);
}

const char *workshop_write(struct workshop *workshop, const char *suffix, const char *text)
{
    const char *path = workshop_name(workshop, suffix);
    if (replace_file(path, text, strlen(text)))
        return path;
    workshop_fail(workshop, COMPILE_FAILED, "cannot write %s: %s", path, strerror(errno));
    return NULL;
}

const char *workshop_run(struct workshop *workshop, struct names *words, const char *folder,
                         const char *failure)
{
    const struct outcome outcome = command_run(words, folder, workshop->folder);
    const char *output = workshop->last_output = arena_adopt(&workshop->arena, outcome.output);
    if (outcome.start_error == ENOENT)
        workshop_fail(workshop, COMPILE_UNAVAILABLE,
                      "%s was not found: install it, or add it to PATH", words->items[0]);
    else if (outcome.start_error)
        workshop_fail(workshop, COMPILE_FAILED, "cannot run %s: %s", words->items[0],
                      strerror(outcome.start_error));
    else if (WIFSIGNALED(outcome.status))
        workshop_fail(workshop, COMPILE_FAILED, "%s died of signal %d", words->items[0],
                      WTERMSIG(outcome.status));
    else if (outcome.status)
        workshop_fail_with(workshop, failure, output);
    names_free(words);
    return has_succeeded(&outcome) ? output : NULL;
}

void workshop_note_read(struct workshop *workshop, const char *file)
{
    char *path = path_from(workshop->variant->folder, file);
    if (!map_get(&workshop->read_files.places, path) && is_file(path) &&
        !(workshop->folder && starts_with(path, workshop->folder)))
        tally_add(&workshop->read_files, path);
    free(path);
}
