#include "results/cases_file.h"

#include "results/folder_files.h"
#include "util/files.h"
#include "util/json.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

const char *phase_name(enum search_phase phase)
{
    static const char *const names[] = {[PHASE_SEARCH] = "search", [PHASE_FINAL] = "final"};
    return names[phase];
}

static bool is_at_end(FILE *file)
{
    const int next = getc(file);
    return next == EOF || ungetc(next, file) == EOF;
}

static void place_record(struct case_line *line)
{
    const json_t *place = json_object_get(line->record, "case");
    line->place = json_is_integer(place) ? json_integer_value(place) : -1;
    line->round = get_integer(line->record, "round");
    line->host = get_integer(line->record, "host");
    line->variant = get_text(line->record, "variant");
    for (enum search_phase phase = PHASE_SEARCH; phase <= PHASE_FINAL; phase++)
        if (text_equal(get_text(line->record, "phase"), phase_name(phase)))
            line->phase = phase;
}

static bool read_lines(FILE *file, const char *path, case_line_taker *take, void *context,
                       off_t *whole)
{
    char *text = NULL;
    size_t capacity = 0;
    bool fine = true;
    ssize_t length = 0;
    for (int number = 1; fine && (length = getline(&text, &capacity, file)) > 0; number++) {
        struct case_line line = {path, number, .has_newline = text[length - 1] == '\n'};
        *whole += line.has_newline ? length : 0;
        if (strspn(text, " \t\r\n") == (size_t)length)
            continue;
        json_error_t error;
        line.record = json_loadb(text, (size_t)length - line.has_newline, JSON_ALLOW_NUL, &error);
        line.syntax_error = line.record ? NULL : error.text;
        line.is_cut_short =
            !line.record && is_at_end(file) &&
            (!line.has_newline || json_error_code(&error) == json_error_premature_end_of_input);
        place_record(&line);
        fine = take(context, &line);
        json_decref(line.record);
    }
    if (fine && !feof(file)) {
        complain("cannot read %s: %s", path, strerror(errno));
        fine = false;
    }
    free(text);
    return fine;
}

/* Closes `file`, which is NULL if it could not be opened. */
static bool read_stream(FILE *file, const char *path, case_line_taker *take, void *context,
                        off_t *whole)
{
    if (!file) {
        complain("cannot read %s: %s", path, errno ? strerror(errno) : "it is not a plain file");
        return false;
    }
    *whole = 0;
    const bool fine = read_lines(file, path, take, context, whole);
    fclose(file);
    return fine;
}

bool cases_file_read(const char *folder, case_line_taker *take, void *context)
{
    char *path = format_text("%s/" CASES_FILE, folder);
    errno = 0;
    const bool fine =
        read_stream(is_file(path) ? fopen(path, "re") : NULL, path, take, context, &(off_t){0});
    free(path);
    return fine;
}

bool cases_file_read_open(const char *folder, int descriptor, case_line_taker *take, void *context,
                          off_t *whole)
{
    char *path = format_text("%s/" CASES_FILE, folder);
    const bool fine =
        read_stream(fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "r"), path, take, context, whole);
    free(path);
    return fine;
}

json_t *case_line_tuning(const struct case_line *line)
{
    return json_object_get(line->record, "tuning");
}

json_t *case_line_search(const struct case_line *line)
{
    return json_object_get(line->record, "search");
}

char *case_line_renumbered(const struct case_line *line, size_t hosts)
{
    put_integer(line->record, "host", line->host + (long long)hosts);
    return json_exact_text(line->record, JSON_COMPACT);
}
