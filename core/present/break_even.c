/* The size from which the GPU beats its baseline. Only measured sizes are named: a speed-up can
 * jump where the data leaves a cache, so nothing is interpolated. */
#include "present/problem_groups.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

struct size_point {
    const struct problem_group *problem;
    const struct outcome *gpu;
};

/* The problems that differ in one axis only, the smallest first. */
struct size_sweep {
    const struct names *keys;
    struct size_point *points;
    size_t count;
};

static bool differ_only_in(const struct varying_keys *varying, const struct names *keys,
                           const struct record *a, const struct record *b)
{
    for (size_t k = 0; k < varying->key_count; k++) {
        const struct varying_key *key = varying->keys[k];
        if (key_is_column(key) && key_is_shared(varying, key) && names_find(keys, key->name) < 0 &&
            !text_equal(key_value(key, a), key_value(key, b)))
            return false;
    }
    return text_equal(a->cache, b->cache) &&
           text_equal(record_device_name(a), record_device_name(b));
}

static struct size_sweep sweep_through(const struct problem_groups *problems,
                                       const struct outcome *through, const struct names *keys)
{
    struct size_sweep sweep = {.keys = keys};
    const bool reduced = record_is_reduced_precision(through->record);
    for (size_t i = 0; i < problems->count; i++) {
        const struct outcome *gpu = problem_best(problems->items[i], is_gpu_against_cpu);
        if (gpu && record_is_reduced_precision(gpu->record) == reduced &&
            differ_only_in(problems->varying, keys, gpu->record, through->record))
            *APPEND(sweep.points, sweep.count) = (struct size_point){problems->items[i], gpu};
    }
    return sweep;
}

/* Of the work, from end to end. */
static double growth(const struct size_sweep *sweep)
{
    if (sweep->count < 2)
        return 1;
    return sweep->points[sweep->count - 1].problem->work / sweep->points[0].problem->work;
}

static bool is_size_axis(const struct varying_keys *varying, const struct outline_axis *axis)
{
    for (size_t k = 0; k < varying->key_count; k++) {
        const struct varying_key *key = varying->keys[k];
        const bool is_path = key->folder > 0;
        if (key_is_column(key) && key_is_shared(varying, key) && (key->numeric || is_path) &&
            names_find(&axis->keys, key->name) >= 0)
            return true;
    }
    return false;
}

static void add_crossing(struct strbuf *to, const struct varying_keys *varying,
                         const struct size_sweep *sweep, bool with_transfers)
{
    const struct problem_group *last_loss = NULL;
    const struct problem_group *wins_from = NULL;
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
        strbuf_add(to, "was not timed");
    } else if (wins == 0) {
        strbuf_add(to, "wins at no size measured");
    } else if (!wins_from) {
        strbuf_format(to, "wins at %zu of %zu sizes, but not at the largest", wins, measured);
    } else {
        strbuf_add(to, last_loss ? "wins from " : "wins at every size measured, from ");
        add_problem(to, varying, wins_from, sweep->keys);
        if (last_loss) {
            strbuf_add(to, " (it loses at ");
            add_problem(to, varying, last_loss, sweep->keys);
            strbuf_add(to, ")");
        }
    }
}

void add_break_even(struct strbuf *to, const struct problem_groups *problems,
                    const struct problem_group *through)
{
    const struct outline_experiment *experiment = problems->varying->part->experiment;
    const struct outcome *gpu = problem_best(through, is_gpu_against_cpu);
    struct size_sweep widest = {0};
    for (size_t i = 0; gpu && i < experiment->axis_count; i++) {
        if (!is_size_axis(problems->varying, &experiment->axes[i]))
            continue;
        struct size_sweep sweep = sweep_through(problems, gpu, &experiment->axes[i].keys);
        const bool wider = growth(&sweep) > growth(&widest);
        free(wider ? widest.points : sweep.points);
        if (wider)
            widest = sweep;
    }
    if (widest.count) {
        strbuf_add(to, "Break-even size: with transfers the GPU ");
        add_crossing(to, problems->varying, &widest, true);
        strbuf_add(to, "; alone it ");
        add_crossing(to, problems->varying, &widest, false);
        strbuf_add(to, ".");
    }
    free(widest.points);
}
