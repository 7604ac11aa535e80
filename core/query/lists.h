/* Two ways of adding to a list, beyond those in util. */
#ifndef PERFLAB_QUERY_LISTS_H
#define PERFLAB_QUERY_LISTS_H

#include "util/arena.h"

/* As grow_array, but the memory is the arena's. The array must have grown from NULL this way. */
void *arena_grow_array(struct arena *arena, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* As APPEND, for an array that is freed with `arena`. */
#define ARENA_APPEND(arena, items, count)                                                          \
    ((items) = arena_grow_array((arena), (items), (count), sizeof(__typeof__(*(items)))),          \
     &(items)[(count)++])

/* Adds a formatted text to the list. */
void names_format(struct names *names, const char *format, ...) PRINTF_LIKE(2);

#endif
