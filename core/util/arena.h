/* Memory for many small things that end together. Zero is empty. */
#ifndef PERFLAB_UTIL_ARENA_H
#define PERFLAB_UTIL_ARENA_H

#include "util/map.h"
#include "util/text.h"

struct arena {
    char **blocks;
    size_t block_count;
    size_t room; /* left in the last block */
    struct map texts;
};

/* Zeroed, and aligned for pointers and doubles. */
void *arena_take(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_copy(struct arena *arena, const char *text) __attribute__((returns_nonnull));
/* A cleaned copy, made once however often the text is given. */
char *arena_text(struct arena *arena, const char *text) __attribute__((returns_nonnull));
void arena_free(struct arena *arena);

/* As grow_array, but the memory is the arena's. The array must have grown from NULL this way. */
void *arena_grow_array(struct arena *arena, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* As APPEND, for an array that is freed with `arena`. */
#define ARENA_APPEND(arena, items, count)                                                          \
    ((items) = arena_grow_array((arena), (items), (count), sizeof(__typeof__(*(items)))),          \
     &(items)[(count)++])

/* A formatted string that lives as long as `arena`. */
const char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
/* Moves `text`, which is freed, into the arena. */
const char *arena_adopt(struct arena *arena, char *text);
/* "first, second", or whichever of them is not empty. */
const char *arena_pair(struct arena *arena, const char *first, const char *second);
/* The first `most` names with commas, and how many more there are. */
const char *arena_list(struct arena *arena, const struct strings *names, size_t most);

#endif
