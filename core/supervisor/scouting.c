#include "supervisor/scouting.h"

#include "ini/baseline_rule.h"
#include "protocol/warning_codes.h"
#include "supervisor/case_json.h"
#include "supervisor/run_state.h"
#include "util/json.h"
#include "util/memory.h"

/* Ratios of times. Past the first, further steps in that direction are not tried. */
#define CLEARLY_SLOWER 1.25
#define WORTH_A_CHANGE 1.03
#define SCOUT_SECONDS 5e-3
#define SCOUT_CALLS 2.5
/* A first call this long is much like the later ones. */
#define LONG_CALL_SECONDS 20e-3
/* Below this, starting threads may cost more than they save. */
#define SHORT_CALL_SECONDS 1e-3
/* Half the threads cannot clearly beat a case that has this much of the roof of all. */
#define NEAR_ROOF 0.5

#define BEST "best"

struct pick {
    int threads;
    const char *choice; /* NULL unless a tunable is BEST */
};

struct attempt {
    struct pick pick;
    double seconds; /* INFINITY unless it was ok */
};

struct survey {
    struct run *run;
    const struct plan_case *one;
    const union value *values;
    const struct param_info *param; /* the tunable that is BEST, or NULL */
    int most_threads;
    bool picks_threads, has_failure, must_stop;
    double first_run_seconds;
    struct attempt *attempts;
    size_t count, best;
    json_t *tried;
};

static struct survey survey_of(struct run *run, const struct plan_case *one,
                               const union value *values)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    struct survey survey = {.run = run,
                            .one = one,
                            .values = values,
                            .most_threads = host_threads(run->host, one),
                            .picks_threads = !one->variant->gpu && one->threads == BEST_THREADS};
    for (size_t p = 0; p < plugin->param_count && !survey.param; p++) {
        const struct param_info *param = &plugin->params[p];
        if (param->has_best && param->tunable && param->type == PERFLAB_CHOICE &&
            param->choices.count > 1 && one->variant->uses[p] && text_equal(values[p].text, BEST))
            survey.param = param;
    }
    return survey;
}

static json_t *choices_of(const struct survey *survey, struct pick pick)
{
    return survey->param ? json_pack("{ss}", survey->param->name, pick.choice) : json_object();
}

static struct request request_for(const struct survey *survey, struct pick pick)
{
    struct request request =
        case_request(ASK_MEASURE, survey->run->host, survey->one, survey->values);
    json_t *choices = choices_of(survey, pick);
    request_retune(&request, survey->one->experiment->plugin, choices);
    json_decref(choices);
    request.one.threads = pick.threads;
    return request;
}

static const char *variant_key(const struct survey *survey, const char *detail)
{
    char *key =
        format_text("%s %s %s", survey->one->experiment->name, survey->one->variant->name, detail);
    const char *kept = arena_text(&survey->run->scouting.arena, key);
    free(key);
    return kept;
}

static const char *case_key(const struct survey *survey)
{
    return arena_format(&survey->run->scouting.arena, "%td",
                        survey->one - survey->run->plan->cases);
}

static void remember(const struct survey *survey, struct pick pick)
{
    struct scouting *scouting = &survey->run->scouting;
    struct pick *kept = arena_take(&scouting->arena, 1, sizeof *kept);
    *kept = pick;
    map_put(&scouting->picks, case_key(survey), kept);
    map_put(&scouting->picks, variant_key(survey, ""), kept);
}

static double least_seconds(const struct survey *survey)
{
    return survey->count ? survey->attempts[survey->best].seconds : INFINITY;
}

static double note_attempt(struct survey *survey, struct pick pick, const json_t *reply,
                           double handicap)
{
    const bool is_sound = reply_is_ok(reply) && !reply_is_suspect(reply);
    const double seconds = is_sound ? reply_seconds(reply) : INFINITY;
    if (seconds * handicap < least_seconds(survey))
        survey->best = survey->count;
    *APPEND(survey->attempts, survey->count) = (struct attempt){pick, seconds};
    survey->has_failure |= reply_failed(reply);
    survey->must_stop |= !reply;
    if (pick.choice && *reply_library(reply))
        map_put(&survey->run->scouting.libraries, variant_key(survey, pick.choice),
                arena_text(&survey->run->scouting.arena, reply_library(reply)));
    json_t *entry = choices_of(survey, pick);
    put_integer(entry, "threads", pick.threads);
    put_text(entry, "status", status_name(reply_status(reply)));
    if (reply_is_ok(reply))
        put_number(entry, "seconds", reply_seconds(reply));
    else
        put_text(entry, "message", reply_message(reply));
    json_array_append_new(survey->tried, entry);
    return seconds;
}

/* Gives its time. Nothing is tried twice. */
static double scout(struct survey *survey, struct pick pick)
{
    for (size_t i = 0; i < survey->count; i++)
        if (survey->attempts[i].pick.threads == pick.threads &&
            survey->attempts[i].pick.choice == pick.choice)
            return survey->attempts[i].seconds;
    if (survey->must_stop)
        return INFINITY;
    struct request request = request_for(survey, pick);
    const double least = least_seconds(survey);
    request.one.searching = request.one.timing.is_brief = request.one.timing.is_repeat = true;
    request.one.timing.energy = false;
    request.one.timing.max_time = fmax(SCOUT_SECONDS, SCOUT_CALLS * least);
    request.one.timing.give_up_above = CLEARLY_SLOWER * least;
    request.one.timing.first_run_limit =
        fmax(LONG_CALL_SECONDS, CLEARLY_SLOWER * fmax(least, survey->first_run_seconds));
    json_t *reply = run_measure(survey->run, survey->one, request);
    const double seconds = note_attempt(survey, pick, reply, WORTH_A_CHANGE);
    json_decref(reply);
    return seconds;
}

/* The counts that are tried are the most, and each half of the last. */
static int fewer(int threads)
{
    return (threads + 1) / 2;
}

static int more(const struct survey *survey, int threads)
{
    int above = survey->most_threads;
    while (fewer(above) > threads)
        above = fewer(above);
    return above;
}

/* Both ways from `start`, for as long as that does not clearly lose; then the two ends, since the
 * first extra thread may cost more than the later ones. */
static void scout_threads(struct survey *survey, struct pick start)
{
    double least = scout(survey, start);
    for (int upwards = 0; upwards < 2; upwards++) {
        const int end = upwards ? survey->most_threads : 1;
        struct pick pick = start;
        for (double seconds = 0; pick.threads != end && seconds <= CLEARLY_SLOWER * least;) {
            pick.threads = upwards ? more(survey, pick.threads) : fewer(pick.threads);
            seconds = scout(survey, pick);
            least = fmin(least, seconds);
        }
        if (upwards || least < SHORT_CALL_SECONDS)
            least = fmin(least, scout(survey, (struct pick){end, start.choice}));
    }
}

/* As `default` and the library that it is. */
static bool is_alias(const struct survey *survey, const char *choice)
{
    const struct map *libraries = &survey->run->scouting.libraries;
    const char *own = map_get(libraries, variant_key(survey, choice));
    for (size_t i = 0; own && i < survey->count; i++)
        if (survey->attempts[i].pick.choice != choice &&
            own == map_get(libraries, variant_key(survey, survey->attempts[i].pick.choice)))
            return true;
    return false;
}

static void scout_all(struct survey *survey, struct pick start)
{
    if (survey->picks_threads)
        scout_threads(survey, start);
    for (size_t i = 0; survey->param && i < survey->param->choices.count; i++) {
        const struct pick pick = {survey->attempts[survey->best].pick.threads,
                                  survey->param->choices.items[i]};
        if (pick.choice == start.choice || text_equal(pick.choice, BEST) ||
            is_alias(survey, pick.choice))
            continue;
        const double seconds = scout(survey, pick);
        /* On short calls libraries differ most in what their threads cost. */
        if (survey->picks_threads && !is_alias(survey, pick.choice) &&
            (seconds < SHORT_CALL_SECONDS || seconds < CLEARLY_SLOWER * least_seconds(survey)))
            scout_threads(survey, pick);
    }
}

static json_t *measure_in_full(struct survey *survey, struct pick pick)
{
    return run_measure(survey->run, survey->one, request_for(survey, pick));
}

/* Goes on to the other choices while the plugin declines. Its first reason stands. */
static json_t *measure_first(struct survey *survey, struct pick *pick)
{
    json_t *reply = measure_in_full(survey, *pick);
    note_attempt(survey, *pick, reply, 1);
    for (size_t i = 0; survey->param && i < survey->param->choices.count; i++) {
        const struct pick next = {pick->threads, survey->param->choices.items[i]};
        if (reply_status(reply) != STATUS_SKIPPED || reply_ended_in_setup(reply))
            break;
        if (next.choice == pick->choice || text_equal(next.choice, BEST))
            continue;
        json_t *other = measure_in_full(survey, next);
        note_attempt(survey, next, other, 1);
        const bool is_declined = reply_status(other) == STATUS_SKIPPED;
        json_decref(is_declined ? other : reply);
        reply = is_declined ? reply : other;
        *pick = is_declined ? *pick : next;
    }
    return reply;
}

static json_t *find_best(struct survey *survey, struct pick *pick)
{
    json_t *reply = measure_first(survey, pick);
    if (!isfinite(least_seconds(survey)))
        return reply;
    const size_t first = survey->best;
    survey->first_run_seconds = reply_first_run_seconds(reply);
    scout_all(survey, *pick);
    if (survey->best == first && !survey->must_stop)
        return reply;
    /* So that its first call may be as cold as the other's was. */
    if (!reply_had_warm_start(reply))
        run_stop_worker(survey->run);
    const struct pick rival = survey->attempts[survey->best].pick;
    json_t *other = survey->must_stop ? NULL : measure_in_full(survey, rival);
    /* A fault that shows only now is the case's. */
    const bool stays = other && (reply_status(other) == STATUS_SKIPPED ||
                                 (reply_is_ok(other) && !reply_is_suspect(other) &&
                                  reply_seconds(other) >= reply_seconds(reply)));
    *pick = stays ? *pick : rival;
    json_decref(stays ? other : reply);
    return stays ? reply : other;
}

static bool may_be_baseline(const struct plan *plan, const struct plan_case *one)
{
    const struct outline *outline = plan->outline;
    for (size_t i = 0; i < outline->experiment_count; i++)
        if (text_equal(baseline_source(&outline->experiments[i]), one->experiment->name) &&
            baseline_takes_variant(&outline->experiments[i].baseline, one->variant->name))
            return true;
    return false;
}

/* A sweep of the threads shows it by itself. */
static bool has_counted_rival(const struct plan *plan, const struct plan_case *one)
{
    size_t index = (size_t)(one - plan->cases);
    while (index > 0 && plan->cases[index - 1].problem == one->problem)
        index--;
    for (; index < plan->case_count && plan->cases[index].problem == one->problem; index++)
        if (plan->cases[index].variant == one->variant && plan->cases[index].threads != ALL_THREADS)
            return true;
    return false;
}

static bool may_have_too_many_threads(const struct survey *survey, const json_t *reply)
{
    const struct plan_case *one = survey->one;
    const struct ceiling *ceiling = host_ceiling(survey->run->host, false, survey->most_threads);
    return one->threads == ALL_THREADS && survey->most_threads > 1 && reply_is_ok(reply) &&
           !reply_is_suspect(reply) && reply_threads_worked(reply) != 1 &&
           reply_seconds(reply) < LONG_CALL_SECONDS &&
           reply_prepare_seconds(reply) < one->experiment->settings.max_time &&
           !(roof_of(ceiling, work_read(reply), reply_seconds(reply)).share > NEAR_ROOF &&
             !reply_warns(reply, WARNING_CACHE_RESIDENT)) &&
           may_be_baseline(survey->run->plan, one) && !has_counted_rival(survey->run->plan, one);
}

static void question_all_threads(struct survey *survey, struct pick pick, json_t *reply)
{
    if (!survey->count)
        note_attempt(survey, pick, reply, 1);
    for (bool is_end = false; !is_end && !reply_warns(reply, WARNING_FEWER_THREADS);) {
        pick.threads = fewer(pick.threads);
        double seconds = scout(survey, pick);
        is_end = pick.threads == 1 || seconds > CLEARLY_SLOWER * reply_seconds(reply);
        if (is_end && reply_seconds(reply) < SHORT_CALL_SECONDS)
            seconds = fmin(seconds, scout(survey, (struct pick){1, pick.choice}));
        if (CLEARLY_SLOWER * seconds < reply_min_seconds(reply))
            reply_add_warning(reply, WARNING_FEWER_THREADS);
    }
}

json_t *run_measure_best(struct run *run, const struct plan_case *one, const union value *values,
                         int round)
{
    struct survey survey = survey_of(run, one, values);
    const bool has_best = survey.picks_threads || survey.param;
    const struct pick *own =
        has_best && round ? map_get(&run->scouting.picks, case_key(&survey)) : NULL;
    const struct pick *start =
        own || !has_best ? own : map_get(&run->scouting.picks, variant_key(&survey, ""));
    struct pick pick = {survey.most_threads, NULL};
    if (survey.param) {
        char *const *choices = survey.param->choices.items;
        pick.choice = start && start->choice ? start->choice : choices[text_equal(*choices, BEST)];
    }
    if (start && survey.picks_threads && start->threads < pick.threads)
        pick.threads = start->threads;
    survey.tried = json_array();
    json_t *reply = has_best && !own ? find_best(&survey, &pick) : measure_in_full(&survey, pick);
    if (has_best && reply_is_ok(reply))
        remember(&survey, pick);
    if (survey.has_failure && reply_is_ok(reply))
        reply_add_warning(reply, WARNING_FAILED_RIVAL);
    if (round == 0 && may_have_too_many_threads(&survey, reply))
        question_all_threads(&survey, pick, reply);
    if (reply && (has_best || reply_warns(reply, WARNING_FEWER_THREADS)))
        reply_put_pick(reply, pick.threads, choices_of(&survey, pick), json_incref(survey.tried));
    json_decref(survey.tried);
    free(survey.attempts);
    return reply;
}

void scouting_recall(struct run *run, const struct plan_case *one, const struct case_line *line)
{
    const struct survey survey = survey_of(run, one, one->values);
    struct pick pick = {reply_threads(line->record), NULL};
    const long choice = survey.param ? names_find(&survey.param->choices,
                                                  reply_choice(line->record, survey.param->name))
                                     : -1;
    if (choice >= 0)
        pick.choice = survey.param->choices.items[choice];
    if (line->phase != PHASE_SEARCH && reply_is_ok(line->record) &&
        (survey.param ? pick.choice != NULL : survey.picks_threads) &&
        (pick.threads > 0 || !survey.picks_threads))
        remember(&survey, pick);
}

void scouting_free(struct scouting *scouting)
{
    map_free(&scouting->picks);
    map_free(&scouting->libraries);
    arena_free(&scouting->arena);
}
