#include "run/turns.h"

#include "protocol/warning_codes.h"
#include "results/record.h"
#include "results/record_turns.h"
#include "run/turns_rule.h"
#include "supervisor/case_json.h"
#include "util/json.h"
#include "util/memory.h"

#include <math.h>

/* Ratios to the best time: of the runner-up, and of any further variant, that takes part. */
#define FURTHEST_RUNNER_UP 10.0
#define FURTHEST_OTHER 1.25
/* The usual time for which a variant is sampled in each turn. */
#define TURN_SECONDS 0.025
/* On the CPU a first call this long is much like the later ones, and serves as the sample. */
#define LONG_CALL_SECONDS 0.25

enum {
    MOST_LEADERS = 4,
    /* New times may put another case among the leaders. */
    MOST_PASSES = 3
};

struct entrant {
    const struct plan_case *one;
    json_t *record;
    const char *group;     /* those of one group are ranked against each other */
    const char *candidate; /* its variant, with any library that the file chose */
    int pass;              /* the last that it took part in, from 1 */
};

struct leaders {
    struct entrant *items[MOST_LEADERS];
    struct turn_times times[MOST_LEADERS];
    struct turn_totals totals[MOST_LEADERS];
    size_t count;
};

static bool describe_entrant(struct entrant *entrant, struct arena *arena)
{
    struct record record;
    const struct case_line line = {.record = entrant->record,
                                   .phase = entrant->one->searched ? PHASE_FINAL : PHASE_NONE};
    if (record_parse(&record, &line, NULL, arena) || record.status != STATUS_OK || record.suspect)
        return false;
    entrant->group =
        arena_format(arena, "%d %d %d", entrant->one->hot, entrant->one->transfer_memory,
                     record_is_reduced_precision(&record));
    entrant->candidate = record.variant;
    for (size_t i = 0; i < record.tuning.count; i++)
        if (record.tuning.items[i].is_set && isnan(record.tuning.items[i].number))
            entrant->candidate = arena_pair(arena, entrant->candidate, record.tuning.items[i].text);
    return true;
}

static int by_time(const void *a, const void *b)
{
    return ORDER(reply_seconds(((const struct entrant *)a)->record),
                 reply_seconds(((const struct entrant *)b)->record));
}

/* The best case of each candidate, and the best one's nearest sibling: its variant with another
 * tuning or thread count. */
static struct leaders leaders_of(struct entrant *entrants, size_t count, const char *group)
{
    struct leaders leaders = {0};
    bool has_sibling = false;
    qsort(entrants, count, sizeof *entrants, by_time);
    for (size_t i = 0; i < count && leaders.count < MOST_LEADERS; i++) {
        const double seconds = reply_seconds(entrants[i].record);
        const bool is_sibling =
            leaders.count && text_equal(leaders.items[0]->candidate, entrants[i].candidate);
        const bool is_runner_up = !is_sibling && leaders.count == 1 + (size_t)has_sibling;
        const double limit = is_runner_up ? FURTHEST_RUNNER_UP : FURTHEST_OTHER;
        bool takes_part = text_equal(entrants[i].group, group) &&
                          (leaders.count == 0 || seconds <= limit * leaders.times[0].first);
        for (size_t l = 1; l < leaders.count; l++)
            takes_part &= !text_equal(leaders.items[l]->candidate, entrants[i].candidate);
        if (takes_part) {
            has_sibling |= is_sibling;
            leaders.items[leaders.count] = &entrants[i];
            leaders.times[leaders.count++].first = seconds;
        }
    }
    return leaders;
}

static json_t *measure_turn(struct run *run, const struct entrant *entrant)
{
    const struct plan_case *one = entrant->one;
    const struct settings *settings = &one->experiment->settings;
    const struct case_line line = {.record = entrant->record};
    const double seconds = reply_seconds(entrant->record);
    struct request request = case_request(REQUEST_MEASURE, run->host, one, one->values);
    request_retune(&request, one->experiment->plugin, case_line_tuning(&line));
    request_retune(&request, one->experiment->plugin, reply_choices(entrant->record));
    request.one.threads = reply_threads(entrant->record);
    request.one.searching = request.one.timing.is_brief = request.one.timing.is_repeat = true;
    request.one.timing.energy = false;
    request.one.timing.works_off_stream = reply_warns(entrant->record, WARNING_OTHER_STREAM);
    request.one.timing.verified_answer = reply_answer(entrant->record);
    request.one.timing.max_time =
        fmax(fmin(TURN_SECONDS, settings->max_time), settings->min_time / MOST_TURNS);
    request.one.timing.max_noise = 0;
    if (!one->variant->gpu && seconds > LONG_CALL_SECONDS)
        request.one.timing.first_run_limit = LONG_CALL_SECONDS;
    run_isolate(run, one);
    return run_measure(run, one, request);
}

enum turn_result {
    TURN_TAKEN,
    TURN_CASE_FAILED, /* so that the others need another pass */
    TURN_ABANDONED,
    TURN_RUN_STOPS
};

static void mark_changed(struct run *run, const struct entrant *entrant)
{
    run->records[entrant->one - run->plan->cases].has_changed = true;
}

/* Every other turn goes backwards, so that a steady drift favours nobody. */
static enum turn_result take_turn(struct run *run, struct leaders *leaders, int turn)
{
    for (size_t step = 0; step < leaders->count; step++) {
        const size_t i = turn % 2 ? leaders->count - 1 - step : step;
        struct entrant *entrant = leaders->items[i];
        json_t *reply = measure_turn(run, entrant);
        const enum case_status status = reply_status(reply);
        const bool is_at_fault = (status == STATUS_WRONG || status == STATUS_CRASHED) &&
                                 !reply_is_to_retry(reply) && !reply_ended_in_setup(reply);
        const enum turn_result result = !reply                ? TURN_RUN_STOPS
                                        : status == STATUS_OK ? TURN_TAKEN
                                        : is_at_fault         ? TURN_CASE_FAILED
                                                              : TURN_ABANDONED;
        if (result == TURN_CASE_FAILED) {
            record_take_failure(entrant->record, reply);
            run_announce_failure(run, entrant->one, entrant->one->values, entrant->record);
            mark_changed(run, entrant);
            entrant->group = "";
        }
        leaders->times[i].turns[turn] = reply_seconds(reply);
        turn_totals_add(&leaders->totals[i], reply);
        json_decref(reply);
        if (result != TURN_TAKEN)
            return result;
    }
    return TURN_TAKEN;
}

static enum turn_result take_pass(struct run *run, struct leaders *leaders)
{
    progress_show(&run->progress, "%s: measuring the %zu fastest variants again, interleaved",
                  leaders->items[0]->one->experiment->name, leaders->count);
    int turns = 0;
    for (; turns < MOST_TURNS && !turns_confirm(leaders->times, leaders->count, turns); turns++) {
        const enum turn_result result = take_turn(run, leaders, turns);
        if (result != TURN_TAKEN)
            return result;
    }
    const bool is_confirmed = turns_confirm(leaders->times, leaders->count, turns);
    for (size_t i = 0; i < leaders->count; i++) {
        record_put_turns(leaders->items[i]->record, leaders->times[i].turns, (size_t)turns,
                         is_confirmed ? NULL : &leaders->totals[i],
                         leaders->items[i]->one->experiment->settings.max_noise);
        mark_changed(run, leaders->items[i]);
    }
    return TURN_TAKEN;
}

static bool rank_group(struct run *run, struct entrant *entrants, size_t count, const char *group)
{
    for (int pass = 1, last_taken = 0; pass <= MOST_PASSES; pass++) {
        struct leaders leaders = leaders_of(entrants, count, group);
        bool have_met = last_taken > 0;
        for (size_t i = 0; i < leaders.count; i++) {
            have_met &= leaders.items[i]->pass == last_taken;
            leaders.items[i]->pass = pass;
        }
        if (leaders.count < 2 || have_met)
            return true;
        const enum turn_result result = take_pass(run, &leaders);
        if (result == TURN_ABANDONED || result == TURN_RUN_STOPS)
            return result == TURN_ABANDONED;
        last_taken = result == TURN_TAKEN ? pass : 0;
    }
    return true;
}

bool turns_take(struct run *run, size_t first, size_t count, bool has_new_times)
{
    struct arena arena = {0};
    struct entrant *entrants = allocate_zeroed(count, sizeof *entrants);
    size_t entrant_count = 0;
    struct strings groups = {0};
    bool is_due = true;
    for (size_t i = first; i < first + count; i++) {
        struct entrant entrant = {&run->plan->cases[i], .record = run->records[i].json};
        is_due &= has_new_times || !record_has_turns(entrant.record);
        if (!entrant.record || !describe_entrant(&entrant, &arena))
            continue;
        entrants[entrant_count++] = entrant;
        if (strings_find(&groups, entrant.group) < 0)
            strings_add(&groups, entrant.group);
    }
    bool goes_on = true;
    for (size_t g = 0; is_due && goes_on && g < groups.count; g++)
        goes_on = rank_group(run, entrants, entrant_count, groups.items[g]);
    for (size_t i = first; i < first + count; i++) {
        if (!run->records[i].has_changed) {
            json_decref(run->records[i].json);
            run->records[i].json = NULL;
        }
    }
    strings_free(&groups);
    free(entrants);
    arena_free(&arena);
    return goes_on;
}

static bool replace_if_changed(void *context, const struct case_line *line)
{
    const struct run *run = context;
    if (line->phase != PHASE_SEARCH && run->records[line->place].has_changed) {
        json_object_clear(line->record);
        json_object_update(line->record, run->records[line->place].json);
    }
    return true;
}

bool turns_store(struct run *run)
{
    bool any = false;
    for (size_t i = 0; i < run->plan->case_count; i++)
        any |= run->records[i].has_changed;
    return !any || folder_amend(&run->folder, replace_if_changed, run);
}
