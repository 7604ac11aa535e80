/* The size from which the GPU beats its baseline. Only measured sizes are named: a speed-up can
 * jump where the data leaves a cache, so nothing is interpolated. */
#include "present/problem_groups.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

struct point {
    const struct problem *problem;
    const struct outcome *gpu;
};

/* The problems that differ in one axis only, the smallest first. */
struct sweep {
    const struct names *keys;
    struct point *points;
    size_t count;
};

static bool differ_only_in(const struct layout *layout, const struct names *keys,
                           const struct record *a, const struct record *b)
{
    for (size_t k = 0; k < layout->key_count; k++) {
        const struct layout_key *key = layout->keys[k];
        if (key_is_column(key) && key_is_shared(layout, key) && names_find(keys, key->name) < 0 &&
            !text_equal(key_value(key, a), key_value(key, b)))
            return false;
    }
    return text_equal(a->cache, b->cache) &&
           text_equal(record_device_name(a), record_device_name(b));
}

static struct sweep sweep_through(const struct problems *problems, const struct outcome *through,
                                  const struct names *keys)
{
    struct sweep sweep = {.keys = keys};
    const bool reduced = record_is_reduced_precision(through->record);
    for (size_t i = 0; i < problems->count; i++) {
        const struct outcome *gpu = problem_best(problems->items[i], is_gpu_against_cpu);
        if (gpu && record_is_reduced_precision(gpu->record) == reduced &&
            differ_only_in(problems->layout, keys, gpu->record, through->record))
            *APPEND(sweep.points, sweep.count) = (struct point){problems->items[i], gpu};
    }
    return sweep;
}

/* Of the work, from end to end. */
static double growth(const struct sweep *sweep)
{
    if (sweep->count < 2)
        return 1;
    return sweep->points[sweep->count - 1].problem->work / sweep->points[0].problem->work;
}

static bool is_size_axis(const struct layout *layout, const struct outline_axis *axis)
{
    for (size_t k = 0; k < layout->key_count; k++) {
        const struct layout_key *key = layout->keys[k];
        const bool is_path = key->folder > 0;
        if (key_is_column(key) && key_is_shared(layout, key) && (key->numeric || is_path) &&
            names_find(&axis->keys, key->name) >= 0)
            return true;
    }
    return false;
}

static void add_crossing(struct phrase *phrase, const struct layout *layout,
                         const struct sweep *sweep, bool with_transfers)
{
    const struct problem *last_loss = NULL;
    const struct problem *wins_from = NULL;
    size_t wins = 0;
    size_t measured = 0;
    for (size_t i = 0; i < sweep->count; i++) {
        const struct outcome *gpu = sweep->points[i].gpu;
        const double speedup = (with_transfers ? gpu->speedup_with_transfers : gpu->speedup).median;
        if (isnan(speedup))
            continue;
        measured++;
        wins += speedup > 1;
        if (speedup <= 1) {
            last_loss = sweep->points[i].problem;
            wins_from = NULL;
        } else if (!wins_from) {
            wins_from = sweep->points[i].problem;
        }
    }
    if (measured == 0) {
        phrase_add(phrase, "was not timed");
    } else if (wins == 0) {
        phrase_add(phrase, "wins at no size measured");
    } else if (!wins_from) {
        phrase_format(phrase, "wins at %zu of %zu sizes, but not at the largest", wins, measured);
    } else {
        phrase_add(phrase, last_loss ? "wins from " : "wins at every size measured, from ");
        add_problem(phrase, layout, wins_from, sweep->keys);
        if (last_loss) {
            phrase_add(phrase, " (it loses at ");
            add_problem(phrase, layout, last_loss, sweep->keys);
            phrase_add(phrase, ")");
        }
    }
}

void add_break_even(struct phrase *phrase, const struct problems *problems,
                    const struct problem *through)
{
    const struct outline_experiment *experiment = problems->layout->part->experiment;
    const struct outcome *gpu = problem_best(through, is_gpu_against_cpu);
    struct sweep widest = {0};
    for (size_t i = 0; gpu && i < experiment->axis_count; i++) {
        if (!is_size_axis(problems->layout, &experiment->axes[i]))
            continue;
        struct sweep sweep = sweep_through(problems, gpu, &experiment->axes[i].keys);
        const bool wider = growth(&sweep) > growth(&widest);
        free(wider ? widest.points : sweep.points);
        if (wider)
            widest = sweep;
    }
    if (widest.count) {
        phrase_add(phrase, "Break-even size: with transfers the GPU ");
        add_crossing(phrase, problems->layout, &widest, true);
        phrase_add(phrase, "; alone it ");
        add_crossing(phrase, problems->layout, &widest, false);
        phrase_add(phrase, ".");
    }
    free(widest.points);
}
