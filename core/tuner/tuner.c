#include "tuner/tuner.h"

#include "supervisor/case_json.h"
#include "tuner/search.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/number_text.h"

enum {
    /* A winner that fails its full measurement gives way to the next best, until this many have. */
    MOST_WINNERS = 4
};

/* Only what a search needs of a record, since a space may have thousands. */
static json_t *trial_summary(const json_t *record)
{
    static const char *const kept[] = {"tuning",  "status", "message",
                                       "seconds", "joules", "search"};
    json_t *summary = json_object();
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        json_object_set(summary, kept[i], json_object_get(record, kept[i]));
    return summary;
}

/* A winner that fails in any round is still measured in the others, but not recommended. */
static void note_final(struct run *run, const struct plan_case *one, const json_t *record)
{
    const struct short_text key = run_key(run, one);
    json_t *won = json_object_get(run->winners, key.text);
    if (!won && reply_is_ok(record))
        json_object_set_new(run->winners, key.text, trial_summary(record));
    else if (won && reply_failed(record))
        put_flag(won, "failed", true);
}

void tuner_recall(struct run *run, const struct plan_case *one, json_t *record)
{
    const struct short_text key = run_key(run, one);
    if (text_equal(get_text(record, "phase"), "final")) {
        json_object_del(run->trials, key.text);
        note_final(run, one, record);
        return;
    }
    if (!json_object_get(run->trials, key.text))
        json_object_set_new(run->trials, key.text, json_array());
    json_array_append_new(json_object_get(run->trials, key.text), trial_summary(record));
}

static void recall_trials(struct search *search)
{
    size_t index = 0;
    json_t *record = NULL;
    const struct short_text key = run_key(search->run, search->one);
    json_array_foreach (json_object_get(search->run->trials, key.text), index, record) {
        uint64_t point = 0;
        if (space_find(&search->space, json_object_get(record, "tuning"), &point))
            search_learn(search, point, record);
    }
    json_object_del(search->run->trials, key.text);
}

static json_t *summarise(const struct search *search, double seconds)
{
    static const char *const strategies[] = {
        [TUNE_AUTO] = "auto", [TUNE_EXHAUSTIVE] = "exhaustive", [TUNE_RANDOM] = "random"};
    const struct space *space = &search->space;
    return json_pack("{ss ss so sI sf sO}", "strategy", strategies[search->chooser.strategy],
                     "objective", search->by_energy ? "energy" : "time", "space",
                     space->listed ? json_integer((json_int_t)space->listed_count) : json_null(),
                     "tried", (json_int_t)search->trial_count, "seconds", seconds, "ties",
                     search->ties);
}

static json_t *explain_no_winner(const struct search *search)
{
    if (!search->failure)
        return reply_new("skipped", search->space.points == UINT64_MAX
                                        ? "the tuning space has over 2^64 configurations"
                                        : "no configuration that `where` allows was found");
    if (search->is_impossible)
        return json_copy(search->failure);
    char *message = format_text("none of %zu configurations worked: %s", search->trial_count,
                                get_text(search->failure, "message"));
    json_t *reply = reply_new(get_text(search->failure, "status"), message);
    free(message);
    return reply;
}

/* The figure comes from a measurement of its own, which had no part in choosing the winner. */
static json_t *measure_winner(struct search *search)
{
    json_t *request =
        case_request(search->run->host, search->one, space_values(&search->space, search->winner));
    json_t *reply = run_measure(search->run, search->one, request);
    json_decref(request);
    return reply;
}

static bool store_winner(struct search *search, int round, json_t *reply, json_t *summary)
{
    const union value *values = space_values(&search->space, search->winner);
    if (!reply)
        return false;
    json_object_set(reply, "search", summary);
    json_object_set_new(reply, "tuning", case_tuning(search->one, values));
    note_final(search->run, search->one, reply);
    return run_store(search->run, search->one, values, round, "final", reply);
}

static bool search_and_store(struct search *search)
{
    const double start = seconds_now();
    recall_trials(search);
    if (search->space.points != UINT64_MAX && !search_try_configurations(search))
        return false;
    for (int attempt = 1; search_play_off(search); attempt++) {
        if (!isfinite(search->best_cost))
            return run_store(search->run, search->one, search->one->values, 0, "final",
                             explain_no_winner(search));
        const double seconds = seconds_now() - start;
        json_t *reply = measure_winner(search);
        if (!reply_failed(reply) || attempt == MOST_WINNERS) {
            json_t *summary = summarise(search, seconds);
            const bool goes_on = store_winner(search, 0, reply, summary);
            json_decref(summary);
            return goes_on;
        }
        search_learn(search, search->winner, reply);
        json_array_clear(search->ties);
        if (!run_store(search->run, search->one, space_values(&search->space, search->winner), 0,
                       "search", reply))
            break;
    }
    return false;
}

static bool measure_winner_again(struct search *search, int round)
{
    struct run *run = search->run;
    const json_t *won = json_object_get(run->winners, run_key(run, search->one).text);
    if (!won || !space_find(&search->space, json_object_get(won, "tuning"), &search->winner))
        return run_store(run, search->one, search->one->values, round, "final",
                         reply_new("skipped", "the search found no configuration that works"));
    json_t *summary = json_incref(json_object_get(won, "search"));
    const bool goes_on = store_winner(search, round, measure_winner(search), summary);
    json_decref(summary);
    return goes_on;
}

bool tuner_run(struct run *run, const struct plan_case *one, int round)
{
    const struct settings *settings = &one->experiment->settings;
    struct search search = {.run = run,
                            .one = one,
                            .best_cost = INFINITY,
                            .by_energy = settings->tune_energy,
                            .ties = json_array()};
    space_open(&search.space, one);
    chooser_open(&search.chooser, &search.space, settings->tune_strategy, settings->seed);
    const bool goes_on =
        round == 0 ? search_and_store(&search) : measure_winner_again(&search, round);
    chooser_close(&search.chooser);
    space_close(&search.space);
    json_decref(search.failure);
    json_decref(search.ties);
    free(search.trials);
    return goes_on;
}
