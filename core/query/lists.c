#include "query/lists.h"

#include "util/memory.h"

#include <string.h>

/* The capacity is the next power of two, so the array is full when its count is one, or zero. */
void *arena_grow_array(struct arena *arena, void *items, size_t count, size_t size)
{
    if (count == 0)
        return arena_take(arena, 1, size);
    return count & (count - 1) ? items
                               : memcpy(arena_take(arena, 2 * count, size), items, count * size);
}

void names_format(struct names *names, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *APPEND(names->items, names->count) = vformat_text(format, arguments);
    va_end(arguments);
}
