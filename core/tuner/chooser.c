#include "tuner/chooser.h"

#include "util/memory.h"
#include "util/number_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Without a budget, a search tries this share of a space, within FEWEST_USUAL and MOST_USUAL. */
#define USUAL_SHARE 0.15
#define CROWDING_WEIGHT 0.05

enum {
    ALWAYS_COMPLETE = 64, /* a space this small is tried whole */
    FEWEST_USUAL = 48,
    MOST_USUAL = 300,
    BLIND_CHOICES = 12, /* spread out, and favouring powers of two, before the model is used */
    BLIND_CANDIDATES = 32,
    CANDIDATES = 256,
    CLIMB_STEPS = 3,
    MOST_NEIGHBOURS = 32, /* along one axis */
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
    chooser->model = model_new(space, seed >> 8);
    if (!space->listed)
        return;
    chooser->order = allocate_zeroed(space->listed_count, sizeof *chooser->order);
    memcpy(chooser->order, space->listed, space->listed_count * sizeof *chooser->order);
    for (size_t i = space->listed_count; strategy != TUNE_EXHAUSTIVE && i > 1; i--) {
        uint64_t *other = &chooser->order[random_below(chooser, i)];
        const uint64_t swapped = *other;
        *other = chooser->order[i - 1];
        chooser->order[i - 1] = swapped;
    }
}

void chooser_close(struct chooser *chooser)
{
    map_free(&chooser->places);
    arena_free(&chooser->arena);
    free(chooser->observations);
    free(chooser->order);
    model_free(chooser->model);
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
        *point = space->listed ? chooser->order[chooser->cursor] : chooser->cursor;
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

static uint64_t anywhere(struct chooser *chooser)
{
    const struct space *space = chooser->space;
    return space->listed ? space->listed[random_below(chooser, space->listed_count)]
                         : random_below(chooser, space->points);
}

/* A candidate. Its merit is -INFINITY until there is one. */
struct pick {
    uint64_t point;
    double merit;
};

/* With nothing measured: unlike the points taken, and with powers of two, which suit hardware. */
static double blind_merit(const struct chooser *chooser, uint64_t point)
{
    const struct space *space = chooser->space;
    double merit = 0;
    for (size_t axis = 0; axis < space->axis_count; axis++)
        merit += space_is_power_of_two(space, axis, space_digit(space, point, axis));
    for (size_t i = 0; i < chooser->count; i++) {
        const uint64_t taken = chooser->observations[i].point;
        double shared = 0;
        for (size_t axis = 0; axis < space->axis_count; axis++)
            shared += space->axes[axis]->count > 1 &&
                      space_digit(space, point, axis) == space_digit(space, taken, axis);
        merit -= CROWDING_WEIGHT * shared * shared;
    }
    return merit;
}

static double promise(const struct chooser *chooser, uint64_t point)
{
    return model_promise(chooser->model, point);
}

typedef double merit_function(const struct chooser *chooser, uint64_t point);

static void consider(struct chooser *chooser, uint64_t point, merit_function *merit_of,
                     struct pick *pick)
{
    const double merit = is_open(chooser, point) ? merit_of(chooser, point) : -INFINITY;
    if (merit > pick->merit)
        *pick = (struct pick){point, merit};
}

static struct pick best_of_sample(struct chooser *chooser, int count, merit_function *merit_of)
{
    struct pick pick = {0, -INFINITY};
    for (int i = 0; i < count; i++)
        consider(chooser, anywhere(chooser), merit_of, &pick);
    return pick;
}

/* Changes one tunable at a time, while that promises more. */
static struct pick climb(struct chooser *chooser, struct pick pick)
{
    const struct space *space = chooser->space;
    for (int step = 0; step < CLIMB_STEPS; step++) {
        const uint64_t from = pick.point;
        for (size_t axis = 0; axis < space->axis_count; axis++) {
            const size_t count = space->axes[axis]->count;
            for (size_t i = 0; i < count && i < MOST_NEIGHBOURS; i++) {
                const size_t digit = count <= MOST_NEIGHBOURS ? i : random_below(chooser, count);
                consider(chooser, space_move(space, from, axis, digit), promise, &pick);
            }
        }
        if (pick.point == from)
            break;
    }
    return pick;
}

static struct pick most_promising(struct chooser *chooser)
{
    const struct pick far = climb(chooser, best_of_sample(chooser, CANDIDATES, promise));
    const struct pick near = climb(chooser, (struct pick){best_point(chooser), -INFINITY});
    return near.merit > far.merit ? near : far;
}

static bool next_guided(struct chooser *chooser, uint64_t *point)
{
    const struct space *space = chooser->space;
    if (chooser->strategy != TUNE_AUTO || (space->listed && space->listed_count <= ALWAYS_COMPLETE))
        return false;
    struct pick pick = {0, -INFINITY};
    if (chooser->count < BLIND_CHOICES)
        pick = best_of_sample(chooser, BLIND_CANDIDATES, blind_merit);
    else if (model_fit(chooser->model, chooser->observations, chooser->count))
        pick = most_promising(chooser);
    *point = pick.point;
    return isfinite(pick.merit);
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
