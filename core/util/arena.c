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

void *lookup_get(const struct lookup *lookup, const char *key)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): jansson's hash table holds only JSON values. */
    return (void *)(intptr_t)json_integer_value(json_object_get(lookup->table, key));
}

void lookup_put(struct lookup *lookup, const char *key, const void *value)
{
    if (!lookup->table)
        lookup->table = json_object();
    if (json_object_set_new_nocheck(lookup->table, key, json_integer((intptr_t)value)) != 0) {
        complain("out of memory");
        exit(EXIT_FAILURE);
    }
}

size_t lookup_count(const struct lookup *lookup)
{
    return json_object_size(lookup->table);
}

void lookup_free(struct lookup *lookup)
{
    json_decref(lookup->table);
    lookup->table = NULL;
}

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
