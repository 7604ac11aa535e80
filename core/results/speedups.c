/* Variants differ in the keys that they use, and a case matches its baseline on those that both
 * have. So cases are sorted into shapes, by their keys' names, and each pair of shapes is joined
 * through a table. There are few shapes, which keeps the whole linear in the cases. */
#include "results/speedups.h"

#include "ini/baseline_rule.h"
#include "ini/core_keys.h"
#include "results/identity.h"
#include "util/memory.h"
#include "util/number_text.h"

#include <math.h>
#include <stdlib.h>

struct shape_group {
    struct outcome **members;
    size_t count;
};

struct shape_groups {
    struct shape_group **items;
    size_t count;
    struct map by_names;
};

/* The candidates that agree on the keys of a join. */
struct match {
    const struct outcome *fastest; /* NULL if none is sound */
    const char *problem;           /* of the first, where the plugins differ */
    bool ambiguous;
};

struct join {
    const struct baseline *rule;
    struct strings keys;
    bool across_folders; /* so machines are meant to differ */
    bool same_plugin, both_gpu, by_cache, by_transfers, by_threads;
    struct map matches;
    struct arena arena;
    struct strbuf key;
};

static bool look_up(const void *context, const char *name, struct operand *value)
{
    const struct record *record = context;
    if (text_equal(name, "cache")) {
        *value = (struct operand){.number = NAN, .text = record->cache};
        return true;
    }
    if (text_equal(name, "threads")) {
        *value = (struct operand){.number = record->threads, .text = record->threads_setting};
        return !record->gpu;
    }
    const struct field *field = record_field(record, name);
    if (!field && (text_equal(name, TRANSFER_KEY) || text_equal(name, TRANSFER_NAME))) {
        *value = (struct operand){.number = NAN, .text = record->transfer_memory};
        return record->gpu;
    }
    if (field)
        *value = (struct operand){.number = field->number, .text = field->text};
    return field;
}

/* The fastest trial of a search that has the tuning which the rule names, or NULL. */
static struct outcome *named_trial(const struct outcome *search, const struct baseline *rule,
                                   struct arena *arena)
{
    const struct record **best = NULL;
    for (const struct record **trial = search->trials;
         trial && trial < search->trials + search->trial_count; trial++)
        if ((*trial)->status == STATUS_OK && baseline_bindings_hold(rule, look_up, *trial) &&
            !trial_is_suspect(search, *trial) &&
            (!best || (*trial)->seconds.median < (*best)->seconds.median))
            best = trial;
    if (!best)
        return NULL;
    const struct interval none = {NAN, NAN, NAN};
    struct outcome *outcome = arena_take(arena, 1, sizeof *outcome);
    *outcome = (struct outcome){.record = *best,
                                .experiment = search->experiment,
                                .key = search->key,
                                .rounds = best,
                                .round_count = 1,
                                .seconds = (*best)->seconds,
                                .with_transfers = (*best)->with_transfers,
                                .roof = {.share = NAN},
                                .metrics = (*best)->metrics,
                                .speedup = none,
                                .speedup_with_transfers = none};
    return outcome;
}

static struct outcome *as_candidate(struct outcome *outcome, const struct baseline *rule,
                                    struct arena *arena)
{
    const struct record *record = outcome->record;
    if (!baseline_takes_variant(rule, record->variant))
        return NULL;
    return baseline_bindings_hold(rule, look_up, record) ? outcome
                                                         : named_trial(outcome, rule, arena);
}

static void add_names(struct strbuf *key, const struct fields *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        strbuf_add(key, fields->items[i].name);
        key_add(key, fields->items[i].is_set ? "=" : "");
    }
    strbuf_add(key, "\n");
}

static void shapes_add(struct shape_groups *shapes, struct outcome *outcome)
{
    struct strbuf names = {0};
    key_add(&names, outcome->record->plugin);
    key_add(&names, outcome->record->gpu ? "gpu" : "cpu");
    add_names(&names, &outcome->record->params);
    add_names(&names, &outcome->record->tuning);
    struct shape_group *shape = map_get(&shapes->by_names, strbuf_text(&names));
    if (!shape) {
        shape = allocate_zeroed(1, sizeof *shape);
        *APPEND(shapes->items, shapes->count) = shape;
        map_put(&shapes->by_names, strbuf_text(&names), shape);
    }
    *APPEND(shape->members, shape->count) = outcome;
    strbuf_free(&names);
}

static void shapes_free(struct shape_groups *shapes)
{
    for (size_t i = 0; i < shapes->count; i++) {
        free(shapes->items[i]->members);
        free(shapes->items[i]);
    }
    free(shapes->items);
    map_free(&shapes->by_names);
}

static void add_join_keys(struct join *join, const struct fields *own, const struct fields *others,
                          bool change_problem)
{
    for (const struct field *field = own->items; field < own->items + own->count; field++) {
        const struct field *other = fields_find(others, field->name);
        if (other &&
            baseline_pairs_on(join->rule,
                              (struct shared_key){field->name, change_problem, join->same_plugin,
                                                  field->is_set, other->is_set}))
            strings_add(&join->keys, field->name);
    }
}

static struct join join_new(const struct baseline *rule, const struct record *subject,
                            const struct record *candidate)
{
    /* The core's keys mean the same for every plugin, and always have a value. */
    const struct shared_key cache = {"cache", true, true, true, true};
    const struct shared_key threads = {"threads", false, true, !subject->gpu, !candidate->gpu};
    struct join join = {
        .rule = rule,
        .same_plugin = text_equal(subject->plugin, candidate->plugin),
        .both_gpu = subject->gpu && candidate->gpu,
        .by_cache = baseline_pairs_on(rule, cache),
        .by_transfers = subject->gpu && candidate->gpu && !baseline_binds(rule, TRANSFER_KEY) &&
                        !baseline_binds(rule, TRANSFER_NAME),
        .by_threads = baseline_pairs_on(rule, threads),
    };
    add_join_keys(&join, &subject->params, &candidate->params, true);
    add_join_keys(&join, &subject->tuning, &candidate->tuning, false);
    return join;
}

static const char *join_key(struct join *join, const struct record *record, bool with_threads)
{
    strbuf_clear(&join->key);
    key_add(&join->key, join->across_folders ? "" : exact_text((double)record->machine).text);
    key_add(&join->key, join->both_gpu && !join->across_folders ? record_device_name(record) : "");
    key_add(&join->key, join->by_cache ? record->cache : "");
    key_add(&join->key, join->by_transfers ? record->transfer_memory : "");
    key_add(&join->key, with_threads ? record->threads_setting : "");
    for (size_t i = 0; i < join->keys.count; i++)
        key_add(&join->key, field_identity(record_field(record, join->keys.items[i])));
    return strbuf_text(&join->key);
}

static bool is_faster(const struct outcome *outcome, const struct outcome *than)
{
    return outcome && outcome_is_sound(outcome) &&
           (!than || outcome->seconds.median < than->seconds.median);
}

static void join_add(struct join *join, const struct outcome *candidate, bool with_threads)
{
    const char *key = join_key(join, candidate->record, with_threads);
    struct match *match = map_get(&join->matches, key);
    if (!match) {
        match = arena_take(&join->arena, 1, sizeof *match);
        map_put(&join->matches, key, match);
    }
    if (is_faster(candidate, match->fastest))
        match->fastest = candidate;
    if (join->same_plugin)
        return;
    /* Another plugin may sweep a size that the subject lacks. Its fastest would be its smallest. */
    strbuf_clear(&join->key);
    key_add_params(&join->key, candidate->record);
    if (!match->problem)
        match->problem = arena_copy(&join->arena, strbuf_text(&join->key));
    match->ambiguous |= !text_equal(match->problem, strbuf_text(&join->key));
}

static void join_shapes(const struct baseline *rule, const struct shape_group *subjects,
                        const struct shape_group *candidates, bool across_folders)
{
    struct join join = join_new(rule, subjects->members[0]->record, candidates->members[0]->record);
    join.across_folders = across_folders;
    for (size_t i = 0; i < candidates->count; i++) {
        join_add(&join, candidates->members[i], false);
        if (join.by_threads)
            join_add(&join, candidates->members[i], true);
    }
    for (size_t i = 0; i < subjects->count; i++) {
        struct outcome *subject = subjects->members[i];
        const struct match *match =
            map_get(&join.matches, join_key(&join, subject->record, join.by_threads));
        /* A serial baseline has one thread count for all. */
        if (!match && join.by_threads)
            match = map_get(&join.matches, join_key(&join, subject->record, false));
        if (match && !match->ambiguous && is_faster(match->fastest, subject->baseline))
            subject->baseline = match->fastest;
    }
    strings_free(&join.keys);
    map_free(&join.matches);
    arena_free(&join.arena);
    strbuf_free(&join.key);
}

static struct interval from_host_memory(const struct outcome *outcome)
{
    return outcome->record->gpu ? outcome->with_transfers : outcome->seconds;
}

static void set_speedups(struct outcome *outcome)
{
    const struct outcome *baseline = outcome->baseline;
    if (baseline->record == outcome->record) {
        outcome->baseline = outcome;
        outcome->speedup = (struct interval){1, 1, 1};
        if (isfinite(outcome->with_transfers.median))
            outcome->speedup_with_transfers = outcome->speedup;
        return;
    }
    outcome->speedup = interval_ratio(baseline->seconds, outcome->seconds);
    if (outcome->record->gpu || baseline->record->gpu)
        outcome->speedup_with_transfers =
            interval_ratio(from_host_memory(baseline), from_host_memory(outcome));
}

static void match_among(const struct study *study, const struct study_part *part,
                        bool across_folders, struct arena *arena)
{
    const struct baseline *rule = &part->experiment->baseline;
    const struct study_part *source = study_part(study, baseline_source(part->experiment));
    struct shape_groups subjects = {0};
    struct shape_groups candidates = {0};
    for (size_t i = 0; source && i < source->outcome_count; i++) {
        struct outcome *candidate = as_candidate(&source->outcomes[i], rule, arena);
        if (candidate)
            shapes_add(&candidates, candidate);
    }
    for (size_t i = 0; i < part->outcome_count; i++)
        if (outcome_is_ok(&part->outcomes[i]))
            shapes_add(&subjects, &part->outcomes[i]);
    for (size_t s = 0; s < subjects.count; s++)
        for (size_t c = 0; c < candidates.count; c++)
            join_shapes(rule, subjects.items[s], candidates.items[c], across_folders);
    for (size_t i = 0; i < part->outcome_count; i++)
        if (part->outcomes[i].baseline)
            set_speedups(&part->outcomes[i]);
    shapes_free(&subjects);
    shapes_free(&candidates);
}

void match_baselines(const struct study *study, const struct study_part *part, struct arena *arena)
{
    match_among(study, part, false, arena);
}

static struct study_part *without_baselines(const struct study_part *part, struct baseline rule,
                                            struct arena *arena)
{
    struct outline_experiment *experiment = arena_take(arena, 1, sizeof *experiment);
    *experiment = *part->experiment;
    experiment->baseline = rule;
    struct study_part *copy = arena_take(arena, 1, sizeof *copy);
    *copy = (struct study_part){experiment,
                                arena_take(arena, part->outcome_count, sizeof *copy->outcomes),
                                part->outcome_count};
    for (size_t i = 0; i < part->outcome_count; i++) {
        struct outcome *outcome = &copy->outcomes[i];
        *outcome = part->outcomes[i];
        outcome->experiment = experiment;
        outcome->baseline = NULL;
        outcome->speedup = outcome->speedup_with_transfers = (struct interval){NAN, NAN, NAN};
    }
    return copy;
}

const struct study_part *part_against(const struct study_part *part, struct baseline rule,
                                      const struct study *source, bool across_folders,
                                      struct arena *arena)
{
    struct study_part *copy = without_baselines(part, rule, arena);
    match_among(source, copy, across_folders, arena);
    return copy;
}

const struct study_part *part_against_twins(const struct study_part *part,
                                            const struct study *source, struct arena *arena)
{
    struct study_part *copy = without_baselines(part, (struct baseline){0}, arena);
    const struct study_part *twins = study_part(source, part->experiment->name);
    struct map by_key = {0};
    for (size_t i = 0; twins && i < twins->outcome_count; i++)
        if (outcome_is_sound(&twins->outcomes[i]))
            map_put(&by_key, twins->outcomes[i].key, &twins->outcomes[i]);
    for (struct outcome *own = copy->outcomes; own < copy->outcomes + copy->outcome_count; own++)
        if (outcome_is_ok(own) && (own->baseline = map_get(&by_key, own->key)))
            set_speedups(own);
    map_free(&by_key);
    return copy;
}

const struct outcome *outcome_against(const struct outcome *outcome, const struct outcome *baseline,
                                      struct arena *arena)
{
    struct outcome *copy = arena_take(arena, 1, sizeof *copy);
    *copy = *outcome;
    copy->baseline = baseline;
    set_speedups(copy);
    return copy;
}

static char *label_baseline(const struct outcome *outcome,
                            char *(*label_of)(const struct outcome *))
{
    struct strbuf label = {0};
    const struct outcome *baseline = outcome->baseline;
    if (!baseline)
        return strbuf_take(&label);
    if (!text_equal(baseline->experiment->name, outcome->experiment->name))
        strbuf_format(&label, "%s:", baseline->experiment->name);
    char *own = label_of(baseline);
    strbuf_add(&label, own);
    free(own);
    const struct baseline *rule = &outcome->experiment->baseline;
    for (size_t i = 0; i < rule->binding_count; i++)
        if (!text_equal(rule->bindings[i].key, "threads"))
            strbuf_format(&label, ", %s=%s", rule->bindings[i].key, rule->bindings[i].text);
    return strbuf_take(&label);
}

char *outcome_baseline_label(const struct outcome *outcome)
{
    return label_baseline(outcome, outcome_label);
}

char *outcome_baseline_line_label(const struct outcome *outcome)
{
    return label_baseline(outcome, outcome_line_label);
}
