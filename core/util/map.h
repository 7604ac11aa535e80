/* A table from text to pointers. Zero is the empty one. */
#ifndef PERFLAB_UTIL_MAP_H
#define PERFLAB_UTIL_MAP_H

#include <jansson.h>

struct lookup {
    json_t *table;
};

/* NULL if the key was never put. */
void *lookup_get(const struct lookup *lookup, const char *key);
void lookup_put(struct lookup *lookup, const char *key, const void *value);
size_t lookup_count(const struct lookup *lookup);
void lookup_free(struct lookup *lookup);

#endif
