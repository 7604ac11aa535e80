#include "run/cpu_sampling.h"

#include "supervisor/case_json.h"
#include "supervisor/profiler_results.h"
#include "supervisor/signals.h"
#include "util/clock.h"
#include "util/memory.h"

#include <math.h>

/* What `auto` may add to an experiment, less the time to notice that and to end a worker. */
#define AUTO_SECONDS 0.9
/* What a case takes besides two of its calls. */
#define CASE_SECONDS 0.25
#define OUT_OF_TIME "profiling would take over a second; set measure-counters = yes to allow that"

static enum counting setting_of(const struct cpu_sampling *sampling, const struct outcome *outcome)
{
    const struct run *run = sampling->run;
    if (outcome->record->gpu || !run_can_repeat(run, outcome->record) ||
        !outcome_is_sound(outcome) || outcome_has_counters(outcome))
        return COUNT_NONE;
    return run->plan->cases[(size_t)outcome->record->place].experiment->settings.measure_counters;
}

/* It is prepared and called once, and then called again. */
static double expected_seconds(const struct outcome *outcome)
{
    return CASE_SECONDS + fmax(outcome->record->first_call_seconds, outcome->seconds.median) +
           outcome->seconds.median;
}

static void want(struct cpu_sampling *sampling, const struct outcome *outcome)
{
    const struct record *record = outcome_sampled_round(outcome);
    *APPEND(sampling->cases, sampling->count) = (struct sampled_case){
        record->line, record->threads, sampling->run->plan->cases[(size_t)record->place].experiment,
        expected_seconds(outcome)};
}

size_t cpu_sampling_choose(struct cpu_sampling *sampling, const struct study_part *part,
                           const struct outcome_list *subjects)
{
    const size_t before = sampling->count;
    for (size_t i = 0; i < part->outcome_count; i++)
        if (counts_every_case(setting_of(sampling, &part->outcomes[i])))
            want(sampling, &part->outcomes[i]);
    double left = AUTO_SECONDS;
    for (size_t i = 0; i < subjects->count; i++) {
        const struct outcome *subject = subjects->items[i];
        const double seconds = expected_seconds(subject);
        if (subject->record->gpu || seconds > left)
            continue;
        /* A resumed run makes the same choice, and does what is left of it. */
        left -= seconds;
        if (setting_of(sampling, subject) == COUNT_AUTO &&
            !*outcome_sampled_round(subject)->lines_problem)
            want(sampling, subject);
    }
    return sampling->count - before;
}

static const struct sampled_case *case_at(const struct cpu_sampling *sampling,
                                          const struct case_line *line)
{
    for (size_t i = 0; i < sampling->count; i++)
        if (sampling->cases[i].line == line->number)
            return &sampling->cases[i];
    return NULL;
}

bool cpu_sampling_wants(const struct cpu_sampling *sampling, const struct case_line *line)
{
    return !sampling->has_ended && !interrupted() && case_at(sampling, line);
}

/* One case that overruns must not take the time of those that follow. */
static double seconds_left_for(const struct cpu_sampling *sampling, const struct sampled_case *own)
{
    double left = AUTO_SECONDS - sampling->seconds;
    for (const struct sampled_case *other = sampling->cases;
         other < sampling->cases + sampling->count; other++)
        left -=
            other->experiment == own->experiment && other->line > own->line ? other->seconds : 0;
    return left;
}

void cpu_sampling_take(struct cpu_sampling *sampling, const struct case_line *line)
{
    struct run *run = sampling->run;
    const struct plan_case *one = &run->plan->cases[line->place];
    const struct settings *settings = &one->experiment->settings;
    const bool is_auto = settings->measure_counters == COUNT_AUTO;
    sampling->seconds = sampling->experiment == one->experiment ? sampling->seconds : 0;
    sampling->experiment = one->experiment;
    const double start = seconds_now();
    const double timeout =
        is_auto ? seconds_left_for(sampling, case_at(sampling, line)) : settings->timeout;
    if (is_auto && timeout < CASE_SECONDS / 2) {
        note_lack_of_lines(line->record, OUT_OF_TIME);
        return;
    }
    progress_show(&run->progress, "%s: %s: finding its hot lines", one->experiment->name,
                  one->variant->name);
    struct request request = run_request_again(run, REQUEST_SAMPLE, line);
    request.one.threads = case_at(sampling, line)->threads;
    request.one.perturbation.call_seconds = reply_seconds(line->record);
    json_t *reply = worker_ask(&sampling->worker, one->experiment->plugin, &request, timeout);
    case_request_free(&request);
    if (!run_has_same_code(run, one, reply))
        sampling->has_ended = true;
    else if (reply_is_ok(reply))
        adopt_lines(line->record, reply, sampling->config_path);
    else if (reply)
        note_lack_of_lines(line->record, is_auto && reply_status(reply) == STATUS_TIMEOUT
                                             ? OUT_OF_TIME
                                             : reply_message(reply));
    json_decref(reply);
    sampling->seconds += seconds_now() - start;
}

void cpu_sampling_end(struct cpu_sampling *sampling)
{
    worker_stop(&sampling->worker);
    free(sampling->cases);
}
