/* A tunable's influence is the share of the variance in the trials' log times that its value
 * explains by itself. Omega squared takes off what any grouping would explain by chance. */
#include "present/influence.h"

#include "util/memory.h"

#include <math.h>

#define WORTH_NAMING 0.05

enum {
    FEWEST_TRIALS = 8
};

struct influence {
    const char *name;
    double share;
};

/* NaN if the tunable does not vary, or no value of it was tried twice. */
static double share_explained(const struct record *const *trials, size_t count, const char *name)
{
    struct tally values = {0};
    double *sums = allocate_zeroed(count, sizeof *sums);
    double mean = 0, total = 0, between = 0;
    for (size_t i = 0; i < count; i++)
        mean += log(trials[i]->seconds.median) / (double)count;
    for (size_t i = 0; i < count; i++) {
        const struct field *field = fields_find(&trials[i]->tuning, name);
        const double deviation = log(trials[i]->seconds.median) - mean;
        sums[tally_add(&values, field ? field->text : "")] += deviation;
        total += deviation * deviation;
    }
    const size_t groups = values.names.count;
    for (size_t i = 0; i < groups; i++)
        between += sums[i] * sums[i] / (double)values.counts[i];
    free(sums);
    tally_free(&values);
    if (groups < 2 || groups == count || total < 1e-12)
        return NAN;
    const double within = (total - between) / (double)(count - groups);
    return (between - (double)(groups - 1) * within) / (total + within);
}

static int by_share(const void *first, const void *second)
{
    const struct influence *a = first, *b = second;
    return ORDER(b->share, a->share);
}

void add_influences(struct strbuf *to, const struct outcome *search)
{
    const struct record **trials = NULL;
    size_t count = 0;
    for (size_t i = 0; i < search->trial_count; i++)
        if (search->trials[i]->status == STATUS_OK && search->trials[i]->seconds.median > 0 &&
            !trial_is_suspect(search, search->trials[i]))
            *APPEND(trials, count) = search->trials[i];
    const struct fields *tuning = &search->record->tuning;
    struct influence *influences = NULL;
    size_t varied = 0;
    for (size_t i = 0; count >= FEWEST_TRIALS && i < tuning->count; i++) {
        const double share = share_explained(trials, count, tuning->items[i].name);
        if (!isnan(share))
            *APPEND(influences, varied) = (struct influence){tuning->items[i].label, share};
    }
    if (varied > 1) {
        qsort(influences, varied, sizeof *influences, by_share);
        strbuf_format(to,
                      "Which tunables matter (the share of the variation in time that each "
                      "explains, over %zu trials): ",
                      count);
        size_t named = 0;
        for (; named < varied && influences[named].share >= WORTH_NAMING; named++)
            strbuf_format(to, "%s%s %.0f%%", named ? ", " : "", influences[named].name,
                          100 * influences[named].share);
        if (named < varied)
            strbuf_format(to, "%s under %.0f%%", named ? ", each of the others" : "each",
                          100 * WORTH_NAMING);
    }
    free(influences);
    free(trials);
}
