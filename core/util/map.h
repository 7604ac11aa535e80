/* A table from text to pointers. Zero is the empty one. */
#ifndef PERFLAB_UTIL_MAP_H
#define PERFLAB_UTIL_MAP_H

#include <jansson.h>

struct map {
    json_t *table;
};

/* NULL if the key was never put. */
void *map_get(const struct map *map, const char *key);
void map_put(struct map *map, const char *key, const void *value);
size_t map_count(const struct map *map);
void map_free(struct map *map);

#endif
