#include "worker/profile/summary.h"

#include "protocol/metrics.h"
#include "util/map.h"
#include "util/memory.h"
#include "util/text.h"
#include "worker/profile/interrupted_state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct line_total {
    struct hot_line line;
    const struct code_place *place;
    uintptr_t culprit;
    double culprit_loss; /* the most that one sample has lost to it */
};

struct totals {
    const struct blame *blame;
    struct line_total **lines;
    size_t count;
    struct map by_place;
    struct map callers; /* for each library, the one line that calls it; or a place with no file */
    double lost[CAUSE_COUNT];
    struct arena arena;
};

/* The function that the time is spent in; or else, in a stripped library, the innermost one with a
 * name, or the one that the user has called. */
static const char *library_function(const struct blame *blame, const struct sample *sample,
                                    uintptr_t address)
{
    const char *library = place_at(blame->symbols, address)->library;
    const char *name = function_at(blame->symbols, address);
    for (int frame = 1; !*name && frame < sample->depth; frame++) {
        const uintptr_t from = sample->frames[frame];
        if (!text_equal(place_at(blame->symbols, from)->library, library))
            return function_at(blame->symbols, called_from(from));
        name = function_at(blame->symbols, from - 1);
    }
    return name;
}

/* The stack of a library's own thread does not lead to the user's line, but the caller's may. */
static void note_callers(struct totals *totals)
{
    const struct blame *blame = totals->blame;
    for (const struct blamed_sample *one = blame->samples; one < blame->samples + blame->count;
         one++) {
        const struct code_place *own = place_at(blame->symbols, one->address);
        const struct code_place *place = users_place(blame, one->sample, one->address);
        if (one->sample->thread || own->file || !place->file)
            continue;
        const struct code_place *known = map_get(&totals->callers, own->library);
        const bool is_same =
            !known || (known->line == place->line && text_equal(known->file, place->file));
        map_put(&totals->callers, own->library, is_same ? place : own);
    }
}

static struct line_total *line_of(struct totals *totals, const struct sample *sample,
                                  uintptr_t address)
{
    const struct blame *blame = totals->blame;
    const struct code_place *place = users_place(blame, sample, address);
    const struct code_place *own = place_at(blame->symbols, address);
    const struct code_place *caller = map_get(&totals->callers, own->library);
    if (sample->thread && !place->file && caller && caller->file)
        place = caller;
    const char *library = *own->library ? basename(own->library) : "generated code";
    const char *function = own->file ? "" : library_function(blame, sample, address);
    const struct hot_line line = {.file = place->file ? place->file : library,
                                  .line = place->line,
                                  .function =
                                      place->file && !own->file && !*function ? library : function};
    char *key = format_text("%s\n%d\n%s", line.file, line.line, line.function);
    struct line_total *total = map_get(&totals->by_place, key);
    if (!total) {
        total = arena_take(&totals->arena, 1, sizeof *total);
        *total = (struct line_total){.line = line, .place = place};
        *APPEND(totals->lines, totals->count) = total;
        map_put(&totals->by_place, key, total);
    }
    free(key);
    return total;
}

static void add_loss(struct totals *totals, struct line_total *total, enum cause cause, double lost)
{
    total->line.lost[cause] += lost;
    totals->lost[cause] += lost;
}

/* The time that a fault costs moves to the line that has the fault. */
static void add_sample(struct totals *totals, const struct blamed_sample *one)
{
    const struct blame *blame = totals->blame;
    struct line_total *own = line_of(totals, one->sample, one->address);
    const double lost = one->finding.cause == NO_CAUSE ? 0 : one->share * one->finding.lost;
    own->line.share += one->share - lost;
    if (lost > 0) {
        const uintptr_t culprit = one->finding.culprit;
        struct line_total *guilty =
            place_at(blame->symbols, culprit)->file ? line_of(totals, one->sample, culprit) : own;
        guilty->line.share += lost;
        add_loss(totals, guilty, one->finding.cause, lost);
        if (one->loop && lost > guilty->culprit_loss) {
            guilty->culprit = culprit;
            guilty->culprit_loss = lost;
        }
    }
    if (one->is_waiting)
        return;
    if (one->is_serial)
        add_loss(totals, own, CAUSE_SERIAL, one->share * (1 - 1.0 / blame->call.threads));
    else
        add_loss(totals, own, CAUSE_IMBALANCE, one->share * blame->imbalance);
}

static void put_lines(struct totals *totals, json_t *reply)
{
    struct hot_lines lines = {arena_take(&totals->arena, totals->count + 1, sizeof *lines.items),
                              .count = totals->count};
    for (size_t i = 0; i < lines.count; i++) {
        const struct line_total *total = totals->lines[i];
        struct hot_line *line = &lines.items[i];
        *line = total->line;
        if (line->share < LEAST_LINE_SHARE)
            continue;
        line->text = line->line ? text_at(totals->blame->symbols, total->place) : "";
        line->instruction =
            total->culprit ? arena_adopt(&totals->arena, instruction_text(total->culprit)) : "";
    }
    hot_lines_keep_hottest(&lines);
    hot_lines_put(&lines, reply);
}

/* Each is a mean over the time of the code that was traced. */
static void put_loop_metrics(const struct blame *blame, json_t *reply)
{
    double weight = 0, vectors = 0, bytes = 0, sparse = 0, mispredictions = 0;
    double stride = NAN, most_strided = 0;
    for (const struct loop *loop = blame->loops.items;
         loop < blame->loops.items + blame->loops.count; loop++) {
        const double repeats = loop->weight * blame->call.clock_hz / loop->cycles;
        weight += loop->weight;
        vectors += loop->weight * loop->vector_share;
        bytes += loop->modelled.cause == NO_CAUSE ? 0 : repeats * loop->patterns.used_bytes;
        sparse += repeats * loop->sparse_accesses;
        mispredictions += repeats * loop->mispredictions;
        if (loop->modelled.cause == CAUSE_STRIDED && loop->weight > most_strided) {
            stride = source_stride(&loop->code, &loop->patterns,
                                   loop_site(loop, loop->modelled.culprit));
            most_strided = loop->weight;
        }
    }
    if (!(weight > 0))
        return;
    put_metric(reply, METRIC_VECTOR_SHARE, vectors / weight);
    put_metric(reply, METRIC_STREAMED_BYTES, round(bytes));
    put_metric(reply, METRIC_SPARSE_ACCESSES, round(sparse));
    put_metric(reply, METRIC_MISPREDICTIONS, round(mispredictions));
    if (stride > 0)
        put_metric(reply, METRIC_STRIDE_BYTES, stride);
}

void put_summary(const struct blame *blame, json_t *reply)
{
    struct totals totals = {.blame = blame};
    note_callers(&totals);
    for (size_t i = 0; i < blame->count; i++)
        if (blame->samples[i].share > 0)
            add_sample(&totals, &blame->samples[i]);
    put_lines(&totals, reply);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (cause_names[cause].metric)
            put_metric(reply, cause_names[cause].metric,
                       totals.lost[cause] < LEAST_LOSS ? 0 : fmin(totals.lost[cause], 1));
    put_metric(reply, METRIC_BUSY_THREADS, blame->busy_threads);
    put_metric(reply, METRIC_WORKING_THREADS,
               blame->has_team ? fmax(blame->working_threads, blame->call.threads)
                               : blame->working_threads);
    put_loop_metrics(blame, reply);
    free((void *)totals.lines);
    map_free(&totals.by_place);
    map_free(&totals.callers);
    arena_free(&totals.arena);
}
