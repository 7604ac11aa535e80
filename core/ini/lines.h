/* An INI file's lines, without their comments and with their continuations joined. */
#ifndef PERFLAB_INI_LINES_H
#define PERFLAB_INI_LINES_H

#include "ini/diagnostics.h"

struct line_reader {
    const char *rest;   /* decoded text */
    struct place place; /* of the last line that was taken from it */
    struct diagnostics *diagnostics;
    bool is_code; /* it is in a [workload] or a [variant] section */
};

/* The next heading or `key = value`, which the caller frees; NULL at the end. Only a statement
 * keeps its line breaks. */
char *next_line(struct line_reader *reader, struct place *start);

/* Where `key` ends in `key = value` or `key: value`; 0 if the line is not of that form. */
size_t key_length(const struct line_reader *reader, const char *line);

/* Whether `value` would read back unchanged if it were written without quotes. */
bool reads_back_bare(const char *key, const char *value);

/* Of "label." or "data.", after which a key holds anyone's name, perhaps in quotes; otherwise 0. */
size_t naming_prefix_length(const char *key);

#endif
