#include "protocol/hot_lines.h"

#include "protocol/metrics.h"
#include "util/json.h"
#include "util/scan.h"
#include "util/stats.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LINES = 8,
    LONGEST_TEXT = 160
};

const struct cause_names cause_names[CAUSE_COUNT] = {
    [CAUSE_SCALAR] = {"scalar", METRIC_LOST_SCALAR},
    [CAUSE_STRIDED] = {"strided", METRIC_LOST_STRIDED},
    [CAUSE_DEPENDENCY] = {"dependency", METRIC_LOST_DEPENDENCY},
    [CAUSE_BRANCHES] = {"branches", METRIC_LOST_BRANCHES},
    [CAUSE_SLOW_INSTRUCTION] = {"slow-instruction", METRIC_LOST_SLOW_INSTRUCTION},
    [CAUSE_DENORMALS] = {"denormals", METRIC_LOST_DENORMALS},
    [CAUSE_PAGE_FAULTS] = {"page-faults", METRIC_LOST_PAGE_FAULTS},
    [CAUSE_CONTENTION] = {"contention", METRIC_LOST_CONTENTION},
    [CAUSE_IMBALANCE] = {"imbalance", METRIC_LOST_IMBALANCE},
    [CAUSE_SERIAL] = {"serial", METRIC_LOST_SERIAL},
    [CAUSE_UNCOALESCED] = {"uncoalesced"},
    [CAUSE_BANK_CONFLICTS] = {"bank-conflicts"},
    [CAUSE_DIVERGENCE] = {"divergence"},
    [CAUSE_ATOMICS] = {"atomics"},
    [CAUSE_SPILLS] = {"spills"},
    [CAUSE_PRECISION] = {"precision"},
    [CAUSE_LATENCY] = {"latency"},
};

/* The folder may be anyone's. */
static double get_share(const json_t *object, const char *key)
{
    return fmin(fmax(get_number(object, key), 0), 1);
}

struct hot_lines hot_lines_read(const json_t *record, struct arena *arena)
{
    const json_t *stored = json_object_get(record, "lines");
    struct hot_lines lines = {.count = json_array_size(stored),
                              .are_estimated = get_flag(record, "lines_estimated")};
    lines.items = lines.count ? arena_take(arena, lines.count, sizeof *lines.items) : NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const json_t *object = json_array_get(stored, i);
        lines.items[i] =
            (struct hot_line){.file = arena_text(arena, get_text(object, "file")),
                              .line = get_count(object, "line"),
                              .function = arena_text(arena, get_text(object, "function")),
                              .text = arena_text(arena, get_text(object, "text")),
                              .instruction = arena_text(arena, get_text(object, "instruction")),
                              .share = get_share(object, "share")};
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            lines.items[i].lost[cause] =
                get_share(json_object_get(object, "lost"), cause_names[cause].limiter);
    }
    return lines;
}

const char *hot_lines_problem(const json_t *record)
{
    return get_text(record, "lines_problem");
}

static int by_falling_share(const void *a, const void *b)
{
    return ORDER(((const struct hot_line *)b)->share, ((const struct hot_line *)a)->share);
}

void hot_lines_keep_hottest(struct hot_lines *lines)
{
    qsort(lines->items, lines->count, sizeof *lines->items, by_falling_share);
    size_t kept = 0;
    for (; kept < lines->count && kept < MOST_LINES && lines->items[kept].share >= LEAST_LINE_SHARE;
         kept++)
        for (double *lost = lines->items[kept].lost; lost < lines->items[kept].lost + CAUSE_COUNT;
             lost++)
            *lost = *lost < LEAST_LOSS ? 0 : *lost;
    lines->count = kept;
}

const char *hot_line_text(const char *start, struct arena *arena)
{
    char *line = trimmed_copy(start, strcspn(start, "\r\n"));
    const char *text =
        arena_format(arena, "%.*s%s", LONGEST_TEXT, line, strlen(line) > LONGEST_TEXT ? "..." : "");
    free(line);
    return text;
}

json_t *hot_line_json(const struct hot_line *line)
{
    json_t *object = json_object();
    put_text(object, "file", line->file);
    json_object_set_new(object, "line", line->line ? json_integer(line->line) : json_null());
    put_number(object, "share", line->share);
    put_text(object, "function", line->function);
    put_text(object, "text", line->text);
    put_text(object, "instruction", line->instruction);
    return object;
}

void hot_lines_put(const struct hot_lines *lines, json_t *record)
{
    json_t *all = json_array();
    for (size_t i = 0; i < lines->count; i++) {
        const struct hot_line *line = &lines->items[i];
        json_t *object = hot_line_json(line), *lost = json_object();
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            if (line->lost[cause] > 0)
                put_number(lost, cause_names[cause].limiter, line->lost[cause]);
        json_object_set_new(object, "lost", lost);
        json_array_append_new(all, object);
    }
    json_object_set_new(record, "lines", all);
    if (lines->are_estimated)
        json_object_set_new(record, "lines_estimated", json_true());
}
