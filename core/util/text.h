/* Building, splitting and cleaning strings. A returned `char *` is the caller's to free. */
#ifndef PERFLAB_UTIL_TEXT_H
#define PERFLAB_UTIL_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

char *format_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *vformat_text(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);

/* Valid UTF-8 on one line: bad bytes become '?', control characters become spaces. */
char *clean_text(const char *text);

/* A list that owns its strings. Zero is the empty list. */
struct strings {
    char **items;
    size_t count;
};

void strings_add(struct strings *names, const char *name);
void strings_format(struct strings *names, const char *format, ...) PRINTF_LIKE(2);
/* The position of `name`, or -1. */
long strings_find(const struct strings *names, const char *name);
/* Splits at any of `separators`, dropping empty parts. NULL gives the empty list. */
struct strings strings_split(const char *text, const char *separators);
char *strings_join(const struct strings *names, const char *separator);
/* The name that `typed` is most likely a slip for, or NULL if none is close. */
const char *strings_nearest(const struct strings *names, const char *typed);
void strings_free(struct strings *names);

/* Writes "perflab: ...\n" to standard error, cleaned as by clean_text. */
void complain(const char *format, ...) PRINTF_LIKE(1);

#endif
