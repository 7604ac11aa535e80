#include "results/cross_checks.h"

#include "protocol/warning_codes.h"
#include "util/map.h"
#include "util/strbuf.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Two answers agree if they are this much nearer to each other than to the reference. */
#define AGREEMENT 0.1
/* Work that grows by this ratio or more must make the time grow by its cube root at least, unless
 * the memory or the cost of a call hides it. */
#define MORE_WORK 3.0
#define NEAR_MEMORY_ROOF 0.5
#define SHORTEST_SECONDS 10e-6

static bool agree(const struct record *a, const struct record *b)
{
    return a->inputs_checksum == b->inputs_checksum && !text_equal(a->variant, b->variant) &&
           text_equal(a->plugin, b->plugin) &&
           fingerprint_distance(&a->reference_answer, &b->reference_answer) <= 1 &&
           fingerprint_distance(&a->rejected_answer, &b->rejected_answer) <
               AGREEMENT * fingerprint_distance(&a->rejected_answer, &a->reference_answer);
}

/* The cases of a problem are neighbours, so the search goes only as far as its inputs last. */
static void note_agreement(struct record *records, size_t count, size_t index, struct arena *arena)
{
    struct record *record = &records[index];
    for (int step = -1; step <= 1; step += 2) {
        for (size_t i = index + (size_t)step;
             i < count && (records[i].reference_answer.count == 0 ||
                           records[i].inputs_checksum == record->inputs_checksum);
             i += (size_t)step) {
            if (!agree(record, &records[i]))
                continue;
            record->message = arena_format(arena,
                                           "%s. It and %s agree with each other, so the reference "
                                           "may be at fault",
                                           record->message, records[i].variant);
            return;
        }
    }
}

/* Equal for the cases of one variant that give the very same answer from the same amount of data.
 */
static char *answer_key(const struct record *record)
{
    struct strbuf key = {0};
    strbuf_format(&key, "%s\n%s\n%s\n%d %zu %a %a", record->plugin, record->variant, record->cache,
                  record->threads, record->machine, record->checksum,
                  isnan(record->inputs_checksum) ? record->work.bytes : record->inputs_checksum);
    for (size_t i = 0; i < record->tuning.count; i++)
        strbuf_format(&key, "\n%s", record->tuning.items[i].text);
    return strbuf_take(&key);
}

static double work_of(const struct record *record)
{
    return record->flops > 0   ? record->flops
           : record->items > 0 ? record->items
                               : record->work.bytes;
}

static bool is_worth_comparing(const struct record *record)
{
    return record->status == STATUS_OK && record->checksum > 0 && work_of(record) > 0 &&
           record->seconds.median > SHORTEST_SECONDS &&
           strings_find(&record->warnings, WARNING_LAUNCH_BOUND) < 0;
}

static bool hides_its_work(const struct record *least)
{
    const struct ceiling *ceiling =
        host_ceiling(least->host, least->gpu, record_roof_threads(least));
    return least->work.bytes / least->seconds.median > NEAR_MEMORY_ROOF * ceiling->bytes_per_s;
}

static void add_suspicion(struct record *record, struct arena *arena)
{
    struct strings *warnings = &record->warnings;
    char **items = arena_take(arena, warnings->count + 1, sizeof *items);
    memcpy(items, warnings->items, warnings->count * sizeof *items);
    items[warnings->count++] = arena_text(arena, WARNING_FOLDED_WORK);
    warnings->items = items;
    record->suspect = true;
}

static void find_folded_work(struct record *records, size_t count, struct arena *arena)
{
    struct map leasts = {0};
    for (int is_judging = 0; is_judging <= 1; is_judging++) {
        for (size_t i = 0; i < count; i++) {
            struct record *record = &records[i];
            if (!is_worth_comparing(record))
                continue;
            char *key = answer_key(record);
            const struct record *least = map_get(&leasts, key);
            if (!is_judging && (!least || work_of(record) < work_of(least)))
                map_put(&leasts, key, record);
            if (is_judging && work_of(record) >= MORE_WORK * work_of(least) &&
                record->seconds.median <
                    cbrt(work_of(record) / work_of(least)) * least->seconds.median &&
                (record->work.bytes > least->work.bytes || !hides_its_work(least)))
                add_suspicion(record, arena);
            free(key);
        }
    }
    map_free(&leasts);
}

void cross_check(struct record *records, size_t count, struct arena *arena)
{
    for (size_t i = 0; i < count; i++)
        if (records[i].rejected_answer.count)
            note_agreement(records, count, i, arena);
    find_folded_work(records, count, arena);
}
