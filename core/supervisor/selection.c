#include "supervisor/selection.h"

#include "ini/baseline_rule.h"
#include "protocol/warning_codes.h"
#include "supervisor/case_json.h"
#include "supervisor/run_state.h"
#include "supervisor/thread_counts.h"
#include "util/json.h"
#include "util/memory.h"

/* Another thread count or library is measured in full only if it seems this much faster. */
#define WORTH_A_CHANGE 1.03
#define BRIEF_SECONDS 5e-3
#define BRIEF_CALLS 2.5
/* A first call this long is much like the later ones. */
#define LONG_CALL_SECONDS 20e-3
/* Half the threads cannot clearly beat a case that has this much of the roof of all. */
#define NEAR_ROOF 0.5

#define BEST "best"

struct setting {
    int threads;
    const char *choice; /* NULL unless a tunable is BEST */
};

struct attempt {
    struct setting setting;
    double seconds; /* INFINITY unless it was ok */
};

struct setting_search {
    struct run *run;
    const struct plan_case *one;
    const union value *values;
    const struct param_info *param; /* the tunable that is BEST, or NULL */
    int most_threads;
    bool chooses_threads, has_failure, must_stop;
    double first_run_seconds;
    struct attempt *attempts;
    size_t count, best;
    json_t *tried;
};

static struct setting_search search_of(struct run *run, const struct plan_case *one,
                                       const union value *values)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    struct setting_search search = {.run = run,
                                    .one = one,
                                    .values = values,
                                    .most_threads = host_threads(run->host, one),
                                    .chooses_threads =
                                        !one->variant->gpu && one->threads == BEST_THREADS};
    for (size_t p = 0; p < plugin->param_count && !search.param; p++) {
        const struct param_info *param = &plugin->params[p];
        if (param->has_best && param->tunable && param->type == PERFLAB_CHOICE &&
            param->choices.count > 1 && one->variant->uses[p] && text_equal(values[p].text, BEST))
            search.param = param;
    }
    return search;
}

static json_t *choices_of(const struct setting_search *search, struct setting setting)
{
    return search->param ? json_pack("{ss}", search->param->name, setting.choice) : json_object();
}

static struct request request_for(const struct setting_search *search, struct setting setting)
{
    struct request request =
        case_request(REQUEST_MEASURE, search->run->host, search->one, search->values);
    json_t *choices = choices_of(search, setting);
    request_retune(&request, search->one->experiment->plugin, choices);
    json_decref(choices);
    request.one.threads = setting.threads;
    return request;
}

static const char *variant_key(const struct setting_search *search, const char *detail)
{
    char *key =
        format_text("%s %s %s", search->one->experiment->name, search->one->variant->name, detail);
    const char *kept = arena_text(&search->run->selection.arena, key);
    free(key);
    return kept;
}

static const char *case_key(const struct setting_search *search)
{
    return arena_format(&search->run->selection.arena, "%td",
                        search->one - search->run->plan->cases);
}

static void remember(const struct setting_search *search, struct setting setting)
{
    struct selection *selection = &search->run->selection;
    struct setting *kept = arena_take(&selection->arena, 1, sizeof *kept);
    *kept = setting;
    map_put(&selection->settings, case_key(search), kept);
    map_put(&selection->settings, variant_key(search, ""), kept);
}

static double least_seconds(const struct setting_search *search)
{
    return search->count ? search->attempts[search->best].seconds : INFINITY;
}

static double note_attempt(struct setting_search *search, struct setting setting,
                           const json_t *reply, double handicap)
{
    const bool is_sound = reply_is_ok(reply) && !reply_is_suspect(reply);
    const double seconds = is_sound ? reply_seconds(reply) : INFINITY;
    if (seconds * handicap < least_seconds(search))
        search->best = search->count;
    *APPEND(search->attempts, search->count) = (struct attempt){setting, seconds};
    search->has_failure |= reply_failed(reply);
    search->must_stop |= !reply;
    if (setting.choice && *reply_library(reply))
        map_put(&search->run->selection.libraries, variant_key(search, setting.choice),
                arena_text(&search->run->selection.arena, reply_library(reply)));
    json_t *entry = choices_of(search, setting);
    put_integer(entry, "threads", setting.threads);
    put_text(entry, "status", status_name(reply_status(reply)));
    if (reply_is_ok(reply))
        put_number(entry, "seconds", reply_seconds(reply));
    else
        put_text(entry, "message", reply_message(reply));
    json_array_append_new(search->tried, entry);
    return seconds;
}

/* Gives its time. Nothing is tried twice. */
static double time_briefly(struct setting_search *search, struct setting setting)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->attempts[i].setting.threads == setting.threads &&
            search->attempts[i].setting.choice == setting.choice)
            return search->attempts[i].seconds;
    if (search->must_stop)
        return INFINITY;
    struct request request = request_for(search, setting);
    const double least = least_seconds(search);
    request.one.searching = request.one.timing.is_brief = request.one.timing.is_repeat = true;
    request.one.timing.energy = false;
    request.one.timing.max_time = fmax(BRIEF_SECONDS, BRIEF_CALLS * least);
    request.one.timing.give_up_above = CLEARLY_SLOWER * least;
    request.one.timing.first_run_limit =
        fmax(LONG_CALL_SECONDS, CLEARLY_SLOWER * fmax(least, search->first_run_seconds));
    json_t *reply = run_measure(search->run, search->one, request);
    const double seconds = note_attempt(search, setting, reply, WORTH_A_CHANGE);
    json_decref(reply);
    return seconds;
}

struct threads_of {
    struct setting_search *search;
    const char *choice;
};

static double time_threads(void *context, int threads)
{
    const struct threads_of *of = context;
    return time_briefly(of->search, (struct setting){threads, of->choice});
}

static void try_threads(struct setting_search *search, struct setting start)
{
    try_thread_counts(start.threads, search->most_threads, time_threads,
                      &(struct threads_of){search, start.choice});
}

/* As `default` and the library that it is. */
static bool is_alias(const struct setting_search *search, const char *choice)
{
    const struct map *libraries = &search->run->selection.libraries;
    const char *own = map_get(libraries, variant_key(search, choice));
    for (size_t i = 0; own && i < search->count; i++)
        if (search->attempts[i].setting.choice != choice &&
            own == map_get(libraries, variant_key(search, search->attempts[i].setting.choice)))
            return true;
    return false;
}

static void try_all(struct setting_search *search, struct setting start)
{
    if (search->chooses_threads)
        try_threads(search, start);
    for (size_t i = 0; search->param && i < search->param->choices.count; i++) {
        const struct setting setting = {search->attempts[search->best].setting.threads,
                                        search->param->choices.items[i]};
        if (setting.choice == start.choice || text_equal(setting.choice, BEST) ||
            is_alias(search, setting.choice))
            continue;
        const double seconds = time_briefly(search, setting);
        /* On short calls libraries differ most in what their threads cost. */
        if (search->chooses_threads && !is_alias(search, setting.choice) &&
            (seconds < SHORT_CALL_SECONDS || seconds < CLEARLY_SLOWER * least_seconds(search)))
            try_threads(search, setting);
    }
}

static json_t *measure_in_full(struct setting_search *search, struct setting setting)
{
    return run_measure(search->run, search->one, request_for(search, setting));
}

/* Goes on to the other choices while the plugin declines. Its first reason stands. */
static json_t *measure_first(struct setting_search *search, struct setting *setting)
{
    json_t *reply = measure_in_full(search, *setting);
    note_attempt(search, *setting, reply, 1);
    for (size_t i = 0; search->param && i < search->param->choices.count; i++) {
        const struct setting next = {setting->threads, search->param->choices.items[i]};
        if (reply_status(reply) != STATUS_SKIPPED || reply_ended_in_setup(reply))
            break;
        if (next.choice == setting->choice || text_equal(next.choice, BEST))
            continue;
        json_t *other = measure_in_full(search, next);
        note_attempt(search, next, other, 1);
        const bool is_declined = reply_status(other) == STATUS_SKIPPED;
        json_decref(is_declined ? other : reply);
        reply = is_declined ? reply : other;
        *setting = is_declined ? *setting : next;
    }
    return reply;
}

static json_t *find_best(struct setting_search *search, struct setting *setting)
{
    json_t *reply = measure_first(search, setting);
    if (!isfinite(least_seconds(search)))
        return reply;
    const size_t first = search->best;
    search->first_run_seconds = reply_first_run_seconds(reply);
    try_all(search, *setting);
    if (search->best == first && !search->must_stop)
        return reply;
    /* So that its first call may be as cold as the other's was. */
    if (!reply_had_warm_start(reply))
        run_stop_worker(search->run);
    const struct setting alternative = search->attempts[search->best].setting;
    json_t *other = search->must_stop ? NULL : measure_in_full(search, alternative);
    /* A fault that shows only now is the case's. */
    const bool stays = other && (reply_status(other) == STATUS_SKIPPED ||
                                 (reply_is_ok(other) && !reply_is_suspect(other) &&
                                  reply_seconds(other) >= reply_seconds(reply)));
    *setting = stays ? *setting : alternative;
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
static bool has_thread_sweep(const struct plan *plan, const struct plan_case *one)
{
    size_t index = (size_t)(one - plan->cases);
    while (index > 0 && plan->cases[index - 1].problem == one->problem)
        index--;
    for (; index < plan->case_count && plan->cases[index].problem == one->problem; index++)
        if (plan->cases[index].variant == one->variant && plan->cases[index].threads != ALL_THREADS)
            return true;
    return false;
}

static bool may_have_too_many_threads(const struct setting_search *search, const json_t *reply)
{
    const struct plan_case *one = search->one;
    const struct ceiling *ceiling = host_ceiling(search->run->host, false, search->most_threads);
    return one->threads == ALL_THREADS && search->most_threads > 1 && reply_is_ok(reply) &&
           !reply_is_suspect(reply) && reply_threads_worked(reply) != 1 &&
           reply_seconds(reply) < LONG_CALL_SECONDS &&
           reply_prepare_seconds(reply) < one->experiment->settings.max_time &&
           !(roof_of(ceiling, work_read(reply), reply_seconds(reply)).share > NEAR_ROOF &&
             !reply_warns(reply, WARNING_CACHE_RESIDENT)) &&
           may_be_baseline(search->run->plan, one) && !has_thread_sweep(search->run->plan, one);
}

static void check_fewer_threads(struct setting_search *search, struct setting setting,
                                json_t *reply)
{
    if (!search->count)
        note_attempt(search, setting, reply, 1);
    for (bool is_end = false; !is_end && !reply_warns(reply, WARNING_FEWER_THREADS);) {
        setting.threads = fewer_threads(setting.threads);
        double seconds = time_briefly(search, setting);
        is_end = setting.threads == 1 || seconds > CLEARLY_SLOWER * reply_seconds(reply);
        if (is_end && reply_seconds(reply) < SHORT_CALL_SECONDS)
            seconds = fmin(seconds, time_briefly(search, (struct setting){1, setting.choice}));
        if (CLEARLY_SLOWER * seconds < reply_min_seconds(reply))
            reply_add_warning(reply, WARNING_FEWER_THREADS);
    }
}

json_t *run_measure_best(struct run *run, const struct plan_case *one, const union value *values,
                         int round)
{
    struct setting_search search = search_of(run, one, values);
    const bool has_best = search.chooses_threads || search.param;
    const struct setting *own =
        has_best && round ? map_get(&run->selection.settings, case_key(&search)) : NULL;
    const struct setting *start =
        own || !has_best ? own : map_get(&run->selection.settings, variant_key(&search, ""));
    struct setting setting = {search.most_threads, NULL};
    if (search.param) {
        char *const *choices = search.param->choices.items;
        setting.choice =
            start && start->choice ? start->choice : choices[text_equal(*choices, BEST)];
    }
    if (start && search.chooses_threads && start->threads < setting.threads)
        setting.threads = start->threads;
    search.tried = json_array();
    json_t *reply =
        has_best && !own ? find_best(&search, &setting) : measure_in_full(&search, setting);
    if (has_best && reply_is_ok(reply))
        remember(&search, setting);
    if (search.has_failure && reply_is_ok(reply))
        reply_add_warning(reply, WARNING_FAILED_RIVAL);
    if (round == 0 && may_have_too_many_threads(&search, reply))
        check_fewer_threads(&search, setting, reply);
    if (reply && (has_best || reply_warns(reply, WARNING_FEWER_THREADS)))
        reply_put_pick(reply, setting.threads, choices_of(&search, setting),
                       json_incref(search.tried));
    json_decref(search.tried);
    free(search.attempts);
    return reply;
}

void selection_recall(struct run *run, const struct plan_case *one, const struct case_line *line)
{
    const struct setting_search search = search_of(run, one, one->values);
    struct setting setting = {reply_threads(line->record), NULL};
    const long choice = search.param ? strings_find(&search.param->choices,
                                                    reply_choice(line->record, search.param->name))
                                     : -1;
    if (choice >= 0)
        setting.choice = search.param->choices.items[choice];
    if (line->phase != PHASE_SEARCH && reply_is_ok(line->record) &&
        (search.param ? setting.choice != NULL : search.chooses_threads) &&
        (setting.threads > 0 || !search.chooses_threads))
        remember(&search, setting);
}

void selection_free(struct selection *selection)
{
    map_free(&selection->settings);
    map_free(&selection->libraries);
    arena_free(&selection->arena);
}
