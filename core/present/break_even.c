/* Where along a sweep the GPU starts to beat the CPU. Only measured points are named: a speed-up
 * can jump where the data leaves a cache, so nothing is interpolated. */
#include "present/comparison.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

/* The problems that differ in one axis only, the smallest first. */
struct size_sweep {
    const struct varying_keys *varying;
    const struct strings *keys;
    const struct problem_group **problems;
    size_t count;
    bool is_reduced;   /* in precision, on the GPU */
    const char *point; /* "size" or "value" */
};

/* Shards may have run on several computers, which is no harm while they are alike. */
static bool on_like_machines(const struct host *a, const struct host *b)
{
    return text_equal(a->cpu.name, b->cpu.name) && a->cpu.cores == b->cpu.cores &&
           (text_equal(a->gpu.name, b->gpu.name) || !*a->gpu.name || !*b->gpu.name);
}

static bool differ_only_in(const struct varying_keys *varying, const struct strings *keys,
                           const struct record *a, const struct record *b)
{
    for (size_t k = 0; k < varying->keys.count; k++) {
        const struct key *key = &varying->keys.items[k];
        if (key_is_column(key) && key_is_shared(varying, key) &&
            strings_find(keys, key->name) < 0 && !text_equal(key_value(key, a), key_value(key, b)))
            return false;
    }
    return text_equal(a->cache, b->cache) && on_like_machines(a->host, b->host);
}

static struct size_sweep sweep_through(const struct problem_groups *problems,
                                       const struct outcome *through, const struct strings *keys)
{
    struct size_sweep sweep = {.varying = problems->varying,
                               .keys = keys,
                               .is_reduced = record_is_reduced_precision(through->record)};
    for (size_t i = 0; i < problems->count; i++)
        if (differ_only_in(problems->varying, keys, problems->items[i]->results[0]->record,
                           through->record))
            *APPEND(sweep.problems, sweep.count) = problems->items[i];
    return sweep;
}

/* The ratio of the work of the largest problem to that of the smallest. */
static double growth(const struct size_sweep *sweep)
{
    return sweep->count < 2 ? 1
                            : sweep->problems[sweep->count - 1]->work / sweep->problems[0]->work;
}

static bool is_size_axis(const struct varying_keys *varying, const struct outline_axis *axis)
{
    for (size_t k = 0; k < varying->keys.count; k++) {
        const struct key *key = &varying->keys.items[k];
        const bool is_path = key->folder > 0;
        if (key_is_column(key) && key_is_shared(varying, key) && (key->numeric || is_path) &&
            strings_find(&axis->keys, key->name) >= 0)
            return true;
    }
    return false;
}

/* Its `cpu` is NULL if a device or the best CPU variant has no result, if the CPU has only a serial
 * reference, or if the precision differs. */
static struct device_comparison comparison_at(const struct size_sweep *sweep, size_t place,
                                              const struct outcome *missing)
{
    struct device_comparison comparison = compare_devices(sweep->problems[place]);
    if (!has_both_devices(&comparison) || has_only_serial_reference(&comparison) ||
        record_is_reduced_precision(comparison.alone->record) != sweep->is_reduced || missing)
        comparison.cpu = NULL;
    return comparison;
}

static void add_crossing(struct strbuf *to, const struct size_sweep *sweep,
                         const struct device_comparison *comparisons, bool with_transfers)
{
    const struct problem_group *last_miss = NULL;
    const struct problem_group *wins_from = NULL;
    size_t counts[RANKING_WINS + 1] = {0};
    enum ranking last = RANKING_UNKNOWN;
    for (size_t i = 0; i < sweep->count; i++) {
        const enum ranking ranking = gpu_ranking(&comparisons[i], with_transfers);
        counts[ranking]++;
        if (ranking == RANKING_WINS && !wins_from) {
            wins_from = sweep->problems[i];
        } else if (ranking == RANKING_LOSES || ranking == RANKING_TIES) {
            last_miss = sweep->problems[i];
            last = ranking;
            wins_from = NULL;
        }
    }
    const size_t measured = sweep->count - counts[RANKING_UNKNOWN];
    if (measured == 0)
        return;
    if (counts[RANKING_WINS] == 0) {
        strbuf_format(to, "wins at no %s measured", sweep->point);
    } else if (!wins_from) {
        strbuf_format(to, "wins at %zu of %zu %ss, but not at the largest", counts[RANKING_WINS],
                      measured, sweep->point);
    } else if (!last_miss) {
        strbuf_format(to, "wins at every %s measured", sweep->point);
    } else {
        strbuf_add(to, last == RANKING_TIES ? "ties at " : "loses at ");
        add_problem(to, sweep->varying, last_miss, sweep->keys);
        strbuf_add(to, " and wins from ");
        add_problem(to, sweep->varying, wins_from, sweep->keys);
        strbuf_add(to, " up");
    }
}

static void add_crossings(struct strbuf *to, const struct size_sweep *sweep,
                          const struct device_comparison *comparisons, const char *gpu,
                          const char *memory)
{
    struct strbuf with = {0}, without = {0};
    add_crossing(&with, sweep, comparisons, true);
    add_crossing(&without, sweep, comparisons, false);
    if (!with.length)
        strbuf_format(to, "Without transfers, the %s %s.", gpu, strbuf_text(&without));
    else if (text_equal(strbuf_text(&with), strbuf_text(&without)))
        strbuf_format(to, "With or without transfers%s, the %s %s.", memory, gpu,
                      strbuf_text(&with));
    else
        strbuf_format(to, "With transfers%s, the %s %s. Without them, it %s.", memory, gpu,
                      strbuf_text(&with), strbuf_text(&without));
    strbuf_free(&with);
    strbuf_free(&without);
}

static void add_sweep(struct strbuf *to, struct size_sweep *sweep)
{
    struct device_comparison *comparisons = allocate_zeroed(sweep->count, sizeof *comparisons);
    const struct outcome **missing = missing_alternatives(sweep->problems, sweep->count);
    const char *noun = "GPU";
    size_t fair = 0;
    size_t unfair = 0;
    bool has_both_kinds = false; /* of transfers: pinned and pageable */
    for (size_t i = 0; i < sweep->count; i++) {
        comparisons[i] = comparison_at(sweep, i, missing[i]);
        const struct outcome *cpu = comparisons[i].cpu;
        noun = comparisons[i].alone ? record_device_noun(comparisons[i].alone->record) : noun;
        has_both_kinds |= comparisons[i].pageable != NULL;
        unfair += !cpu && comparisons[i].alone;
        fair += cpu != NULL;
    }
    const bool is_size = is_larger(sweep->problems[sweep->count - 1], sweep->problems[0]);
    sweep->point = is_size ? "size" : "value";
    if (fair > 1) {
        add_crossings(to, sweep, comparisons, noun, has_both_kinds ? " from pinned memory" : "");
        if (unfair)
            strbuf_format(to, " That leaves out %zu %s%s at which the two cannot be compared.",
                          unfair, sweep->point, plural((double)unfair));
    }
    free(missing);
    free(comparisons);
}

void add_break_even(struct strbuf *to, const struct problem_groups *problems,
                    const struct device_comparison *through)
{
    const struct outline_experiment *experiment = problems->varying->part->experiment;
    struct size_sweep widest = {0};
    for (size_t i = 0; i < experiment->axis_count; i++) {
        if (!is_size_axis(problems->varying, &experiment->axes[i]))
            continue;
        struct size_sweep sweep =
            sweep_through(problems, through->alone, &experiment->axes[i].keys);
        const bool wider = growth(&sweep) > growth(&widest);
        free(wider ? widest.problems : sweep.problems);
        if (wider)
            widest = sweep;
    }
    if (widest.count)
        add_sweep(to, &widest);
    free(widest.problems);
}
