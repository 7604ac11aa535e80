#include "util/map.h"

#include "util/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct map_entry {
    const char *key;
    const void *value;
};

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct map_entry *)a)->key, ((const struct map_entry *)b)->key);
}

static struct map_entry *find(const struct map *map, const char *key)
{
    struct map_entry **node = tfind(&(struct map_entry){.key = key}, &map->root, by_key);
    return node ? *node : NULL;
}

void *map_get(const struct map *map, const char *key)
{
    const struct map_entry *entry = find(map, key);
    return entry ? (void *)entry->value : NULL;
}

void map_put(struct map *map, const char *key, const void *value)
{
    struct map_entry *entry = find(map, key);
    if (!entry) {
        const size_t size = strlen(key) + 1;
        entry = allocate_zeroed(1, sizeof *entry + size);
        entry->key = memcpy(entry + 1, key, size);
        memory_or_exit(tsearch(entry, &map->root, by_key));
        map->count++;
    }
    entry->value = value;
}

void map_free(struct map *map)
{
    tdestroy(map->root, free);
    *map = (struct map){0};
}
