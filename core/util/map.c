#include "util/map.h"

#include "util/text.h"

#include <stdint.h>
#include <stdlib.h>

void *map_get(const struct map *map, const char *key)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): jansson's hash table holds only JSON values. */
    return (void *)(intptr_t)json_integer_value(json_object_get(map->table, key));
}

void map_put(struct map *map, const char *key, const void *value)
{
    if (!map->table)
        map->table = json_object();
    if (json_object_set_new_nocheck(map->table, key, json_integer((intptr_t)value)) != 0) {
        complain("out of memory");
        exit(EXIT_FAILURE);
    }
}

size_t map_count(const struct map *map)
{
    return json_object_size(map->table);
}

void map_free(struct map *map)
{
    json_decref(map->table);
    map->table = NULL;
}
