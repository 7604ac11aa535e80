/* cases.jsonl: the one loop that reads it, for showing, resuming and merging alike. */
#ifndef PERFLAB_RESULTS_CASES_FILE_H
#define PERFLAB_RESULTS_CASES_FILE_H

#include "protocol/status.h"

#include <jansson.h>
#include <stdio.h>
#include <sys/types.h>

enum search_phase {
    PHASE_NONE,
    PHASE_SEARCH,
    PHASE_FINAL
};

/* NULL for PHASE_NONE. */
const char *phase_name(enum search_phase phase);

/* A line that is not blank, with what places its record in a run. */
struct case_line {
    const char *path;
    int number;
    bool has_newline;  /* only the last can lack it; its writer may have been stopped */
    bool is_cut_short; /* it is the last, and its JSON breaks off */
    json_t *record;    /* NULL if it is not JSON; released after the call */
    const char *syntax_error;
    long long place; /* the field `case`, or -1 */
    long long round, host;
    const char *variant;
    enum search_phase phase;
};

/* False stops the reading, and should follow a complaint. */
typedef bool case_line_taker(void *context, const struct case_line *line);

/* Hands each line to `take`. Complains if the file cannot be read. */
bool cases_file_read(const char *folder, case_line_taker *take, void *context);
/* The same through a descriptor that is open already. `whole` is where the last newline ends. */
bool cases_file_read_open(const char *folder, int descriptor, case_line_taker *take, void *context,
                          off_t *whole);

/* The record's `tuning` and `search`, as they were stored. */
json_t *case_line_tuning(const struct case_line *line);
json_t *case_line_search(const struct case_line *line);
/* The line without its newline, and with `host` moved on by `hosts`. The caller frees it. */
char *case_line_renumbered(const struct case_line *line, size_t hosts);

#endif
