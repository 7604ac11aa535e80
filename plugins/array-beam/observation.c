#include "observation.h"

#include "sky.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TOKEN = 80
};

#define MAX_COUNT 1e12
#define RIGHT_ANGLE (TURN / 4 + 1e-6) /* with room for a pole that was rounded to f32 */
#define SIDEREAL_TOLERANCE 1e-6

struct reader {
    FILE *file;
    locale_t numbers;
    struct observation_error *error;
    char token[MAX_TOKEN + 1]; /* the next one; empty at the end of the file */
    uint64_t token_line, line;
    const char *row_name; /* with `row` and `rows`: where in a section the reader stands */
    uint64_t row, rows;
};

struct field {
    const char *name, *range;
    double min, max;
    bool whole;
};

#define COUNT(name) name, "a whole number from 1 to 1e12", 1, MAX_COUNT, true
#define AROUND(name) name, "in radians, within two turns of 0", -2 * TURN, 2 * TURN, false
#define ACROSS(name) name, "in radians, from -pi/2 to pi/2", -RIGHT_ANGLE, RIGHT_ANGLE, false
#define METRES(name) name, "in metres, from -1e9 to 1e9", -1e9, 1e9, false

static const struct field frequency = {"a frequency", "in hertz, from 1 to 1e15", 1, 1e15, false};
static const struct field date = {"a Julian date", "from 1e6 to 1e7", 1e6, 1e7, false};
static const struct field gain = {"a gain", "finite", -1e300, 1e300, false};
static const struct field position[] = {{AROUND("a right ascension")}, {ACROSS("a declination")}};
static const struct field site[] = {{AROUND("a longitude")}, {ACROSS("a latitude")}};
static const struct field element_count = {COUNT("a number of elements")};
static const struct field offset[] = {
    {METRES("an x offset")}, {METRES("a y offset")}, {METRES("a z offset")}};

__attribute__((format(printf, 2, 3))) static bool refuse(struct reader *r, const char *format, ...)
{
    char *text = r->error->text;
    const size_t size = sizeof r->error->text;
    int used = snprintf(text, size, "line %" PRIu64 ": ", r->token_line);
    if (r->row_name)
        used += snprintf(text + used, size - used, "%s %" PRIu64 " of %" PRIu64 ": ", r->row_name,
                         r->row + 1, r->rows);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
    return false;
}

static bool unexpected(struct reader *r, const char *wanted)
{
    return r->token[0] ? refuse(r, "expected %s, found '%s'", wanted, r->token)
                       : refuse(r, "expected %s, but the file ends", wanted);
}

static bool is_space(int byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool advance(struct reader *r)
{
    int byte;
    while (is_space(byte = getc(r->file)))
        r->line += byte == '\n';
    if (byte != EOF)
        r->token_line = r->line;
    size_t length = 0;
    for (; byte != EOF && !is_space(byte); byte = getc(r->file)) {
        if (byte < '!' || byte > '~') {
            r->row_name = NULL;
            return refuse(r, "byte 0x%02x is not ASCII text", (unsigned)byte);
        }
        if (length == MAX_TOKEN) {
            r->row_name = NULL;
            return refuse(r, "a token is longer than %d characters", MAX_TOKEN);
        }
        r->token[length++] = (char)byte;
    }
    r->token[length] = '\0';
    r->line += byte == '\n';
    return !ferror(r->file) || refuse(r, "cannot read: %s", strerror(errno));
}

static void skip_byte_order_mark(struct reader *r)
{
    const int byte = getc(r->file);
    if (byte != EOF && (byte != 0xef || getc(r->file) != 0xbb || getc(r->file) != 0xbf))
        ungetc(byte, r->file);
}

/* Decimal numbers only: strtod alone would also take nan, inf and hexadecimal. */
static bool peek_number(const struct reader *r, double *value)
{
    char *end;
    *value = strtod_l(r->token, &end, r->numbers);
    return end != r->token && !*end && !r->token[strspn(r->token, "0123456789+-.eE")];
}

static bool read_field(struct reader *r, const struct field *field, double *value)
{
    if (!peek_number(r, value))
        return unexpected(r, field->name);
    if (*value < field->min || *value > field->max || (field->whole && *value != floor(*value)))
        return refuse(r, "%s must be %s, not %s", field->name, field->range, r->token);
    return advance(r);
}

static bool read_count(struct reader *r, const struct field *field, uint64_t *count)
{
    double value;
    if (!read_field(r, field, &value))
        return false;
    *count = (uint64_t)value;
    return true;
}

static bool read_keyword(struct reader *r, const char *keyword)
{
    char wanted[MAX_TOKEN];
    if (r->row_name)
        snprintf(wanted, sizeof wanted, "'%s' after %s %" PRIu64, keyword, r->row_name, r->rows);
    else
        snprintf(wanted, sizeof wanted, "'%s'", keyword);
    r->row_name = NULL;
    return strcmp(r->token, keyword) == 0 ? advance(r) : unexpected(r, wanted);
}

static bool begin_section(struct reader *r, const char *keyword, const char *row_name,
                          uint64_t rows)
{
    if (!read_keyword(r, keyword))
        return false;
    r->row_name = row_name;
    r->row = 0;
    r->rows = rows;
    return true;
}

/* Makes room for the current row and one more, doubling as rows really arrive. */
static void *grow(struct reader *r, void *array, size_t row_bytes)
{
    if (r->row & (r->row - 1))
        return array;
    void *grown = realloc(array, 2 * (r->row + 1) * row_bytes);
    if (!grown)
        refuse(r, "out of memory");
    return grown;
}

static bool read_row(struct reader *r, const struct field *fields, size_t width, double **array)
{
    double *grown = grow(r, *array, width * sizeof **array);
    if (!grown)
        return false;
    *array = grown;
    for (size_t i = 0; i < width; i++)
        if (!read_field(r, &fields[i], &grown[r->row * width + i]))
            return false;
    return true;
}

static bool read_rows(struct reader *r, const struct field *fields, size_t width, double **array)
{
    for (; r->row < r->rows; r->row++)
        if (!read_row(r, fields, width, array))
            return false;
    return true;
}

/* The angle adds nothing to the date, but a mismatch shows that the file means something else. */
static bool check_sidereal_angle(struct reader *r, double of_date)
{
    double given;
    if (!peek_number(r, &given) || fabs(given) > 360)
        return true;
    const double expected = sidereal_angle(of_date);
    if (fabs(remainder(given - expected, TURN)) > SIDEREAL_TOLERANCE)
        return refuse(r, "the sidereal angle of this date is %.9f radians, not %s", expected,
                      r->token);
    return advance(r);
}

static bool read_times(struct reader *r, struct observation *obs)
{
    for (; r->row < r->rows; r->row++)
        if (!read_row(r, &date, 1, &obs->dates) || !check_sidereal_angle(r, obs->dates[r->row]))
            return false;
    return true;
}

static bool read_stations(struct reader *r, struct observation *obs)
{
    for (uint64_t total = 0; r->row < r->rows; r->row++) {
        uint64_t count, *first = grow(r, obs->first, sizeof *first);
        if (!first)
            return false;
        obs->first = first;
        if (!read_row(r, site, 2, &obs->sites) || !read_count(r, &element_count, &count))
            return false;
        first[r->row] = total;
        first[r->row + 1] = total += count;
        if (total > (uint64_t)MAX_COUNT)
            return refuse(r, "more than 1e12 elements in all");
    }
    return true;
}

static bool read_header(struct reader *r, struct observation *obs)
{
    static const struct field dims[] = {{COUNT("the number of stations")},
                                        {COUNT("the number of times")},
                                        {COUNT("the number of sources")},
                                        {COUNT("the number of channels")}};
    skip_byte_order_mark(r);
    if (!advance(r) || !read_keyword(r, "arraybeam"))
        return false;
    if (strcmp(r->token, "1") != 0)
        return unexpected(r, "format version 1");
    return advance(r) && read_keyword(r, "dims") && read_count(r, &dims[0], &obs->stations) &&
           read_count(r, &dims[1], &obs->times) && read_count(r, &dims[2], &obs->sources) &&
           read_count(r, &dims[3], &obs->channels) && read_keyword(r, "pointing") &&
           read_field(r, &position[0], &obs->pointing[0]) &&
           read_field(r, &position[1], &obs->pointing[1]) &&
           read_field(r, &frequency, &obs->pointing_frequency);
}

static bool read_gains(struct reader *r, struct observation *obs)
{
    if (strcmp(r->token, "gains") != 0)
        return true;
    const double count =
        (double)obs->stations * (double)obs->times * (double)obs->sources * (double)obs->channels;
    if (count > MAX_COUNT) {
        r->row_name = NULL;
        return refuse(r, "these dims call for more than 1e12 gains");
    }
    return begin_section(r, "gains", "gain", (uint64_t)count) &&
           read_rows(r, &gain, 1, &obs->gains);
}

static bool read_sections(struct reader *r, struct observation *obs)
{
    return begin_section(r, "freqs", "channel", obs->channels) &&
           read_rows(r, &frequency, 1, &obs->frequencies) &&
           begin_section(r, "times", "time", obs->times) && read_times(r, obs) &&
           begin_section(r, "sources", "source", obs->sources) &&
           read_rows(r, position, 2, &obs->positions) &&
           begin_section(r, "stations", "station", obs->stations) && read_stations(r, obs) &&
           begin_section(r, "elements", "element", obs->first[obs->stations]) &&
           read_rows(r, offset, 3, &obs->offsets) && read_gains(r, obs) && read_keyword(r, "end") &&
           (!r->token[0] || unexpected(r, "nothing after 'end'"));
}

bool observation_read(FILE *file, struct observation *obs, struct observation_error *error)
{
    struct reader r = {.file = file, .error = error, .token_line = 1, .line = 1};
    *obs = (struct observation){0};
    r.numbers = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!r.numbers)
        return refuse(&r, "out of memory");
    const bool read = read_header(&r, obs) && read_sections(&r, obs);
    freelocale(r.numbers);
    if (!read)
        observation_free(obs);
    return read;
}

void observation_free(struct observation *obs)
{
    free(obs->frequencies);
    free(obs->dates);
    free(obs->positions);
    free(obs->sites);
    free(obs->first);
    free(obs->offsets);
    free(obs->gains);
    *obs = (struct observation){0};
}
