/* A string built piece by piece. Zero is the empty one. */
#ifndef PERFLAB_UTIL_STRBUF_H
#define PERFLAB_UTIL_STRBUF_H

#include "util/text.h"

struct strbuf {
    char *bytes;
    size_t length, capacity;
};

void strbuf_add(struct strbuf *buffer, const char *text);
void strbuf_format(struct strbuf *buffer, const char *format, ...) PRINTF_LIKE(2);
/* Adds `separator` unless the buffer is empty. */
void strbuf_separate(struct strbuf *buffer, const char *separator);
/* Valid until the buffer next changes. */
const char *strbuf_text(const struct strbuf *buffer) __attribute__((returns_nonnull));
void strbuf_clear(struct strbuf *buffer);
/* Ends the buffer and gives its text, which the caller frees. */
char *strbuf_take(struct strbuf *buffer) __attribute__((returns_nonnull));
void strbuf_free(struct strbuf *buffer);

#endif
