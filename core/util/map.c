#include "util/map.h"

#include "util/text.h"

#include <stdint.h>
#include <stdlib.h>

void *lookup_get(const struct lookup *lookup, const char *key)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): jansson's hash table holds only JSON values. */
    return (void *)(intptr_t)json_integer_value(json_object_get(lookup->table, key));
}

void lookup_put(struct lookup *lookup, const char *key, const void *value)
{
    if (!lookup->table)
        lookup->table = json_object();
    if (json_object_set_new_nocheck(lookup->table, key, json_integer((intptr_t)value)) != 0) {
        complain("out of memory");
        exit(EXIT_FAILURE);
    }
}

size_t lookup_count(const struct lookup *lookup)
{
    return json_object_size(lookup->table);
}

void lookup_free(struct lookup *lookup)
{
    json_decref(lookup->table);
    lookup->table = NULL;
}
