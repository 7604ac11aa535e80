#include "util/arena.h"

#include "util/memory.h"
#include "util/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 1 << 16,
    ALIGNMENT = 8
};

void *pool_take(struct pool *pool, size_t count, size_t size)
{
    const size_t bytes = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > pool->room || pool->block_count == 0) {
        pool->room = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        *APPEND(pool->blocks, pool->block_count) = allocate_zeroed(pool->room, 1);
    }
    pool->room -= bytes;
    return pool->blocks[pool->block_count - 1] + pool->room;
}

char *pool_copy(struct pool *pool, const char *text)
{
    const size_t size = strlen(text) + 1;
    return memcpy(pool_take(pool, size, 1), text, size);
}

char *pool_text(struct pool *pool, const char *text)
{
    char *kept = lookup_get(&pool->texts, text);
    if (kept)
        return kept;
    char *clean = clean_text(text);
    kept = pool_copy(pool, clean);
    free(clean);
    lookup_put(&pool->texts, text, kept);
    return kept;
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->block_count; i++)
        free(pool->blocks[i]);
    free(pool->blocks);
    lookup_free(&pool->texts);
    *pool = (struct pool){0};
}

const char *pooled(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    return pooled_from(pool, text);
}

const char *pooled_from(struct pool *pool, char *text)
{
    const char *copy = pool_copy(pool, text);
    free(text);
    return copy;
}

const char *pooled_pair(struct pool *pool, const char *first, const char *second)
{
    return pooled(pool, "%s%s%s", first, *first && *second ? ", " : "", second);
}

const char *pooled_list(struct pool *pool, const struct names *names, size_t most)
{
    const char *list = "";
    for (size_t i = 0; i < names->count && i < most; i++)
        list = pooled_pair(pool, list, names->items[i]);
    return names->count > most ? pooled(pool, "%s and %zu more", list, names->count - most) : list;
}
