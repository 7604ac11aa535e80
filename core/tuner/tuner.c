#include "tuner/tuner.h"

#include "protocol/warning_codes.h"
#include "tuner/history.h"
#include "util/clock.h"

#include <math.h>

enum {
    /* A winner that fails its full measurement gives way to the next best, until this many have. */
    MOST_FAILED_WINNERS = 4,
    /* So does a suspect one. Skipping work makes many configurations fast at once. */
    MOST_SUSPECT_WINNERS = 64
};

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
    if (search->failure == STATUS_OK)
        return reply_new(STATUS_SKIPPED,
                         search->space.points == UINT64_MAX
                             ? "the tuning space has over 2^64 configurations"
                             : "the search found no configuration that `where` allows");
    if (search->is_impossible)
        return reply_new(search->failure, search->failure_message);
    char *message = format_text("none of %zu configurations worked: %s", search->trial_count,
                                search->failure_message);
    json_t *reply = reply_new(search->failure, message);
    free(message);
    return reply;
}

/* The figure comes from a measurement of its own, which had no part in choosing the winner. */
static json_t *measure_winner(struct search *search, int round)
{
    return run_measure_best(search->run, search->one, space_values(&search->space, search->winner),
                            round);
}

static bool store_winner(struct tuner *tuner, struct search *search, int round, json_t *reply,
                         json_t *summary)
{
    const union value *values = space_values(&search->space, search->winner);
    if (!reply)
        return false;
    json_object_set(reply, "search", summary);
    history_note_final(tuner, search->one, trial_summary(search->winner, reply), summary);
    return run_store(search->run, search->one, values, round, PHASE_FINAL, reply);
}

/* No tuning mends the problem itself. */
static bool may_another_be_sound(const struct search *search, const json_t *reply)
{
    return !reply_warns(reply, WARNING_LOOSE_VERIFY) &&
           search_has_alternative(search, search->winner);
}

static bool search_and_store(struct tuner *tuner, struct search *search)
{
    const double start = seconds_now();
    const struct search_history *history = history_of(tuner, search->one);
    for (size_t i = 0; i < history->trial_count; i++)
        search_learn(search, history->trials[i]);
    if (search->space.points != UINT64_MAX && !search_try_configurations(search))
        return false;
    for (int failed = 0, suspect = 0; search_play_off(search);) {
        if (!isfinite(search->best_cost))
            return run_store(search->run, search->one, search->one->values, 0, PHASE_FINAL,
                             explain_no_winner(search));
        const double seconds = seconds_now() - start;
        json_t *reply = measure_winner(search, 0);
        failed += reply_failed(reply);
        suspect += reply_is_suspect(reply);
        const bool gives_way =
            reply_is_suspect(reply)
                ? suspect < MOST_SUSPECT_WINNERS && may_another_be_sound(search, reply)
                : reply_failed(reply) && failed < MOST_FAILED_WINNERS;
        if (!gives_way) {
            json_t *summary = summarise(search, seconds);
            const bool goes_on = store_winner(tuner, search, 0, reply, summary);
            json_decref(summary);
            return goes_on;
        }
        search_learn(search, trial_summary(search->winner, reply));
        json_array_clear(search->ties);
        if (!run_store(search->run, search->one, space_values(&search->space, search->winner), 0,
                       PHASE_SEARCH, reply))
            break;
    }
    return false;
}

static bool measure_winner_again(struct tuner *tuner, struct search *search, int round)
{
    const struct search_history *history = history_of(tuner, search->one);
    if (!history->has_winner)
        return run_store(search->run, search->one, search->one->values, round, PHASE_FINAL,
                         reply_new(STATUS_SKIPPED, "the search found no configuration that works"));
    search->winner = history->winner;
    return store_winner(tuner, search, round, measure_winner(search, round), history->summary);
}

bool tuner_run(struct tuner *tuner, const struct plan_case *one, int round)
{
    const struct settings *settings = &one->experiment->settings;
    struct search search = {.run = tuner->run,
                            .one = one,
                            .best_cost = INFINITY,
                            .by_energy = settings->tune_energy,
                            .ties = json_array()};
    space_open(&search.space, one);
    chooser_open(&search.chooser, &search.space, settings->tune_strategy, settings->seed);
    const bool goes_on =
        round == 0 ? search_and_store(tuner, &search) : measure_winner_again(tuner, &search, round);
    chooser_close(&search.chooser);
    space_close(&search.space);
    free(search.failure_message);
    json_decref(search.ties);
    free(search.trials);
    return goes_on;
}
