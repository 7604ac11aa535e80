/* The fastest of many trials may have been lucky, so the best are measured again, interleaved. */
#include "tuner/search.h"

#include "supervisor/case_json.h"
#include "util/stats.h"

#include <math.h>

/* A trial whose best sample came this near the best median may yet be the better one. */
#define WITHIN_REACH 1.05
/* A finalist is dropped once it trails by this many times the scatter, beyond max-noise. */
#define CLEAR_LEAD 5
#define TURN_SECONDS 0.008

enum {
    MOST_FINALISTS = 8,
    TURNS_BEFORE_CUTS = 2,
    TURNS = 6 /* the fewest that give a sign test its 95% */
};

struct finalist {
    uint64_t point;
    double costs[TURNS];
    bool is_out;
};

/* Those that are correct, then suspect ones, then those that did not work. */
static int standing_of(const struct trial *trial)
{
    return !isfinite(trial->cost) ? 2 : trial->is_suspect;
}

static int by_standing_and_cost(const void *first, const void *second)
{
    const struct trial *a = first;
    const struct trial *b = second;
    const int order = standing_of(a) - standing_of(b);
    return order ? order : ORDER(a->cost, b->cost);
}

static size_t pick_finalists(struct search *search, struct finalist *finalists)
{
    if (search->trial_count == 0)
        return 0;
    qsort(search->trials, search->trial_count, sizeof *search->trials, by_standing_and_cost);
    search->best_cost = search->trials[0].cost;
    size_t count = 0;
    for (size_t i = 0; i < search->trial_count && count < MOST_FINALISTS; i++) {
        const struct trial *trial = &search->trials[i];
        if (isfinite(trial->cost) && (i == 0 || !trial->is_suspect) &&
            !(trial->lowest > WITHIN_REACH * search->best_cost))
            finalists[count++] = (struct finalist){.point = trial->point};
    }
    return count;
}

static bool take_turn(struct search *search, struct finalist *finalist, int turn)
{
    struct request request = search_request(search, finalist->point);
    request.one.timing.max_time = fmin(TURN_SECONDS, request.one.timing.max_time);
    request.one.timing.is_repeat = true;
    json_t *reply = run_measure(search->run, search->one, request);
    const struct trial_summary trial = trial_summary(finalist->point, reply);
    finalist->costs[turn] = search_cost(search, trial);
    if (reply && isfinite(finalist->costs[turn]) && !trial.is_suspect) {
        json_decref(reply);
        return true;
    }
    finalist->is_out = true;
    if (reply)
        search_learn(search, trial);
    return run_store(search->run, search->one, space_values(&search->space, finalist->point), 0,
                     PHASE_SEARCH, reply);
}

static struct interval range_of(const struct finalist *finalist, int turns)
{
    struct interval range = {.low = INFINITY, .high = 0};
    for (int turn = 0; turn < turns; turn++) {
        range.low = fmin(range.low, finalist->costs[turn]);
        range.high = fmax(range.high, finalist->costs[turn]);
    }
    return range;
}

/* The scatter is the widest of any finalist, so nobody is dropped on a noisy machine. */
static void drop_clear_losers(const struct search *search, struct finalist *finalists, size_t count,
                              int turns)
{
    double lead = INFINITY, scatter = 0;
    for (size_t i = 0; i < count; i++) {
        const struct interval range = range_of(&finalists[i], turns);
        if (!finalists[i].is_out) {
            lead = fmin(lead, range.high);
            scatter = fmax(scatter, range.high / range.low - 1);
        }
    }
    const double limit =
        lead * (1 + search->one->experiment->settings.max_noise + CLEAR_LEAD * scatter);
    for (size_t i = 0; i < count; i++)
        finalists[i].is_out |= range_of(&finalists[i], turns).low > limit;
}

static bool is_tie(const struct search *search, const struct finalist *other,
                   const struct finalist *winner)
{
    double ratios[TURNS];
    for (int turn = 0; turn < TURNS; turn++)
        ratios[turn] = other->costs[turn] / winner->costs[turn];
    const struct interval ratio = interval_of_independent(ratios, TURNS);
    return ratio.low <= 1 || ratio.median <= 1 + search->one->experiment->settings.max_noise;
}

static bool declare_winner(struct search *search, const struct finalist *finalists, size_t count)
{
    const struct finalist *winner = NULL;
    for (size_t i = 0; i < count; i++)
        if (!finalists[i].is_out &&
            (!winner || median_of(finalists[i].costs, TURNS) < median_of(winner->costs, TURNS)))
            winner = &finalists[i];
    if (!winner)
        return false;
    search->winner = winner->point;
    for (size_t i = 0; i < count; i++)
        if (&finalists[i] != winner && !finalists[i].is_out &&
            is_tie(search, &finalists[i], winner))
            json_array_append_new(
                search->ties,
                case_tuning(search->one, space_values(&search->space, finalists[i].point)));
    return true;
}

bool search_play_off(struct search *search)
{
    struct finalist finalists[MOST_FINALISTS];
    size_t count = 0;
    do {
        count = pick_finalists(search, finalists);
        progress_show(&search->run->progress, "%s: measuring %zu finalists again",
                      search->one->experiment->name, count);
        for (int turn = 0; count > 1 && turn < TURNS; turn++) {
            for (size_t i = 0; i < count; i++) {
                /* Every other turn goes backwards, so that a drift favours nobody. */
                struct finalist *finalist = &finalists[turn % 2 ? count - 1 - i : i];
                if (!finalist->is_out && !take_turn(search, finalist, turn))
                    return false;
            }
            if (turn + 1 >= TURNS_BEFORE_CUTS)
                drop_clear_losers(search, finalists, count, turn + 1);
        }
    } while (count > 0 && !declare_winner(search, finalists, count));
    return true;
}
