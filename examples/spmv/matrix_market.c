#include "matrix_market.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_LINE = 1024, /* the format's own limit; a comment may be longer here */
    MOST_WORDS = 5
};

struct reader {
    FILE *file;
    struct matrix *matrix;
    size_t capacity;
    unsigned long line;
    char text[LONGEST_LINE + 1];
    const char *words[MOST_WORDS];
    int word_count; /* all of the line's, even beyond MOST_WORDS */
    bool pattern;
    int mirror; /* the factor of an entry's image across the diagonal; 0 for none */
};

/* The first complaint stands. */
__attribute__((format(printf, 2, 3))) static bool refuse(struct reader *r, const char *format, ...)
{
    char *problem = r->matrix->problem;
    if (*problem)
        return false;
    const int used = snprintf(problem, sizeof r->matrix->problem, "line %lu: ", r->line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem + used, sizeof r->matrix->problem - used, format, arguments);
    va_end(arguments);
    return false;
}

static void split_words(struct reader *r)
{
    static const char blanks[] = " \t\r";
    r->word_count = 0;
    for (char *at = r->text + strspn(r->text, blanks); *at; at += strspn(at, blanks)) {
        if (r->word_count < MOST_WORDS)
            r->words[r->word_count] = at;
        r->word_count++;
        at += strcspn(at, blanks);
        if (*at)
            *at++ = '\0';
    }
}

/* False at the end of the file, or with a complaint. */
static bool read_line(struct reader *r)
{
    size_t length = 0;
    int byte = 0;
    r->line++;
    while ((byte = getc(r->file)) != EOF && byte != '\n') {
        if (byte == '\0')
            return refuse(r, "this is not a text file");
        if (length < LONGEST_LINE)
            r->text[length++] = (char)tolower(byte);
        else if (r->text[0] != '%')
            return refuse(r, "longer than %d characters", LONGEST_LINE);
    }
    if (ferror(r->file))
        return refuse(r, "%s", strerror(errno));
    r->text[length] = '\0';
    split_words(r);
    return length > 0 || byte != EOF;
}

static bool read_data_line(struct reader *r)
{
    while (read_line(r))
        if (r->word_count > 0 && r->words[0][0] != '%')
            return true;
    return false;
}

static bool word_is(const struct reader *r, int word, const char *text)
{
    return strcmp(r->words[word], text) == 0;
}

static bool read_banner(struct reader *r)
{
    if (!read_line(r) || r->word_count != 5 || !word_is(r, 0, "%%matrixmarket") ||
        !word_is(r, 1, "matrix"))
        return refuse(r, "expected %%%%MatrixMarket matrix coordinate FIELD SYMMETRY");
    if (!word_is(r, 2, "coordinate"))
        return refuse(r, "the format is '%.20s', not coordinate", r->words[2]);
    r->pattern = word_is(r, 3, "pattern");
    if (!r->pattern && !word_is(r, 3, "real") && !word_is(r, 3, "integer"))
        return refuse(r, "the field is '%.20s', not real, integer or pattern", r->words[3]);
    r->mirror = word_is(r, 4, "symmetric") - word_is(r, 4, "skew-symmetric");
    if (!r->mirror && !word_is(r, 4, "general"))
        return refuse(r, "the symmetry is '%.20s', not general, symmetric or skew-symmetric",
                      r->words[4]);
    return true;
}

static bool take_count(struct reader *r, int word, const char *what, int32_t least, int32_t most,
                       int32_t *count)
{
    char *end = NULL;
    const long long value = strtoll(r->words[word], &end, 10);
    if (*end || value < least || value > most)
        return refuse(r, "%s is '%.20s', not a whole number from %d to %d", what, r->words[word],
                      least, most);
    *count = (int32_t)value;
    return true;
}

static bool read_size(struct reader *r, int32_t *promised)
{
    struct matrix *m = r->matrix;
    if (!read_data_line(r) || r->word_count != 3)
        return refuse(r, "expected ROWS COLUMNS ENTRIES");
    return take_count(r, 0, "the number of rows", 1, INT32_MAX, &m->rows) &&
           take_count(r, 1, "the number of columns", 1, INT32_MAX, &m->columns) &&
           take_count(r, 2, "the number of entries", 0, INT32_MAX, promised) &&
           (!r->mirror || m->rows == m->columns || refuse(r, "a symmetric matrix must be square"));
}

static bool add_entry(struct reader *r, int32_t row, int32_t column, double value)
{
    struct matrix *m = r->matrix;
    if (m->count == r->capacity) {
        r->capacity = 2 * r->capacity + 64;
        struct entry *grown = realloc(m->entries, r->capacity * sizeof *grown);
        if (!grown)
            return refuse(r, "out of memory");
        m->entries = grown;
    }
    m->entries[m->count++] = (struct entry){row - 1, column - 1, value};
    return true;
}

static bool take_entry(struct reader *r)
{
    int32_t row = 0, column = 0;
    if (r->word_count != (r->pattern ? 2 : 3))
        return refuse(r, "expected ROW COLUMN%s", r->pattern ? "" : " VALUE");
    if (!take_count(r, 0, "the row", 1, r->matrix->rows, &row) ||
        !take_count(r, 1, "the column", 1, r->matrix->columns, &column))
        return false;
    char *end = NULL;
    const double value = r->pattern ? 1 : strtod(r->words[2], &end);
    if (end && (*end || !isfinite(value)))
        return refuse(r, "the value is '%.20s', not a finite number", r->words[2]);
    /* Mirroring a file that holds both halves would double it. */
    if (r->mirror && column > row - (r->mirror < 0))
        return refuse(r, "a matrix with this symmetry lists only entries %s the diagonal",
                      r->mirror < 0 ? "below" : "on or below");
    return add_entry(r, row, column, value) &&
           (!r->mirror || row == column || add_entry(r, column, row, r->mirror * value));
}

static bool read_entries(struct reader *r, int32_t promised)
{
    for (int32_t found = 0; found < promised; found++) {
        if (!read_data_line(r))
            return refuse(r, "the file ends after %d of its %d entries", found, promised);
        if (!take_entry(r))
            return false;
    }
    if (read_data_line(r))
        return refuse(r, "there are more than the %d entries promised", promised);
    return !*r->matrix->problem;
}

bool matrix_market_read(FILE *file, struct matrix *matrix)
{
    *matrix = (struct matrix){0};
    struct reader reader = {.file = file, .matrix = matrix};
    int32_t promised = 0;
    if (read_banner(&reader) && read_size(&reader, &promised) && read_entries(&reader, promised))
        return true;
    free(matrix->entries);
    matrix->entries = NULL;
    matrix->count = 0;
    return false;
}
