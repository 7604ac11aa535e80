/* Allocation of small things. Running out ends the process with a message. */
#ifndef PERFLAB_UTIL_MEMORY_H
#define PERFLAB_UTIL_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void *memory_or_exit(void *memory) __attribute__((returns_nonnull));
void *allocate_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
char *copy_text(const char *text) __attribute__((returns_nonnull));

/* Returns `items` with room for element `count`, which is zeroed. The capacity is implied by the
 * count, so an array must be grown by this function alone, from NULL. */
void *grow_array(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Adds a zeroed element and gives its address: APPEND(list->items, list->count)->name = name. */
#define APPEND(items, count)                                                                       \
    ((items) = grow_array((items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++])

#endif
