#include "results/study.h"

#include "results/identity.h"
#include "results/pooling.h"
#include "results/speedups.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/scan.h"
#include "util/stats.h"

#include <math.h>
#include <string.h>

enum {
    MOST_PICK_BYTES = 16
};

struct study_storage {
    struct arena arena;
    struct map parts; /* by the experiment's name */
};

/* The records of one case, in the file's order. */
struct gathering {
    const struct outline_experiment *experiment;
    size_t experiment_rank;
    const char *key;
    const struct record **records;
    size_t count;
};

struct ranked_experiment {
    const struct outline_experiment *experiment;
    size_t rank;
};

struct gatherer {
    struct arena *arena;
    struct gathering **cases;
    size_t count;
    struct map by_identity, experiments;
    struct strbuf key;
};

static const struct ranked_experiment *rank_experiment(struct gatherer *gatherer,
                                                       const struct outline_experiment *experiment)
{
    struct ranked_experiment *ranked = arena_take(gatherer->arena, 1, sizeof *ranked);
    *ranked = (struct ranked_experiment){experiment, gatherer->experiments.count};
    map_put(&gatherer->experiments, experiment->name, ranked);
    return ranked;
}

/* For records whose experiment config.ini does not describe. */
static const struct outline_experiment *infer_experiment(const struct record *record,
                                                         struct arena *arena)
{
    struct outline_experiment *experiment = arena_take(arena, 1, sizeof *experiment);
    experiment->name = experiment->title = arena_copy(arena, record->experiment);
    experiment->plugin = arena_copy(arena, record->plugin);
    experiment->axes = arena_take(arena, record->params.count, sizeof *experiment->axes);
    for (size_t i = 0; i < record->params.count; i++) {
        if (!record->params.items[i].is_set)
            continue;
        char **name = arena_take(arena, 1, sizeof *name);
        *name = arena_copy(arena, record->params.items[i].name);
        experiment->axes[experiment->axis_count++].keys = (struct strings){name, 1};
    }
    return experiment;
}

/* Within a folder, unlike across them, every parameter tells cases apart. */
static void gather(struct gatherer *gatherer, const struct record *record)
{
    struct strbuf *key = &gatherer->key;
    strbuf_clear(key);
    key_add_case(key, record);
    const size_t case_length = key->length;
    key_add_params(key, record);
    struct gathering *gathering = map_get(&gatherer->by_identity, strbuf_text(key));
    if (!gathering) {
        const struct ranked_experiment *ranked =
            map_get(&gatherer->experiments, record->experiment);
        if (!ranked)
            ranked = rank_experiment(gatherer, infer_experiment(record, gatherer->arena));
        gathering = arena_take(gatherer->arena, 1, sizeof *gathering);
        map_put(&gatherer->by_identity, strbuf_text(key), gathering);
        key->bytes[case_length] = '\0';
        *gathering = (struct gathering){.experiment = ranked->experiment,
                                        .experiment_rank = ranked->rank,
                                        .key = arena_copy(gatherer->arena, strbuf_text(key))};
        *APPEND(gatherer->cases, gatherer->count) = gathering;
    }
    *APPEND(gathering->records, gathering->count) = record;
}

static int by_plan(const void *first, const void *second)
{
    const struct gathering *a = *(struct gathering *const *)first;
    const struct gathering *b = *(struct gathering *const *)second;
    if (a->experiment_rank != b->experiment_rank)
        return ORDER(a->experiment_rank, b->experiment_rank);
    const int order = ORDER(fmax(a->records[0]->place, -1), fmax(b->records[0]->place, -1));
    return order ? order : ORDER(a->records[0], b->records[0]);
}

static struct outcome outcome_of(const struct gathering *gathering, struct arena *arena)
{
    const struct interval none = {NAN, NAN, NAN};
    struct outcome outcome = {.experiment = gathering->experiment,
                              .key = gathering->key,
                              .seconds = none,
                              .with_transfers = none,
                              .mean_seconds = NAN,
                              .roof = {.share = NAN},
                              .speedup = none,
                              .speedup_with_transfers = none};
    outcome.trials = arena_take(arena, gathering->count, sizeof(struct record *));
    for (size_t i = 0; i < gathering->count; i++)
        if (gathering->records[i]->phase == PHASE_SEARCH)
            outcome.trials[outcome.trial_count++] = gathering->records[i];
    outcome.rounds = outcome.trials + outcome.trial_count;
    for (size_t i = 0; i < gathering->count; i++)
        if (gathering->records[i]->phase != PHASE_SEARCH)
            outcome.rounds[outcome.round_count++] = gathering->records[i];
    outcome.suspect_trials = arena_take(arena, outcome.trial_count, sizeof(struct record *));
    for (size_t i = 0; i < outcome.trial_count; i++)
        if (outcome.trials[i]->suspect)
            outcome.suspect_trials[outcome.suspect_trial_count++] = outcome.trials[i];
    pool_records(&outcome, arena);
    return outcome;
}

static void make_outcomes(struct study *study)
{
    const struct results *results = study->results;
    struct gatherer gatherer = {.arena = &study->storage->arena};
    for (size_t i = 0; i < results->outline->experiment_count; i++)
        rank_experiment(&gatherer, &results->outline->experiments[i]);
    for (size_t i = 0; i < results->record_count; i++)
        gather(&gatherer, &results->records[i]);
    map_free(&gatherer.by_identity);
    map_free(&gatherer.experiments);
    strbuf_free(&gatherer.key);

    if (gatherer.count)
        qsort(gatherer.cases, gatherer.count, sizeof(struct gathering *), by_plan);
    study->outcomes = allocate_zeroed(gatherer.count, sizeof *study->outcomes);
    for (size_t i = 0; i < gatherer.count; i++) {
        study->outcomes[study->outcome_count++] = outcome_of(gatherer.cases[i], gatherer.arena);
        free(gatherer.cases[i]->records);
    }
    free(gatherer.cases);
}

static void mark_shared_counts(const struct study_part *part)
{
    struct map counted = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (struct outcome *outcome = part->outcomes;
             outcome < part->outcomes + part->outcome_count; outcome++) {
            const struct record *record = outcome->record;
            char *key = format_text("%s %d", record->variant, record->threads);
            if (pass == 0 && strspn(record->threads_setting, DIGITS))
                map_put(&counted, key, outcome);
            outcome->shares_count =
                text_equal(record->threads_setting, "all") && map_get(&counted, key);
            free(key);
        }
    }
    map_free(&counted);
}

static void make_parts(struct study *study)
{
    struct study_part *part = NULL;
    for (size_t i = 0; i < study->outcome_count; i++) {
        struct outcome *outcome = &study->outcomes[i];
        if (!part || part->experiment != outcome->experiment) {
            part = APPEND(study->parts, study->part_count);
            *part = (struct study_part){outcome->experiment, outcome, 0};
        }
        part->outcome_count++;
    }
    for (size_t i = 0; i < study->part_count; i++) {
        map_put(&study->storage->parts, study->parts[i].experiment->name, &study->parts[i]);
        mark_shared_counts(&study->parts[i]);
    }
}

static size_t count_missing(const struct results *results)
{
    long long missing = results->run.case_count;
    for (size_t i = 0; i < results->record_count && missing > 0; i++)
        missing -= results->records[i].phase != PHASE_SEARCH;
    return missing > 0 ? (size_t)missing : 0;
}

struct study *study_new(const struct results *results)
{
    struct study *study = allocate_zeroed(1, sizeof *study);
    study->results = results;
    study->storage = allocate_zeroed(1, sizeof *study->storage);
    study->missing_records = count_missing(results);
    make_outcomes(study);
    make_parts(study);
    for (size_t i = 0; i < study->part_count; i++)
        match_baselines(study, &study->parts[i], &study->storage->arena);
    return study;
}

void study_free(struct study *study)
{
    if (!study)
        return;
    arena_free(&study->storage->arena);
    map_free(&study->storage->parts);
    free(study->storage);
    free(study->parts);
    free(study->outcomes);
    free(study);
}

const struct study_part *study_part(const struct study *study, const char *experiment)
{
    return map_get(&study->storage->parts, experiment);
}

bool outcome_is_among(const struct outcome *outcome, const struct outcome_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == outcome)
            return true;
    return false;
}

bool outcome_is_compared(const struct outcome *outcome)
{
    return outcome->baseline && outcome->baseline != outcome;
}

bool outcome_is_ok(const struct outcome *outcome)
{
    return outcome->record->status == STATUS_OK;
}

bool outcome_is_sound(const struct outcome *outcome)
{
    return outcome_is_ok(outcome) && !outcome->suspect;
}

static bool same_tuning(const struct record *a, const struct record *b)
{
    bool same = a->tuning.count == b->tuning.count;
    for (size_t i = 0; same && i < a->tuning.count; i++)
        same = text_equal(a->tuning.items[i].text, b->tuning.items[i].text);
    return same;
}

bool trial_is_suspect(const struct outcome *search, const struct record *trial)
{
    bool found = search->suspect;
    for (size_t i = 0; !found && i < search->suspect_trial_count; i++)
        found = same_tuning(search->suspect_trials[i], trial);
    return found;
}

static double median_of_first_calls(const struct outcome *outcome, bool of_preparation)
{
    double *times = allocate_zeroed(outcome->round_count, sizeof *times);
    size_t count = 0;
    for (size_t i = 0; i < outcome->round_count; i++) {
        const struct record *round = outcome->rounds[i];
        times[count] = of_preparation ? round->prepare_seconds : round->first_call_seconds;
        count += !round->warm_start && round->first_call_seconds > 0 && times[count] >= 0;
    }
    const double median = median_of(times, count);
    free(times);
    return median;
}

double outcome_first_call(const struct outcome *outcome)
{
    return median_of_first_calls(outcome, false);
}

double outcome_first_preparation(const struct outcome *outcome)
{
    return median_of_first_calls(outcome, true);
}

double outcome_host_seconds(const struct outcome *outcome)
{
    double *times = allocate_zeroed(outcome->round_count, sizeof *times);
    size_t count = 0;
    for (size_t i = 0; i < outcome->round_count; i++) {
        times[count] = outcome->rounds[i]->enqueue_seconds;
        count += times[count] > 0;
    }
    const double median = median_of(times, count);
    free(times);
    return median;
}

const struct kernel_list *outcome_kernels(const struct outcome *outcome)
{
    const struct kernel_list *best = &outcome->record->kernels;
    for (size_t i = 0; i < outcome->round_count && !kernel_list_is_whole(best); i++)
        if (outcome->rounds[i]->kernels.is_known)
            best = &outcome->rounds[i]->kernels;
    return best;
}

const struct record *outcome_sampled_round(const struct outcome *outcome)
{
    return outcome->round_count ? outcome->rounds[0] : outcome->record;
}

bool outcome_has_counters(const struct outcome *outcome)
{
    return fields_find(&outcome->metrics, METRIC_BUSY_THREADS) ||
           fields_find(&outcome->metrics, METRIC_DRAM_BYTES) ||
           fields_find(&outcome->metrics, METRIC_ACTIVE_CYCLES) ||
           fields_find(&outcome->metrics, METRIC_COUNTED_FLOPS);
}

bool outcome_is_profiled(const struct outcome *outcome)
{
    return outcome_has_counters(outcome) || outcome_sampled_round(outcome)->lines.count;
}

struct strings outcome_warnings(const struct outcome *outcome)
{
    struct strings warnings = {0};
    struct map seen = {0};
    for (size_t round = 0; round < outcome->round_count; round++) {
        const struct strings *own = &outcome->rounds[round]->warnings;
        for (size_t i = 0; i < own->count; i++) {
            if (!map_get(&seen, own->items[i]))
                strings_add(&warnings, own->items[i]);
            map_put(&seen, own->items[i], own);
        }
    }
    map_free(&seen);
    return warnings;
}

struct short_text threads_text(const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    const char *setting = text_equal(record->threads_setting, "best") ? "best: "
                          : outcome->shares_count                     ? "all: "
                                                                      : "";
    struct short_text out;
    if (record_working_threads(record) < record->threads)
        snprintf(out.text, sizeof out.text, "%s%d of %d", setting, record->threads_worked,
                 record->threads);
    else
        snprintf(out.text, sizeof out.text, "%s%d", setting, record->threads);
    return out;
}

struct short_text pick_text(const struct record *record)
{
    const char *text = !record->picked.count ? ""
                       : *record->library    ? record->library
                                             : record->picked.items[0].text;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.*s",
             (int)fmin(MOST_PICK_BYTES, (double)strspn(text, LETTERS DIGITS "_-.+")), text);
    return out;
}

struct short_text manner_text(const struct outcome *outcome)
{
    const int threads = outcome->record->threads;
    struct short_text out = pick_text(outcome->record);
    const size_t length = strlen(out.text);
    if (threads)
        snprintf(out.text + length, sizeof out.text - length, "%s%.20s thread%s",
                 length ? ", " : "", threads_text(outcome).text, plural(threads));
    return out;
}

char *outcome_label(const struct outcome *outcome)
{
    const struct short_text manner = manner_text(outcome);
    return format_text("%s%s%s", outcome->record->variant, *manner.text ? ", " : "", manner.text);
}

char *outcome_line_label(const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    if (!record->threads)
        return copy_text(record->variant);
    if (text_equal(record->threads_setting, "best"))
        return format_text("%s, best threads", record->variant);
    return format_text("%s, %s thread%s", record->variant, threads_text(outcome).text,
                       plural(record->threads));
}
