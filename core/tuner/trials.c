/* The first part of a search: tries configurations until its budget is spent. */
#include "tuner/search.h"

#include "protocol/metrics.h"
#include "supervisor/case_json.h"
#include "tuner/compile_queue.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/paths.h"

#include <math.h>

/* A trial whose first samples are all this far behind the best median ends there. */
#define CLEAR_LOSER 1.15
/* A GPU's times are steady, and the play-off measures the fastest again. */
#define GPU_TRIAL_SECONDS 0.010
/* The default search goes on at least this long, so that a cheap space is tried whole. */
#define LEAST_SEARCH_SECONDS 2.0

enum {
    /* Choices made this far ahead of the results are nearly blind. */
    MOST_AHEAD_WHEN_GUIDED = 15,
    /* While nothing works, a search outlasts its time until it has tried this many. */
    FRUITLESS_TRIALS = 12
};

struct trial_summary trial_summary(uint64_t point, const json_t *reply)
{
    return (struct trial_summary){.point = point,
                                  .status = reply_status(reply),
                                  .message = reply_message(reply),
                                  .seconds = reply_seconds(reply),
                                  .min_seconds = reply_min_seconds(reply),
                                  .joules = get_metric(reply, METRIC_JOULES),
                                  .is_suspect = reply_is_suspect(reply)};
}

struct request search_request(struct search *search, uint64_t point)
{
    struct request request = case_request(REQUEST_MEASURE, search->run->host, search->one,
                                          space_values(&search->space, point));
    request.one.searching = request.one.timing.is_brief = true;
    request.one.timing.energy = search->by_energy;
    return request;
}

double search_cost(const struct search *search, struct trial_summary trial)
{
    const double cost = search->by_energy ? trial.joules : trial.seconds;
    return trial.status == STATUS_OK && cost > 0 ? cost : INFINITY;
}

static struct trial *trial_at(struct search *search, uint64_t point)
{
    const bool is_repeat = chooser_knows(&search->chooser, point);
    for (size_t i = 0; is_repeat && i < search->trial_count; i++)
        if (search->trials[i].point == point)
            return &search->trials[i];
    return APPEND(search->trials, search->trial_count);
}

void search_learn(struct search *search, struct trial_summary trial)
{
    /* Without a sensor the very first result has no energy, and the search goes by time. */
    if (trial.status == STATUS_OK && !isfinite(search->best_cost) && isnan(trial.joules))
        search->by_energy = false;
    const double cost = search_cost(search, trial);
    *trial_at(search, trial.point) = (struct trial){
        trial.point, cost, search->by_energy || !isfinite(cost) ? cost : trial.min_seconds,
        trial.is_suspect};
    chooser_learn(&search->chooser, trial.point, trial.is_suspect ? INFINITY : cost);
    search->best_cost = fmin(search->best_cost, cost);
    if (trial.status != STATUS_OK &&
        (search->failure == STATUS_OK ||
         (status_failed(trial.status) && !status_failed(search->failure)))) {
        free(search->failure_message);
        search->failure = trial.status;
        search->failure_message = copy_text(trial.message);
    }
}

bool search_has_alternative(const struct search *search, uint64_t point)
{
    for (const struct trial *trial = search->trials; trial < search->trials + search->trial_count;
         trial++)
        if (trial->point != point && isfinite(trial->cost) && !trial->is_suspect)
            return true;
    return false;
}

struct agenda {
    uint64_t *musts;
    size_t must_count;
    size_t most;
    double least_seconds, most_seconds, start;
};

static struct agenda make_agenda(struct search *search)
{
    const struct settings *settings = &search->one->experiment->settings;
    struct agenda agenda = {.most = chooser_usual_budget(&search->chooser),
                            .most_seconds = INFINITY,
                            .start = seconds_now()};
    if (settings->tune_count > 0) {
        agenda.most = (size_t)settings->tune_count;
    } else if (settings->tune_seconds > 0) {
        agenda.most = SIZE_MAX;
        agenda.most_seconds = settings->tune_seconds;
    } else if (settings->tune_strategy == TUNE_AUTO) {
        agenda.least_seconds = LEAST_SEARCH_SECONDS;
    }
    agenda.musts = search_baselines(search, &agenda.must_count);
    /* The plugin's own default is a good first guess, and a search should never do worse. */
    json_t *defaults = case_tuning(search->one, search->one->values);
    uint64_t point = 0;
    if (settings->tune_strategy == TUNE_AUTO && space_find(&search->space, defaults, &point))
        *APPEND(agenda.musts, agenda.must_count) = point;
    json_decref(defaults);
    return agenda;
}

static bool is_out_of_time(const struct search *search, const struct agenda *agenda)
{
    return agenda->must_count == 0 &&
           (isfinite(search->best_cost) || search->trial_count >= FRUITLESS_TRIALS) &&
           seconds_now() - agenda->start >= agenda->most_seconds;
}

static bool propose(struct search *search, struct agenda *agenda, uint64_t *point)
{
    while (agenda->must_count > 0)
        if (chooser_take(&search->chooser, *point = agenda->musts[--agenda->must_count]))
            return true;
    const bool has_budget = search->chooser.count < agenda->most ||
                            seconds_now() - agenda->start < agenda->least_seconds;
    return has_budget && !is_out_of_time(search, agenda) && chooser_next(&search->chooser, point);
}

static size_t compilers_for(const struct search *search)
{
    char *cache = search->one->variant->compiled ? path_of_cache("kernels") : NULL;
    const bool has_cache = cache != NULL;
    free(cache);
    /* One core is left to the worker that measures. */
    const double spare = fmax(1, search->run->host->cpu.cores - 1);
    return !has_cache                              ? 0
           : search->chooser.strategy == TUNE_AUTO ? (size_t)fmin(spare, MOST_AHEAD_WHEN_GUIDED)
                                                   : (size_t)spare;
}

static bool is_on_true_gpu(const struct search *search)
{
    return search->one->variant->gpu && search->run->host->gpu.is_true_gpu;
}

static json_t *measure(struct search *search, uint64_t point)
{
    struct request request = search_request(search, point);
    request.one.timing.is_baseline = search_is_baseline(search, point);
    if (!request.one.timing.is_baseline)
        request.one.spills_below = search->one->experiment->settings.spills_below;
    if (search->chooser.strategy == TUNE_AUTO && !search->by_energy &&
        !request.one.timing.is_baseline) {
        request.one.timing.give_up_above = CLEAR_LOSER * search->best_cost;
        if (is_on_true_gpu(search))
            request.one.timing.max_time = fmin(request.one.timing.max_time, GPU_TRIAL_SECONDS);
    }
    return run_measure(search->run, search->one, request);
}

static void show_progress(const struct search *search, const struct agenda *agenda)
{
    struct progress *progress = &search->run->progress;
    const double most = search->space.listed
                            ? fmin((double)agenda->most, (double)search->space.listed_count)
                            : (double)agenda->most;
    progress->part = fmin(0.95, fmax((double)search->trial_count / most,
                                     (seconds_now() - agenda->start) / agenda->most_seconds));
    char *text = case_text(search->one);
    progress_show(progress, "%s: %s, configuration %zu", search->one->experiment->name, text,
                  search->trial_count + 1);
    free(text);
}

static bool try_next(struct search *search, struct compile_queue *queue)
{
    uint64_t point = 0;
    json_t *reply = compile_queue_pop(queue, &point);
    if (reply_is_ok(reply)) {
        json_decref(reply);
        reply = measure(search, point);
    }
    if (!reply)
        return false;
    search_learn(search, trial_summary(point, reply));
    search->is_impossible = reply_ended_in_setup(reply);
    return run_store(search->run, search->one, space_values(&search->space, point), 0, PHASE_SEARCH,
                     reply);
}

bool search_try_configurations(struct search *search)
{
    struct agenda agenda = make_agenda(search);
    const size_t least_trials = agenda.must_count;
    struct compile_queue queue;
    compile_queue_open(&queue, &search->space, search->run->host, compilers_for(search));
    bool goes_on = true;
    while (goes_on && !search->is_impossible) {
        /* A compiler would disturb the times of a CPU, so there they work in batches. */
        const bool is_gpu = is_on_true_gpu(search), refills = is_gpu || queue.count == 0;
        for (uint64_t point = 0;
             refills && queue.count < queue.capacity && propose(search, &agenda, &point);)
            compile_queue_push(&queue, point);
        if (!is_gpu)
            compile_queue_finish(&queue);
        if (queue.count == 0 ||
            (search->trial_count >= least_trials && is_out_of_time(search, &agenda)))
            break;
        show_progress(search, &agenda);
        /* Some configurations compile ten times as long as others. */
        if (search->chooser.strategy == TUNE_AUTO && search->trial_count >= least_trials)
            compile_queue_promote_finished(&queue);
        goes_on = try_next(search, &queue);
    }
    compile_queue_close(&queue);
    free(agenda.musts);
    return goes_on;
}
