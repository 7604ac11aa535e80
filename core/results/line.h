/* Parsing a line of cases.jsonl. Its samples are most of its bytes, and jansson would spend most
 * of its time on them, so they are read apart. Private to this folder. */
#ifndef PERFLAB_RESULTS_LINE_H
#define PERFLAB_RESULTS_LINE_H

#include "util/arena.h"

#include <jansson.h>

struct parsed_line {
    json_t *object; /* NULL if the text is not JSON; the caller releases it */
    json_error_t error;
    double *samples; /* `sample_seconds`, from the arena */
    size_t sample_count;
};

/* `text` has a NUL at or after `length`. */
struct parsed_line parse_line(const char *text, size_t length, struct arena *arena);

#endif
