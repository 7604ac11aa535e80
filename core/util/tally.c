#include "util/tally.h"

#include "util/memory.h"

#include <stdlib.h>

size_t tally_add(struct tally *tally, const char *text)
{
    size_t *place = map_get(&tally->places, text);
    if (!place) {
        place = arena_take(&tally->arena, 1, sizeof *place);
        *place = tally->names.count;
        tally->counts = grow_array(tally->counts, *place, sizeof *tally->counts);
        strings_add(&tally->names, text);
        map_put(&tally->places, text, place);
    }
    tally->counts[*place]++;
    return *place;
}

void tally_free(struct tally *tally)
{
    strings_free(&tally->names);
    free(tally->counts);
    map_free(&tally->places);
    arena_free(&tally->arena);
    *tally = (struct tally){0};
}
