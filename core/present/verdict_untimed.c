/* The verdict's sentences on what the best case spends outside its timed call. */
#include "present/verdict.h"

#include "present/wording.h"
#include "util/number_text.h"

#include <math.h>

/* The host's time has no interval, so only a ratio above this counts. */
#define HOST_NOISE 1.05
/* Of a call: the table leaves out a stage or a collect that takes less. */
#define SMALL_STAGING_SHARE 0.1

/* The alternative to `best` that is least by that measure; NULL if there is none. */
static const struct outcome *least_by(double (*seconds)(const struct outcome *),
                                      const struct problem_group *problem,
                                      const struct outcome *best)
{
    const struct outcome *least = NULL;
    for (size_t i = 0; i < problem->count; i++)
        if (is_alternative(problem->results[i], best) &&
            (!least || seconds(problem->results[i]) < seconds(least)))
            least = problem->results[i];
    return least;
}

/* A loop of calls goes at the pace of the slower of the host and the device. */
static double pace_of(const struct outcome *outcome)
{
    return fmax(outcome->seconds.median, outcome_host_seconds(outcome));
}

void say_host_time(struct verdict *verdict, const struct problem_group *problem,
                   const struct outcome *best)
{
    const struct outcome *fastest = least_by(pace_of, problem, best);
    const bool changes_ranking = fastest && fastest->seconds.median > best->seconds.median &&
                                 pace_of(best) > HOST_NOISE * pace_of(fastest);
    if (!(pace_of(best) > best->seconds.median) ||
        (!changes_ranking && pace_of(best) < CLEARLY_SLOWER * best->seconds.median))
        return;
    strbuf_format(next_sentence(verdict), "Each call of %s takes %s on the host, so ",
                  best->record->variant, si_text(pace_of(best), "s").text);
    if (!changes_ranking) {
        strbuf_add(&verdict->text, "a loop of calls is no faster than that.");
        return;
    }
    strbuf_add(&verdict->text, "in a loop of calls ");
    add_swept_variant(verdict, fastest);
    strbuf_format(&verdict->text, " is faster, at %s.", si_text(pace_of(fastest), "s").text);
}

static double with_staging(const struct outcome *outcome)
{
    const struct field *stage = fields_find(&outcome->metrics, METRIC_STAGE_SECONDS);
    const struct field *collect = fields_find(&outcome->metrics, METRIC_COLLECT_SECONDS);
    return outcome->seconds.median + (stage ? stage->number : 0) + (collect ? collect->number : 0);
}

void say_staging_time(struct verdict *verdict, const struct problem_group *problem,
                      const struct outcome *best)
{
    const struct outcome *other = least_by(with_staging, problem, best);
    const double staging = with_staging(best) - best->seconds.median;
    if (!other || staging < SMALL_STAGING_SHARE * best->seconds.median)
        return;
    const double lead = other->seconds.median / best->seconds.median;
    if (CLEARLY_SLOWER * with_staging(other) / with_staging(best) > lead)
        return;
    strbuf_format(next_sentence(verdict),
                  "Stage and collect are not timed. With them, %s takes %s and ",
                  best->record->variant, si_text(with_staging(best), "s").text);
    add_swept_variant(verdict, other);
    strbuf_format(&verdict->text, " takes %s.", si_text(with_staging(other), "s").text);
}
