/* Strings as charts need them. */
#ifndef PERFLAB_UTIL_NUMBER_TEXT_H
#define PERFLAB_UTIL_NUMBER_TEXT_H

#include "util/arena.h"
#include "util/tally.h"
#include "util/text.h"

/* A formatted string that lives as long as `pool`. */
const char *pooled(struct pool *pool, const char *format, ...) PRINTF_LIKE(2);
/* Moves `text`, which is freed, into the pool. */
const char *pooled_from(struct pool *pool, char *text);
/* "first, second", or whichever of them is not empty. */
const char *pooled_pair(struct pool *pool, const char *first, const char *second);
/* The first `most` names with commas, and how many more there are. */
const char *pooled_list(struct pool *pool, const struct names *names, size_t most);

/* Cuts `unwanted` characters off both ends, in place. */
char *trim(char *text, const char *unwanted);
void add_once(struct names *names, const char *name);
bool has_any_case(const struct names *names, const char *name);

/* As short as it can be said exactly: 4096, 200M, 64Mi, 0.25. */
struct short_text count_text(double number);
/* Three significant figures without an exponent where that is short: 0.0312, 21.3, 1250. */
struct short_text rounded_text(double number);
/* si_text with a real micro sign. */
struct short_text seconds_text(double seconds);

#endif
