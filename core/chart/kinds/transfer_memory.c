/* A sweep of transfer-memory measures the same call once for each kind of memory. Only the times
 * with transfers differ, so a chart shows the time without them once. */
#include "chart/kinds/input.h"

#include "ini/core_keys.h"
#include "results/identity.h"

#include <math.h>

static const char *call_of(const struct selected_case *one, struct arena *arena)
{
    struct record call = *one->outcome->record;
    call.transfer_memory = "";
    struct strbuf key = {0};
    key_add(&key, one->origin);
    key_add_case(&key, &call);
    return arena_adopt(arena, strbuf_take(&key));
}

/* The lowest is the case that shows the time without transfers. */
static int rank_of(const struct selected_case *one)
{
    const char *memory = one->outcome->record->transfer_memory;
    return text_equal(memory, "pinned") ? 0 : text_equal(memory, "pageable") ? 1 : 2;
}

void set_repeated_calls_aside(struct chart_input *input)
{
    struct cases *shown = &input->view.shown, kept = {0};
    struct arena *arena = input->view.arena;
    if (text_equal(input->spec->query.x, TRANSFER_NAME) ||
        !describe_key(shown, TRANSFER_NAME).varies)
        return;
    struct map firsts = {0};
    for (size_t i = 0; i < shown->count; i++) {
        const char *call = call_of(shown->items[i], arena);
        const struct selected_case *first = map_get(&firsts, call);
        if (!first || rank_of(shown->items[i]) < rank_of(first))
            map_put(&firsts, call, shown->items[i]);
    }
    for (size_t i = 0; i < shown->count; i++) {
        const struct selected_case *one = shown->items[i];
        const bool repeats =
            one->outcome->record->gpu && map_get(&firsts, call_of(one, arena)) != one;
        cases_add(repeats ? &input->repeated_calls : &kept, one, arena);
    }
    map_free(&firsts);
    *shown = kept;
}

void show_repeated_calls(struct chart_input *input, struct measure measure)
{
    struct cases *repeated = &input->repeated_calls;
    for (size_t i = 0; i < repeated->count; i++) {
        if (isnan(measure_of(measure, repeated->items[i]->outcome, true).median))
            continue;
        struct selected_case *one = arena_take(input->view.arena, 1, sizeof *one);
        *one = *repeated->items[i];
        one->has_only_transfers = true;
        cases_add(&input->view.shown, one, input->view.arena);
    }
}
