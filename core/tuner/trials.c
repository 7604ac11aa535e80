#include "tuner/search.h"

#include "supervisor/case_json.h"
#include "tuner/compile_queue.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/paths.h"

/* Two samples both this far behind the best median end a trial. */
#define CLEAR_LOSER 1.15
/* The default search goes on at least this long, so that a cheap space is tried whole. */
#define LEAST_SEARCH_SECONDS 2.0

enum {
    /* Choices made this far ahead of the results are nearly blind. */
    MOST_AHEAD_WHEN_GUIDED = 15,
    /* While nothing works, a search outlasts its time until it has tried this many. */
    FRUITLESS_TRIALS = 12
};

json_t *search_request(struct search *search, uint64_t point)
{
    json_t *request =
        case_request(search->run->host, search->one, space_values(&search->space, point));
    put_flag(request, "searching", true);
    put_flag(request, "energy", search->by_energy);
    return request;
}

double search_cost(const struct search *search, const json_t *reply)
{
    const double cost = search->by_energy ? get_number(reply, "joules")
                                          : get_number(json_object_get(reply, "seconds"), "median");
    return reply_is_ok(reply) && cost > 0 ? cost : INFINITY;
}

static struct trial *trial_at(struct search *search, uint64_t point)
{
    const bool is_repeat = chooser_knows(&search->chooser, point);
    for (size_t i = 0; is_repeat && i < search->trial_count; i++)
        if (search->trials[i].point == point)
            return &search->trials[i];
    return APPEND(search->trials, search->trial_count);
}

void search_learn(struct search *search, uint64_t point, json_t *reply)
{
    /* Without a sensor the very first result has no energy, and the search goes by time. */
    if (reply_is_ok(reply) && !isfinite(search->best_cost) && isnan(get_number(reply, "joules")))
        search->by_energy = false;
    const double cost = search_cost(search, reply);
    const double fastest = get_number(json_object_get(reply, "seconds"), "min");
    *trial_at(search, point) =
        (struct trial){point, cost, search->by_energy || !isfinite(cost) ? cost : fastest};
    chooser_learn(&search->chooser, point, cost);
    search->best_cost = fmin(search->best_cost, cost);
    if (!reply_is_ok(reply) &&
        (!search->failure || (reply_failed(reply) && !reply_failed(search->failure)))) {
        json_decref(search->failure);
        search->failure = reply_new(get_text(reply, "status"), get_text(reply, "message"));
    }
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
    const double spare =
        fmax(1, get_number(json_object_get(search->run->host, "cpu"), "cores") - 1);
    return !has_cache                              ? 0
           : search->chooser.strategy == TUNE_AUTO ? (size_t)fmin(spare, MOST_AHEAD_WHEN_GUIDED)
                                                   : (size_t)spare;
}

static json_t *measure(struct search *search, uint64_t point)
{
    json_t *request = search_request(search, point);
    if (search->chooser.strategy == TUNE_AUTO && !search->by_energy &&
        !search_is_baseline(search, point))
        put_number(request, "give_up_above", CLEAR_LOSER * search->best_cost);
    json_t *reply = run_measure(search->run, search->one, request);
    json_decref(request);
    return reply;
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
    search_learn(search, point, reply);
    search->is_impossible = get_flag(reply, "in_setup");
    return run_store(search->run, search->one, space_values(&search->space, point), 0, "search",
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
        for (uint64_t point = 0; queue.count < queue.capacity && propose(search, &agenda, &point);)
            compile_queue_push(&queue, point);
        if (queue.count == 0 ||
            (search->trial_count >= least_trials && is_out_of_time(search, &agenda)))
            break;
        show_progress(search, &agenda);
        goes_on = try_next(search, &queue);
    }
    compile_queue_close(&queue);
    free(agenda.musts);
    return goes_on;
}
