#include "query/selection.h"

#include "ini/core_keys.h"
#include "util/scan.h"

#include <math.h>
#include <stdio.h>

void list_experiments(const struct sources *sources, struct tally *experiments)
{
    for (size_t i = 0; i < sources->count; i++)
        for (size_t j = 0; j < sources->studies[i]->part_count; j++)
            tally_add(experiments, sources->studies[i]->parts[j].experiment->name);
}

void list_metrics(const struct sources *sources, struct tally *metrics)
{
    for (size_t i = 0; i < sources->count; i++)
        for (size_t j = 0; j < sources->studies[i]->outcome_count; j++)
            tally_fields(metrics, &sources->studies[i]->outcomes[j].metrics);
}

struct field case_field(const struct selected_case *one, const char *name)
{
    const struct record *record = one->outcome->record;
    const struct field *own = record_field(record, name);
    if (own)
        return *own;
    struct field field = {.name = name, .number = NAN, .is_set = true};
    if (text_equal(name, "threads") && record->threads > 0) {
        field.text = one->threads;
        field.number = text_equal(record->threads_setting, "best") ? NAN : (double)record->threads;
    } else if (text_equal(name, TRANSFER_NAME) && record->gpu) {
        field.text = record->transfer_memory;
    } else if (text_equal(name, "cache")) {
        field.text = record->cache;
    } else if (text_equal(name, "variant")) {
        field.text = record->variant;
    } else if (text_equal(name, "experiment")) {
        field.text = record->experiment;
    } else if (text_equal(name, "plugin") || text_equal(name, WORKLOAD_KEY)) {
        field.text = record->plugin;
    } else if (text_equal(name, "folder")) {
        field.text = one->results->label;
    }
    return field;
}

static bool look_up(const void *one, const char *name, struct operand *value)
{
    const struct field field = case_field(one, name);
    *value =
        (struct operand){.number = field.number, .text = isnan(field.number) ? field.text : NULL};
    return field.text != NULL;
}

void cases_add(struct cases *cases, const struct selected_case *one, struct arena *arena)
{
    *ARENA_APPEND(arena, cases->items, cases->count) = one;
}

/* Shards of one run may have landed on different hardware, and one line must not join them. */
static void name_devices(const struct cases *cases, size_t first, struct arena *arena)
{
    struct tally devices[2] = {0};
    for (size_t i = first; i < cases->count; i++) {
        const struct record *record = cases->items[i]->outcome->record;
        if (record->status == STATUS_OK)
            tally_add(&devices[record->gpu], record_device_name(record));
    }
    for (size_t i = first; i < cases->count; i++) {
        struct selected_case *one = (struct selected_case *)cases->items[i];
        if (devices[one->outcome->record->gpu].names.count > 1)
            one->origin = arena_pair(arena, one->origin, record_device_name(one->outcome->record));
    }
    tally_free(&devices[0]);
    tally_free(&devices[1]);
}

static void select_part(struct cases *cases, struct selected_case like, const struct query *query,
                        struct arena *arena)
{
    const struct study_part *part = like.part;
    for (size_t i = 0; i < part->outcome_count; i++) {
        const struct record *record = part->outcomes[i].record;
        if (query->variants.count && !has_any_case(&query->variants, record->variant))
            continue;
        struct selected_case *one = arena_take(arena, 1, sizeof *one);
        *one = like;
        one->outcome = &part->outcomes[i];
        if (part->outcomes[i].shares_count || text_equal(record->threads_setting, "best"))
            snprintf(one->threads, sizeof one->threads, "%s", record->threads_setting);
        else
            snprintf(one->threads, sizeof one->threads, "%d", record->threads);
        if (!query->where || expression_allows(query->where, look_up, one))
            cases_add(cases, one, arena);
    }
}

const struct study *baseline_folder(const struct sources *sources, const struct query *query)
{
    for (size_t i = 0; i < sources->count; i++) {
        const char *label = sources->studies[i]->results->label;
        if (text_equal(label, query->baseline_text) ||
            (sources->count > 1 && text_equal(label, query->baseline.experiment)))
            return sources->studies[i];
    }
    return NULL;
}

/* The experiment called `name` if it has the variant, and otherwise the first that has it. */
static const char *experiment_with(const struct study *study, const char *name, const char *variant)
{
    const char *first = NULL;
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct record *record = study->outcomes[i].record;
        if (text_equal(record->variant, variant) &&
            (!first || text_equal(record->experiment, name)))
            first = record->experiment;
    }
    return first;
}

static const struct study_part *with_asked_baseline(const struct study_part *part,
                                                    const struct study *own,
                                                    const struct sources *sources,
                                                    const struct query *query, struct arena *arena)
{
    if (!query->baseline_text)
        return part;
    const struct study *other = baseline_folder(sources, query);
    if (other && text_equal(other->results->label, query->baseline_text))
        return part_against_twins(part, other, arena);
    struct baseline rule = query->baseline;
    if (other)
        rule.experiment = (char *)experiment_with(other, part->experiment->name, rule.variant);
    if (!rule.variant)
        rule.variant = (char *)query->baseline_text;
    return part_against(part, rule, other ? other : own, other != NULL, arena);
}

struct cases select_cases(const struct sources *sources, const struct query *query,
                          struct arena *arena)
{
    struct cases cases = {0};
    const bool joins_folders = query->joins_folders;
    for (size_t i = 0; i < sources->count; i++) {
        const struct study *study = sources->studies[i];
        const char *folder = sources->count > 1 ? study->results->label : "";
        struct selected_case like = {
            .results = study->results, .folder = folder, .origin = joins_folders ? "" : folder};
        const size_t first = cases.count;
        for (size_t j = 0; j < study->part_count; j++) {
            if (!query_takes_experiment(query, study->parts[j].experiment->name))
                continue;
            like.part = with_asked_baseline(&study->parts[j], study, sources, query, arena);
            select_part(&cases, like, query, arena);
        }
        if (!joins_folders)
            name_devices(&cases, first, arena);
    }
    if (joins_folders)
        name_devices(&cases, 0, arena);
    return cases;
}

struct cases cases_that_are_ok(const struct cases *cases, struct arena *arena)
{
    struct cases ok = {0};
    for (size_t i = 0; i < cases->count; i++)
        if (outcome_is_ok(cases->items[i]->outcome))
            cases_add(&ok, cases->items[i], arena);
    return ok;
}

bool is_suite(const struct cases *cases)
{
    struct map first_workloads = {0};
    struct tally workloads = {0}, sharing = {0};
    for (size_t i = 0; i < cases->count; i++) {
        const struct record *record = cases->items[i]->outcome->record;
        const char *first = map_get(&first_workloads, record->variant);
        tally_add(&workloads, record->plugin);
        if (!first) {
            map_put(&first_workloads, record->variant, record->plugin);
        } else if (!text_equal(first, record->plugin)) {
            tally_add(&sharing, first);
            tally_add(&sharing, record->plugin);
        }
    }
    const bool is_one = sharing.names.count && sharing.names.count == workloads.names.count;
    map_free(&first_workloads);
    tally_free(&workloads);
    tally_free(&sharing);
    return is_one;
}
