/* Memory for many small things that end together. Zero is empty. */
#ifndef PERFLAB_UTIL_ARENA_H
#define PERFLAB_UTIL_ARENA_H

#include "util/map.h"
#include "util/text.h"

struct pool {
    char **blocks;
    size_t block_count;
    size_t room; /* left in the last block */
    struct lookup texts;
};

/* Zeroed, and aligned for pointers and doubles. */
void *pool_take(struct pool *pool, size_t count, size_t size) __attribute__((returns_nonnull));
char *pool_copy(struct pool *pool, const char *text) __attribute__((returns_nonnull));
/* A cleaned copy, made once however often the text is given. */
char *pool_text(struct pool *pool, const char *text) __attribute__((returns_nonnull));
void pool_free(struct pool *pool);

/* A formatted string that lives as long as `pool`. */
const char *pooled(struct pool *pool, const char *format, ...) PRINTF_LIKE(2);
/* Moves `text`, which is freed, into the pool. */
const char *pooled_from(struct pool *pool, char *text);
/* "first, second", or whichever of them is not empty. */
const char *pooled_pair(struct pool *pool, const char *first, const char *second);
/* The first `most` names with commas, and how many more there are. */
const char *pooled_list(struct pool *pool, const struct names *names, size_t most);

#endif
