#include "query/geomean.h"

struct geomeans geomeans_of(const struct geomean_term *terms, size_t count, size_t problem_count,
                            struct arena *arena)
{
    struct geomeans all = {
        .means = arena_take(arena, count ? terms[count - 1].series + 1 : 0, sizeof *all.means),
        .is_shared = arena_take(arena, problem_count, sizeof *all.is_shared)};
    size_t *present = arena_take(arena, problem_count, sizeof *present), series_count = 0;
    const char **names = arena_take(arena, problem_count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        series_count += i == 0 || terms[i].series != terms[i - 1].series;
        present[terms[i].problem] += terms[i].value.median > 0;
        names[terms[i].problem] = terms[i].workload;
        all.means[terms[i].series] = (struct interval){1, 1, 1};
    }
    struct tally workloads = {0};
    size_t *workload_of = arena_take(arena, problem_count, sizeof *workload_of);
    for (size_t i = 0; i < problem_count; i++) {
        all.is_shared[i] = series_count && present[i] == series_count;
        all.shared_count += all.is_shared[i];
        workload_of[i] = all.is_shared[i] ? tally_add(&workloads, names[i]) : 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (!all.is_shared[terms[i].problem])
            continue;
        const size_t parts =
            workloads.names.count * workloads.counts[workload_of[terms[i].problem]];
        geomean_include(&all.means[terms[i].series], terms[i].value, parts);
        all.is_weighted |= parts != all.shared_count;
    }
    tally_free(&workloads);
    return all;
}

const char *baseline_name(const struct outline_experiment *experiment,
                          const struct outline *outline, struct arena *arena)
{
    const struct baseline *rule = &experiment->baseline;
    const struct outline_experiment *source =
        rule->experiment && outline ? outline_experiment(outline, rule->experiment) : NULL;
    const char *name = rule->variant ? rule->variant : "";
    if (rule->experiment && !(source && text_equal(source->plugin, experiment->plugin)))
        name = arena_format(arena, "%s:%s", source ? source->name : rule->experiment, name);
    for (size_t i = 0; i < rule->binding_count; i++)
        name = arena_format(arena, "%s %s=%s", name, rule->bindings[i].key, rule->bindings[i].text);
    return arena_text(arena, name);
}

/* Machines may be series side by side. They must not share out the workloads between them. */
static bool mixes_machines(const struct cases *cases, struct arena *arena)
{
    struct map machines = {0};
    bool mixes = false;
    for (size_t i = 0; i < cases->count && !mixes; i++) {
        const struct record *record = cases->items[i]->outcome->record;
        const char *series = arena_pair(arena, cases->items[i]->folder, record->variant);
        const struct record *other = map_get(&machines, series);
        mixes = other && other->machine != record->machine &&
                !(text_equal(other->plugin, record->plugin) &&
                  text_equal(record_device_name(other), record_device_name(record)));
        map_put(&machines, series, record);
    }
    map_free(&machines);
    return mixes;
}

bool allows_geomean(struct view *view, bool of_ratios)
{
    struct tally baselines = {0};
    for (size_t i = 0; of_ratios && !view->query->baseline_text && i < view->shown.count; i++)
        tally_add(&baselines, baseline_name(view->shown.items[i]->outcome->experiment,
                                            view->shown.items[i]->results->outline, view->arena));
    const char *mixed = baselines.names.count > 1                   ? "baselines"
                        : mixes_machines(&view->shown, view->arena) ? "machines"
                                                                    : NULL;
    tally_free(&baselines);
    if (mixed)
        strings_format(view->caption, "There is no geomean, since the %s differ.", mixed);
    return !mixed;
}

void note_geomeans(struct view *view, const struct geomeans *all, size_t problem_count)
{
    if (!all->shared_count)
        strings_add(view->caption, "There is no geomean, since no problem has every result.");
    else if (all->shared_count < problem_count)
        strings_format(view->caption, "The geomean is over the %zu of %zu that have every result.",
                       all->shared_count, problem_count);
    if (all->is_weighted)
        strings_add(view->caption, "Each workload counts once in the geomean.");
}
