#include "plan/sweep.h"

#include "ini/bounds.h"
#include "plan/range.h"
#include "util/memory.h"
#include "util/scan.h"
#include "util/stats.h"
#include "util/strbuf.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

struct filling {
    const struct value_reader *reader;
    struct sweep *sweep;
    size_t count; /* of values */
    size_t *room;
};

static bool take_room(struct filling *filling, uint64_t count)
{
    if (count > *filling->room)
        return REFUSE(filling->reader, "the file's lists hold more values than the limit of %d",
                      MAX_VALUES);
    *filling->room -= count;
    return true;
}

static bool add_range(struct filling *filling, const struct param_info *param, const char *text)
{
    struct range range;
    if (!read_range(filling->reader, param, text, &range) ||
        !check_limits(filling->reader, param, range.first) ||
        (range.count <= *filling->room &&
         !check_limits(filling->reader, param, range_value(&range, range.count - 1))) ||
        !take_room(filling, range.count))
        return false;
    for (uint64_t i = 0; i < range.count; i++)
        *APPEND(filling->sweep->values, filling->count) = range_value(&range, i);
    return true;
}

static bool is_pattern(const struct value_reader *reader, const char *text)
{
    char *path = format_text("%s/%s", *text == '/' ? "" : reader->folder, text);
    const bool exists = access(path, F_OK) == 0;
    free(path);
    return !exists && strpbrk(text, "*?[");
}

/* In the order of their names. */
static bool add_matches(struct filling *filling, const struct param_info *param, const char *text)
{
    struct strbuf pattern = {0};
    for (const char *at = filling->reader->folder; *text != '/' && *at; at++)
        strbuf_format(&pattern, is_one_of(*at, "*?[\\") ? "\\%c" : "%c", *at);
    strbuf_format(&pattern, "%s%s", *text == '/' ? "" : "/", text);
    glob_t found = {0};
    glob(strbuf_text(&pattern), 0, NULL, &found);
    strbuf_free(&pattern);
    const size_t before = filling->count;
    bool added = true;
    for (size_t i = 0; added && i < found.gl_pathc; i++)
        if (is_file(found.gl_pathv[i]))
            added =
                take_room(filling, 1) && read_value(filling->reader, param, found.gl_pathv[i],
                                                    APPEND(filling->sweep->values, filling->count));
    globfree(&found);
    filling->sweep->has_pattern = true;
    return added &&
           (filling->count > before ||
            REFUSE(filling->reader, "no file matches '%.200s'%s%.500s", text,
                   *text == '/' ? "" : " in ", *text == '/' ? "" : filling->reader->folder));
}

static bool add_item(struct filling *filling, size_t column, const char *item)
{
    const struct value_reader *reader = filling->reader;
    const struct param_info *param = slot_info(reader->plugin, filling->sweep->slots[column]);
    if (!*item)
        return REFUSE(reader, "a value is missing between two commas");
    char *text = unquoted_copy(item);
    bool added = false;
    if (param->type == PERFLAB_PATH && filling->sweep->width == 1 && is_pattern(reader, text))
        added = add_matches(filling, param, text);
    else if (!is_numeric(param) || !strstr(text, ".."))
        added = take_room(filling, 1) &&
                read_value(reader, param, text, APPEND(filling->sweep->values, filling->count));
    else if (filling->sweep->width == 1)
        added = add_range(filling, param, text);
    else
        added = REFUSE(reader, "'%.80s' is a range; a tuple holds one value for each key", text);
    free(text);
    return added;
}

static bool add_tuple(struct filling *filling, const char *item)
{
    const size_t width = filling->sweep->width, length = strlen(item);
    if (length < 2 || item[0] != '(' || item[length - 1] != ')')
        return REFUSE(filling->reader,
                      "'%.80s' is not a tuple; keys that vary together take (A, B), (C, D)", item);
    char *inside = trimmed_copy(item + 1, length - 2);
    struct strings parts = split_list(inside, true);
    bool added =
        parts.count == width ||
        REFUSE(filling->reader, "'%.80s' has %zu values for %zu keys", item, parts.count, width);
    for (size_t column = 0; added && column < width; column++)
        added = add_item(filling, column, parts.items[column]);
    strings_free(&parts);
    free(inside);
    return added;
}

/* Whether digits and commas read as well as one number: 1,500 does, while 64,128 and 100,200
 * are plainly two. */
static bool looks_like_thousands(const char *run, size_t length)
{
    const size_t first = strspn(run, DIGITS);
    bool grouped = first <= 3 && first < length && (length - first) % 4 == 0;
    bool powers_of_two = true, hundreds = true;
    for (size_t at = 0; grouped && at < length; at += strspn(run + at, DIGITS) + 1) {
        const unsigned long group = strtoul(run + at, NULL, 10);
        grouped = at == 0 || strspn(run + at, DIGITS) == 3;
        powers_of_two &= run[at] != '0' && (group & (group - 1)) == 0;
        hundreds &= run[at] != '0' && group % 100 == 0;
    }
    return grouped && !powers_of_two && !hundreds;
}

static bool looks_like_decimal_comma(const char *text, const char *run, size_t length)
{
    const bool after_point = run > text && run[-1] == '.' && (run == text + 1 || run[-2] != '.');
    const bool before_point = run[length] == '.' && run[length + 1] != '.';
    const char *comma = memchr(run, ',', length);
    return comma && comma == memrchr(run, ',', length) && !after_point && !before_point &&
           (run == text || !is_one_of(run[-1], "eE^")) &&
           (run < text + 2 || !is_one_of(run[-1], "+-") || !is_one_of(run[-2], "eE^"));
}

static bool check_commas(const struct value_reader *reader, const struct param_info *param,
                         const char *text)
{
    for (const char *run = text; (run = strpbrk(run, DIGITS));) {
        size_t length = strspn(run, DIGITS ",");
        while (run[length - 1] == ',')
            length--;
        const int shown = length < 80 ? (int)length : 80;
        if (param->type == PERFLAB_REAL && looks_like_decimal_comma(text, run, length))
            return REFUSE(reader,
                          "'%.*s' is ambiguous; write a decimal with a point and thousands "
                          "with no comma, or put a space after the comma for a list",
                          shown, run);
        if (looks_like_thousands(run, length))
            return REFUSE(reader,
                          "'%.*s' is ambiguous; write thousands with no comma (400000, 400_000 or "
                          "400k), or put a space after each comma for a list",
                          shown, run);
        run += length;
    }
    return true;
}

static struct strings items_of(const struct entry *entry, const struct param_info *first,
                               size_t width)
{
    struct strings items = {0};
    if (width > 1 || first->type != PERFLAB_PATH || !entry->quoted)
        return split_list(entry->value, width > 1);
    *APPEND(items.items, items.count) = quoted_copy(entry->value);
    return items;
}

static void drop_repeated_rows(struct sweep *sweep)
{
    size_t count = 0;
    size_t *rows = distinct_rows(sweep, NULL, &count);
    for (size_t i = 0; i < count; i++)
        memmove(sweep->values + i * sweep->width, sweep_row(sweep, rows[i]),
                sweep->width * sizeof *sweep->values);
    sweep->rows = count;
    free(rows);
}

bool read_sweep(const struct value_reader *reader, const struct entry *entry, struct sweep *sweep,
                size_t *room)
{
    const struct param_info *first = slot_info(reader->plugin, sweep->slots[0]);
    if (sweep->width == 1 && is_numeric(first) && !check_commas(reader, first, entry->value))
        return false;
    struct strings items = items_of(entry, first, sweep->width);
    struct filling filling = {reader, sweep, 0, room};
    bool read = items.count || REFUSE(reader, "the sweep is empty; give at least one value");
    for (size_t i = 0, errors = 0; i < items.count && errors < MAX_LIST_ERRORS; i++) {
        errors += sweep->width > 1 ? !add_tuple(&filling, items.items[i])
                                   : !add_item(&filling, 0, items.items[i]);
        read = !errors;
    }
    strings_free(&items);
    if (read) {
        sweep->rows = filling.count / sweep->width;
        drop_repeated_rows(sweep);
    }
    return read;
}

void sweep_free(struct sweep *sweep)
{
    free(sweep->slots);
    free(sweep->values);
}

struct projection {
    const struct sweep *sweep;
    const bool *compared; /* NULL for all */
};

/* Equal texts share one pointer, so a value's bits tell it from others whatever its type. */
static int compare_contents(const struct projection *projection, size_t a, size_t b)
{
    for (size_t column = 0; column < projection->sweep->width; column++) {
        const int64_t x = sweep_row(projection->sweep, a)[column].integer;
        const int64_t y = sweep_row(projection->sweep, b)[column].integer;
        if (x != y && (!projection->compared || projection->compared[column]))
            return x < y ? -1 : 1;
    }
    return 0;
}

static int compare_rows(const void *left, const void *right, void *projection)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const int order = compare_contents(projection, a, b);
    return order ? order : ORDER(a, b);
}

size_t *distinct_rows(const struct sweep *sweep, const bool *compared, size_t *count)
{
    struct projection projection = {sweep, compared};
    size_t *rows = allocate_zeroed(sweep->rows, sizeof *rows);
    bool *is_first = allocate_zeroed(sweep->rows, sizeof *is_first);
    for (size_t row = 0; row < sweep->rows; row++)
        rows[row] = row;
    qsort_r(rows, sweep->rows, sizeof *rows, compare_rows, &projection);
    for (size_t i = 0; i < sweep->rows; i++)
        is_first[rows[i]] = i == 0 || compare_contents(&projection, rows[i - 1], rows[i]) != 0;
    *count = 0;
    for (size_t row = 0; row < sweep->rows; row++)
        if (is_first[row])
            rows[(*count)++] = row;
    free(is_first);
    return rows;
}

static char *row_text(const struct plugin_info *plugin, const struct sweep *sweep, size_t row)
{
    struct strings parts = {0};
    for (size_t column = 0; column < sweep->width; column++) {
        const struct param_info *param = slot_info(plugin, sweep->slots[column]);
        const union value value = sweep_row(sweep, row)[column];
        *APPEND(parts.items, parts.count) =
            param->type == PERFLAB_PATH ? quoted_copy(value.text) : value_text(param, value);
    }
    char *joined = strings_join(&parts, ", ");
    char *text = sweep->width > 1 ? format_text("(%s)", joined) : copy_text(joined);
    free(joined);
    strings_free(&parts);
    return text;
}

char *sweep_text(const struct plugin_info *plugin, const struct sweep *sweep)
{
    struct strings rows = {0};
    for (size_t row = 0; row < sweep->rows; row++)
        *APPEND(rows.items, rows.count) = row_text(plugin, sweep, row);
    char *text = strings_join(&rows, ", ");
    strings_free(&rows);
    return text;
}
