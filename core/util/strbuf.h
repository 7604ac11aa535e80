/* A string built piece by piece. Zero is the empty one. */
#ifndef PERFLAB_UTIL_STRBUF_H
#define PERFLAB_UTIL_STRBUF_H

#include "util/text.h"

struct phrase {
    char *bytes;
    size_t length, capacity;
};

void phrase_add(struct phrase *phrase, const char *text);
void phrase_format(struct phrase *phrase, const char *format, ...) PRINTF_LIKE(2);
/* Adds `separator` unless the phrase is empty. */
void phrase_separate(struct phrase *phrase, const char *separator);
/* Valid until the phrase next changes. */
const char *phrase_text(const struct phrase *phrase) __attribute__((returns_nonnull));
void phrase_clear(struct phrase *phrase);
/* Ends the phrase and gives its text, which the caller frees. */
char *phrase_take(struct phrase *phrase) __attribute__((returns_nonnull));
void phrase_free(struct phrase *phrase);

#endif
