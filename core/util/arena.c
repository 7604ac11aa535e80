#include "util/arena.h"

#include "util/memory.h"
#include "util/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK_BYTES = 1 << 10,
    MOST_DOUBLINGS = 6,
    ALIGNMENT = 8
};

void *arena_take(struct arena *arena, size_t count, size_t size)
{
    const size_t bytes = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > arena->room || arena->block_count == 0) {
        const size_t usual = FIRST_BLOCK_BYTES
                             << (arena->block_count < MOST_DOUBLINGS ? arena->block_count
                                                                     : MOST_DOUBLINGS);
        arena->room = bytes > usual ? bytes : usual;
        *APPEND(arena->blocks, arena->block_count) = allocate_zeroed(arena->room, 1);
    }
    arena->room -= bytes;
    return arena->blocks[arena->block_count - 1] + arena->room;
}

char *arena_copy(struct arena *arena, const char *text)
{
    const size_t size = strlen(text) + 1;
    return memcpy(arena_take(arena, size, 1), text, size);
}

char *arena_text(struct arena *arena, const char *text)
{
    char *kept = map_get(&arena->texts, text);
    if (kept)
        return kept;
    char *clean = clean_text(text);
    kept = arena_copy(arena, clean);
    free(clean);
    map_put(&arena->texts, text, kept);
    return kept;
}

void arena_free(struct arena *arena)
{
    for (size_t i = 0; i < arena->block_count; i++)
        free(arena->blocks[i]);
    free(arena->blocks);
    map_free(&arena->texts);
    *arena = (struct arena){0};
}

const char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    return arena_adopt(arena, text);
}

const char *arena_adopt(struct arena *arena, char *text)
{
    const char *copy = arena_copy(arena, text);
    free(text);
    return copy;
}

const char *arena_pair(struct arena *arena, const char *first, const char *second)
{
    return arena_format(arena, "%s%s%s", first, *first && *second ? ", " : "", second);
}

const char *arena_list(struct arena *arena, const struct strings *names, size_t most)
{
    const char *list = "";
    for (size_t i = 0; i < names->count && i < most; i++)
        list = arena_pair(arena, list, names->items[i]);
    return names->count > most ? arena_format(arena, "%s and %zu more", list, names->count - most)
                               : list;
}

/* The capacity is the next power of two, so the array is full when its count is one, or zero. */
void *arena_grow_array(struct arena *arena, void *items, size_t count, size_t size)
{
    if (count == 0)
        return arena_take(arena, 1, size);
    return count & (count - 1) ? items
                               : memcpy(arena_take(arena, 2 * count, size), items, count * size);
}
