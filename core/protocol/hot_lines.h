/* The places in the code where a call spends its time: a record's `lines`. */
#ifndef PERFLAB_PROTOCOL_HOT_LINES_H
#define PERFLAB_PROTOCOL_HOT_LINES_H

#include "util/arena.h"

#include <jansson.h>

#define LEAST_LINE_SHARE 0.02
#define LEAST_LOSS 0.005

enum {
    LARGEST_SOURCE = 64 << 20
};

/* The flaws to which a line's time can be put down. */
enum cause {
    CAUSE_SCALAR,
    CAUSE_STRIDED,
    CAUSE_DEPENDENCY,
    CAUSE_BRANCHES,
    CAUSE_SLOW_INSTRUCTION,
    CAUSE_DENORMALS,
    CAUSE_PAGE_FAULTS,
    CAUSE_CONTENTION,
    CAUSE_UNCOALESCED,
    CAUSE_BANK_CONFLICTS,
    CAUSE_DIVERGENCE,
    CAUSE_ATOMICS,
    CAUSE_SPILLS,
    CAUSE_IMBALANCE,
    /* Sound code has these too, so a line gets one only if that is the limiter. */
    CAUSE_SERIAL,
    CAUSE_PRECISION,
    CAUSE_LATENCY,
    CAUSE_COUNT,
    NO_CAUSE = CAUSE_COUNT
};

struct cause_names {
    const char *limiter;
    const char *metric; /* the share of a call's time that is lost to it; NULL on a GPU */
};

extern const struct cause_names cause_names[CAUSE_COUNT];

struct hot_line {
    const char *file; /* a source; or a library, if `line` is 0 */
    int line;
    const char *function;    /* the library's that the time is spent in, or the kernel; or "" */
    const char *text;        /* "" if the source could not be read */
    const char *instruction; /* that is at fault; or "" */
    double share;            /* of a call's time */
    double lost[CAUSE_COUNT];
};

struct hot_lines {
    struct hot_line *items;
    size_t count;
    bool are_estimated; /* the shares are from a model, and not from samples */
};

struct hot_lines hot_lines_read(const json_t *record, struct arena *arena);
/* Sorts them, and drops the lines and the losses that are too small to store. */
void hot_lines_keep_hottest(struct hot_lines *lines);
/* The line that starts here, as it is stored: without the blanks around it, and cut short. */
const char *hot_line_text(const char *start, struct arena *arena);
/* Why some or all of them could not be found; or "". */
const char *hot_lines_problem(const json_t *record);
void hot_lines_put(const struct hot_lines *lines, json_t *record);
/* Without what is lost. */
json_t *hot_line_json(const struct hot_line *line);

#endif
