#include "tuner/model.h"

#include "util/memory.h"
#include "util/stats.h"

#include <math.h>
#include <stdlib.h>

/* How much worse a bad configuration is says nothing about where the good ones are. */
#define WORST_RATIO 2.5
#define NOISE_VARIANCE 0.01

enum {
    /* Fitting costs the cube of this; the best points are the ones kept. */
    MOST_KNOWN = 128,
    MOST_POINTS = MOST_KNOWN + 32
};

struct model {
    const struct space *space;
    size_t known, count; /* the pending points follow the known ones */
    size_t *digits;      /* [count][axes] */
    double *steepness;   /* for each axis: how fast likeness falls along it */
    double score[MOST_KNOWN];
    double variance;
    double factor[MOST_POINTS][MOST_POINTS]; /* Cholesky's, of the likenesses */
    double whitened[MOST_KNOWN];             /* the scores through its inverse */
};

/* Half of a step's distance is for being another value at all, since lists need not be ordered. */
static double likeness(const struct model *model, const size_t *a, const size_t *b)
{
    double distance = 0;
    for (size_t axis = 0; axis < model->space->axis_count; axis++) {
        const double steps = fabs((double)a[axis] - (double)b[axis]);
        if (steps > 0)
            distance += model->steepness[axis] *
                        (0.5 + 0.5 * steps / (double)(model->space->axes[axis]->count - 1));
    }
    return exp(-distance);
}

static size_t *digits_of(const struct model *model, size_t index)
{
    return model->digits + index * model->space->axis_count;
}

/* Solves the first `count` rows for a point's likenesses, and gives the variance left over. */
static double project(const struct model *model, const size_t *digits, size_t count, double *row)
{
    double left = 1 + NOISE_VARIANCE;
    for (size_t i = 0; i < count; i++) {
        double sum = likeness(model, digits, digits_of(model, i));
        for (size_t j = 0; j < i; j++)
            sum -= model->factor[i][j] * row[j];
        row[i] = sum / model->factor[i][i];
        left -= row[i] * row[i];
    }
    return fmax(left, NOISE_VARIANCE);
}

/* Gives the log likelihood of the scores, less a constant. */
static double factorise(struct model *model, size_t count)
{
    double squares = 0;
    double log_determinant = 0;
    for (size_t i = 0; i < count; i++) {
        double *row = model->factor[i];
        row[i] = sqrt(project(model, digits_of(model, i), i, row));
        if (i >= model->known)
            continue;
        double sum = model->score[i];
        for (size_t j = 0; j < i; j++)
            sum -= row[j] * model->whitened[j];
        model->whitened[i] = sum / row[i];
        squares += model->whitened[i] * model->whitened[i];
        log_determinant += log(row[i]);
    }
    model->variance = fmax(squares / (double)model->known, 1e-12);
    return -0.5 * (double)model->known * log(model->variance) - log_determinant;
}

/* One pass over the axes, to learn which of them matter. */
static void choose_steepness(struct model *model)
{
    static const double choices[] = {0.08, 0.8};
    const size_t axes = model->space->axis_count;
    for (size_t axis = 0; axis < axes; axis++)
        model->steepness[axis] = 0.3;
    double best = factorise(model, model->known);
    for (size_t axis = 0; axis < axes; axis++) {
        for (size_t i = 0; i < COUNT_OF(choices); i++) {
            const double before = model->steepness[axis];
            model->steepness[axis] = choices[i];
            const double likelihood = factorise(model, model->known);
            if (likelihood > best)
                best = likelihood;
            else
                model->steepness[axis] = before;
        }
    }
}

/* Known costs from the lowest, then the pending. */
static int by_cost(const void *a, const void *b)
{
    const double x = ((const struct observation *)a)->cost;
    const double y = ((const struct observation *)b)->cost;
    return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : ORDER(x, y);
}

static void add_point(struct model *model, uint64_t point)
{
    for (size_t axis = 0; axis < model->space->axis_count; axis++)
        digits_of(model, model->count)[axis] = space_digit(model->space, point, axis);
    model->count++;
}

static void take_observations(struct model *model, const struct observation *sorted, size_t count)
{
    double mean = 0;
    for (size_t i = 0; i < count && model->count < MOST_POINTS; i++) {
        const bool pending = isnan(sorted[i].cost);
        if (!pending && model->known == MOST_KNOWN)
            continue;
        add_point(model, sorted[i].point);
        if (!pending)
            mean += model->score[model->known++] =
                log(fmin(sorted[i].cost / sorted[0].cost, WORST_RATIO));
    }
    for (size_t i = 0; i < model->known; i++)
        model->score[i] -= mean / (double)model->known;
}

struct model *model_fit(const struct space *space, const struct observation *observations,
                        size_t count)
{
    struct observation *sorted = allocate_zeroed(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = observations[i];
    qsort(sorted, count, sizeof *sorted, by_cost);
    struct model *model = NULL;
    if (count >= 2 && isfinite(sorted[1].cost)) {
        model = allocate_zeroed(1, sizeof *model);
        model->space = space;
        model->digits = allocate_zeroed(MOST_POINTS * space->axis_count, sizeof(size_t));
        model->steepness = allocate_zeroed(space->axis_count, sizeof(double));
        take_observations(model, sorted, count);
        choose_steepness(model);
        factorise(model, model->count);
    }
    free(sorted);
    return model;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    free(model->digits);
    free(model->steepness);
    free(model);
}

/* Pending points narrow the spread around them, so the next choices go elsewhere. */
double model_promise(const struct model *model, uint64_t point)
{
    size_t *digits = allocate_zeroed(model->space->axis_count, sizeof *digits);
    for (size_t axis = 0; axis < model->space->axis_count; axis++)
        digits[axis] = space_digit(model->space, point, axis);
    double row[MOST_POINTS] = {0};
    const double spread = sqrt(model->variance * project(model, digits, model->count, row));
    free(digits);
    double expected = 0;
    for (size_t i = 0; i < model->known; i++)
        expected += row[i] * model->whitened[i];
    const double z = (model->score[0] - expected) / spread;
    return spread * (z * 0.5 * erfc(-z / M_SQRT2) + exp(-z * z / 2) / sqrt(2 * M_PI));
}
