#include "present/scaling.h"

#include "results/identity.h"
#include "util/arena.h"
#include "util/memory.h"

struct thread_range {
    const struct outcome *fewest;
    bool varies;
};

static void set_key_without_threads(struct strbuf *key, struct record record)
{
    record.threads_setting = "";
    strbuf_clear(key);
    key_add_case(key, &record);
    key_add_params(key, &record);
    key_add(key, exact_text((double)record.machine).text);
}

const struct outcome *on_fewer_threads(const struct outcome *outcome,
                                       const struct outcome *const *others, size_t count)
{
    const struct outcome *fewest = outcome;
    struct strbuf own = {0}, key = {0};
    set_key_without_threads(&own, *outcome->record);
    for (size_t i = 0; i < count; i++) {
        set_key_without_threads(&key, *others[i]->record);
        if (others[i]->record->threads < fewest->record->threads && !others[i]->suspect &&
            !text_equal(others[i]->record->threads_setting, "best") &&
            text_equal(strbuf_text(&key), strbuf_text(&own)))
            fewest = others[i];
    }
    strbuf_free(&own);
    strbuf_free(&key);
    return fewest == outcome ? NULL : fewest;
}

const struct outcome **fewest_threads(const struct outcome *const *results, size_t count)
{
    const struct outcome **fewest = allocate_zeroed(count, sizeof(struct outcome *));
    struct arena arena = {0};
    struct thread_range **ranges = arena_take(&arena, count, sizeof(struct thread_range *));
    struct map known = {0};
    struct strbuf key = {0};
    for (size_t i = 0; i < count; i++) {
        const struct record *record = results[i]->record;
        if (record->threads == 0 || text_equal(record->threads_setting, "best") ||
            results[i]->suspect)
            continue;
        set_key_without_threads(&key, *record);
        struct thread_range *range = map_get(&known, strbuf_text(&key));
        if (!range) {
            range = arena_take(&arena, 1, sizeof *range);
            range->fewest = results[i];
            map_put(&known, strbuf_text(&key), range);
        }
        range->varies |= record->threads != range->fewest->record->threads;
        if (record->threads < range->fewest->record->threads)
            range->fewest = results[i];
        ranges[i] = range;
    }
    for (size_t i = 0; i < count; i++)
        fewest[i] = ranges[i] && ranges[i]->varies ? ranges[i]->fewest : NULL;
    strbuf_free(&key);
    map_free(&known);
    arena_free(&arena);
    return fewest;
}

double parallel_efficiency(const struct outcome *outcome, const struct outcome *fewest)
{
    return fewest->seconds.median * fewest->record->threads /
           (outcome->seconds.median * outcome->record->threads);
}
