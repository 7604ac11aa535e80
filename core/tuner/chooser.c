#include "tuner/chooser.h"

#include "util/memory.h"
#include "util/number_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define USUAL_SHARE 0.15

enum {
    ALWAYS_COMPLETE = 64, /* a space this small is tried whole */
    FEWEST_USUAL = 48,
    MOST_USUAL = 300,
    BLIND_CHOICES = 12, /* before the model has a say */
    CANDIDATES = 1024,
    MOST_REJECTIONS = 1 << 20
};

static uint64_t random_below(struct chooser *chooser, uint64_t limit)
{
    const uint64_t high = (uint32_t)jrand48(chooser->random);
    return (high << 32 | (uint32_t)jrand48(chooser->random)) % limit;
}

void chooser_open(struct chooser *chooser, struct space *space, enum tune_strategy strategy,
                  uint64_t seed)
{
    seed = (seed + 1) * 0x9e3779b97f4a7c15U;
    *chooser = (struct chooser){
        .space = space, .strategy = strategy, .random = {seed >> 16, seed >> 32, seed >> 48}};
    for (size_t i = space->listed_count; strategy != TUNE_EXHAUSTIVE && i > 1; i--) {
        uint64_t *other = &space->listed[random_below(chooser, i)];
        const uint64_t swapped = *other;
        *other = space->listed[i - 1];
        space->listed[i - 1] = swapped;
    }
}

void chooser_close(struct chooser *chooser)
{
    map_free(&chooser->places);
    arena_free(&chooser->arena);
    free(chooser->observations);
}

static struct short_text key_of(uint64_t point)
{
    struct short_text key;
    snprintf(key.text, sizeof key.text, "%" PRIu64, point);
    return key;
}

/* NULL if the point has not been taken. */
static struct observation *observation_of(const struct chooser *chooser, uint64_t point)
{
    const size_t *place = map_get(&chooser->places, key_of(point).text);
    return place ? &chooser->observations[*place] : NULL;
}

bool chooser_take(struct chooser *chooser, uint64_t point)
{
    if (observation_of(chooser, point))
        return false;
    size_t *place = arena_take(&chooser->arena, 1, sizeof *place);
    *place = chooser->count;
    map_put(&chooser->places, key_of(point).text, place);
    *APPEND(chooser->observations, chooser->count) = (struct observation){point, NAN};
    return true;
}

bool chooser_knows(const struct chooser *chooser, uint64_t point)
{
    const struct observation *observation = observation_of(chooser, point);
    return observation && !isnan(observation->cost);
}

void chooser_learn(struct chooser *chooser, uint64_t point, double cost)
{
    chooser_take(chooser, point);
    observation_of(chooser, point)->cost = cost;
}

static bool is_open(struct chooser *chooser, uint64_t point)
{
    return space_allows(chooser->space, point) && !observation_of(chooser, point);
}

static bool next_in_order(struct chooser *chooser, uint64_t *point)
{
    const struct space *space = chooser->space;
    for (const uint64_t end = space->listed ? space->listed_count : space->points;
         chooser->cursor < end; chooser->cursor++) {
        *point = space->listed ? space->listed[chooser->cursor] : chooser->cursor;
        if (is_open(chooser, *point))
            return true;
    }
    return false;
}

static bool next_blind(struct chooser *chooser, uint64_t *point)
{
    if (chooser->space->listed || chooser->strategy == TUNE_EXHAUSTIVE)
        return next_in_order(chooser, point);
    for (int attempt = 0; attempt < MOST_REJECTIONS; attempt++) {
        *point = random_below(chooser, chooser->space->points);
        if (is_open(chooser, *point))
            return true;
    }
    return false;
}

static uint64_t best_point(const struct chooser *chooser)
{
    struct observation best = {0, INFINITY};
    for (size_t i = 0; i < chooser->count; i++)
        if (chooser->observations[i].cost < best.cost)
            best = chooser->observations[i];
    return best.point;
}

/* A short list is looked at whole. Otherwise half of the candidates come from anywhere, and half
 * from a move or two away from the best. */
static uint64_t candidate(struct chooser *chooser, size_t number, uint64_t best)
{
    const struct space *space = chooser->space;
    if (space->listed && space->listed_count <= CANDIDATES)
        return space->listed[number % space->listed_count];
    if (number % 2)
        return space->listed ? space->listed[random_below(chooser, space->listed_count)]
                             : random_below(chooser, space->points);
    for (size_t move = 0; move <= number / 2 % 2; move++) {
        const size_t axis = random_below(chooser, space->axis_count);
        best = space_move(space, best, axis, random_below(chooser, space->axes[axis]->count));
    }
    return best;
}

static bool next_guided(struct chooser *chooser, uint64_t *point)
{
    const struct space *space = chooser->space;
    if (chooser->strategy != TUNE_AUTO || chooser->count < BLIND_CHOICES ||
        (space->listed && space->listed_count <= ALWAYS_COMPLETE))
        return false;
    struct model *model = model_fit(space, chooser->observations, chooser->count);
    const uint64_t best = best_point(chooser);
    const size_t count =
        space->listed && space->listed_count < CANDIDATES ? space->listed_count : CANDIDATES;
    double most = -1;
    for (size_t number = 0; model && number < count; number++) {
        const uint64_t other = candidate(chooser, number, best);
        const double promise = is_open(chooser, other) ? model_promise(model, other) : -1;
        if (promise > most) {
            most = promise;
            *point = other;
        }
    }
    model_free(model);
    return most > -1;
}

bool chooser_next(struct chooser *chooser, uint64_t *point)
{
    return (next_guided(chooser, point) || next_blind(chooser, point)) &&
           chooser_take(chooser, *point);
}

size_t chooser_usual_budget(const struct chooser *chooser)
{
    const struct space *space = chooser->space;
    if (chooser->strategy == TUNE_EXHAUSTIVE)
        return space->listed ? space->listed_count : space->points;
    if (!space->listed)
        return MOST_USUAL;
    if (space->listed_count <= ALWAYS_COMPLETE)
        return space->listed_count;
    return (size_t)fmin(MOST_USUAL, fmax(FEWEST_USUAL, USUAL_SHARE * (double)space->listed_count));
}
