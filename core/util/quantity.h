/* Numbers as experiment files and options spell them. Each parser takes the whole of `text` and
 * returns NULL, or a static phrase that says why it cannot. */
#ifndef PERFLAB_UTIL_QUANTITY_H
#define PERFLAB_UTIL_QUANTITY_H

#include <stdint.h>

/* 400000, 400_000, 4e5, 400k, 64Mi, 2^20 */
const char *parse_integer(const char *text, int64_t *value);
const char *parse_real(const char *text, double *value);
/* 8Gi, 8GiB, 500 MB */
const char *parse_bytes(const char *text, int64_t *bytes);
/* 500ms, 2s, 5min */
const char *parse_duration(const char *text, double *seconds);
/* 5%, as 0.05 */
const char *parse_share(const char *text, double *share);

#endif
