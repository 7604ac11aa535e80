/* Memory for many small things that end together, and tables keyed by text. Zero is empty. */
#ifndef PERFLAB_UTIL_ARENA_H
#define PERFLAB_UTIL_ARENA_H

#include <jansson.h>

struct lookup {
    json_t *table;
};

/* NULL if the key was never put. */
void *lookup_get(const struct lookup *lookup, const char *key);
void lookup_put(struct lookup *lookup, const char *key, const void *value);
size_t lookup_count(const struct lookup *lookup);
void lookup_free(struct lookup *lookup);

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

#endif
