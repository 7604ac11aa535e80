/* A table from text to pointers, over the C library's search tree. Zero is the empty one. */
#ifndef PERFLAB_UTIL_MAP_H
#define PERFLAB_UTIL_MAP_H

#include <stddef.h>

struct map {
    void *root;
    size_t count;
};

/* NULL if the key was never put. */
void *map_get(const struct map *map, const char *key);
/* Copies the key, and replaces an earlier value. */
void map_put(struct map *map, const char *key, const void *value);
void map_free(struct map *map);

#endif
