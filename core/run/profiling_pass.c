#include "run/profiling_pass.h"

#include "protocol/metrics.h"
#include "results/ceiling.h"
#include "run/cpu_sampling.h"
#include "supervisor/case_json.h"
#include "supervisor/profiler_results.h"
#include "supervisor/signals.h"
#include "util/memory.h"

#include <math.h>

/* Counting repeats a call a dozen times. */
#define LONGEST_AUTO_SECONDS 0.25
/* For a variant that the verdict does not speak of. */
#define LONGEST_ALSO_RAN_SECONDS 0.01
/* A pass with patched kernels takes about 0.1 us for each instruction that a scheduler issues. */
#define MOST_PATCHED_INSTRUCTIONS 6e6
#define NOTABLE_WASTE 0.25
#define SECTORS_OF_FLOATS 5 /* of a warp's request for neighbours, if that is out of line */
#define FASTEST_CLOCK_HZ 2e9

enum profiler {
    TIMELINE,
    COUNTERS,
    LINES,
    PROFILER_COUNT
};

enum {
    /* In a row. Each costs a worker, or a timeout. */
    MOST_FAILURES = 3
};

static const struct {
    enum request_kind kind;
    const char *results;
} profilers[PROFILER_COUNT] = {
    [TIMELINE] = {REQUEST_TIMELINE, "kernel times"},
    [COUNTERS] = {REQUEST_COUNT, "counters"},
    [LINES] = {REQUEST_LOCATE, "hot lines"},
};

struct profiling_pass {
    struct run *run;
    struct worker worker;
    bool (*wanted)[PROFILER_COUNT]; /* for each line of cases.jsonl */
    bool *has_lost; /* likewise: a trial of a search, whose code no later request samples */
    size_t line_count, due;
    int failures[PROFILER_COUNT];
    struct strings said;
    struct cpu_sampling sampling;
};

static bool can_repeat(const struct profiling_pass *pass, const struct record *record)
{
    const struct host *here = pass->run->host;
    return record->gpu && here->has_gpu && backend_info(here->gpu.backend)->has_profilers &&
           run_can_repeat(pass->run, record) && text_equal(record->host->gpu.name, here->gpu.name);
}

static bool is_due(const bool wanted[PROFILER_COUNT])
{
    return wanted[TIMELINE] || wanted[COUNTERS] || wanted[LINES];
}

static void want(struct profiling_pass *pass, const struct record *record, enum profiler profiler)
{
    if (!can_repeat(pass, record))
        return;
    bool *wanted = pass->wanted[record->line];
    pass->due += !is_due(wanted);
    wanted[profiler] = true;
}

static bool is_worth_counting(const struct outcome *outcome, const struct outcome_list *subjects)
{
    for (size_t i = 0; i < subjects->count; i++)
        if (subjects->items[i] == outcome)
            return outcome->seconds.median <=
                   (i < DIAGNOSED_SUBJECTS ? LONGEST_AUTO_SECONDS : LONGEST_ALSO_RAN_SECONDS);
    return false;
}

static void want_diagnosis(struct profiling_pass *pass, const struct outcome *outcome,
                           const struct outcome_list *subjects)
{
    const struct plan_case *one = &pass->run->plan->cases[(size_t)outcome->record->place];
    const enum counting setting = one->experiment->settings.measure_counters;
    if (!counts_every_case(setting) &&
        !(setting == COUNT_AUTO && is_worth_counting(outcome, subjects)))
        return;
    const struct record *round = outcome_sampled_round(outcome);
    if (setting != COUNT_INSTRUMENTED && !outcome_has_counters(outcome))
        want(pass, round, COUNTERS);
    if (!round->lines.count && !*round->lines_problem)
        want(pass, round, LINES);
}

static bool has_same_tuning(const struct record *a, const struct record *b)
{
    bool is_same = a->tuning.count == b->tuning.count;
    for (size_t i = 0; is_same && i < a->tuning.count; i++)
        is_same = text_equal(a->tuning.items[i].text, b->tuning.items[i].text);
    return is_same;
}

/* The first round stands for all, so that neighbours share their problem. */
static void choose(struct profiling_pass *pass, const struct study_part *part,
                   const struct outcome_list *subjects)
{
    for (size_t i = 0; i < part->outcome_count; i++) {
        const struct outcome *outcome = &part->outcomes[i];
        for (size_t t = 0; t < outcome->trial_count; t++) {
            const struct record *trial = outcome->trials[t];
            pass->has_lost[trial->line] = !has_same_tuning(trial, outcome->record);
            if (!kernel_list_is_whole(&trial->kernels))
                want(pass, trial, TIMELINE);
        }
        if (!can_repeat(pass, outcome->record))
            continue;
        if (!kernel_list_is_whole(outcome_kernels(outcome)))
            want(pass, outcome->rounds[0], TIMELINE);
        want_diagnosis(pass, outcome, subjects);
    }
}

static void choose_all(struct profiling_pass *pass, const struct run_options *options)
{
    struct results *results = results_read(pass->run->folder.path, NULL);
    if (results && results->record_count) {
        pass->line_count = (size_t)results->records[results->record_count - 1].line + 1;
        pass->wanted = allocate_zeroed(pass->line_count, sizeof *pass->wanted);
        pass->has_lost = allocate_zeroed(pass->line_count, sizeof *pass->has_lost);
        struct study *study = study_new(results);
        progress_clear(&pass->run->progress);
        options->take_times(options->context, study);
        for (size_t i = 0; i < study->part_count; i++) {
            const struct outcome_list subjects = options->find_subjects(&study->parts[i]);
            choose(pass, &study->parts[i], &subjects);
            pass->due += cpu_sampling_choose(&pass->sampling, &study->parts[i], &subjects);
            free(subjects.items);
        }
        study_free(study);
    }
    results_free(results);
}

static void note_failure(struct profiling_pass *pass, enum profiler profiler,
                         const struct case_line *line, const json_t *reply)
{
    struct run *run = pass->run;
    const struct plan_case *one = &run->plan->cases[line->place];
    const char *why = *reply_message(reply) ? reply_message(reply) : "the call fails";
    const bool is_general = reply_lacks_tool(reply);
    pass->failures[profiler] += is_general ? MOST_FAILURES : 1;
    if (profiler == COUNTERS) {
        host_note_counters_problem(run->host, why);
        folder_save_run(&run->folder);
    }
    if (profiler == LINES && !is_general)
        note_lack_of_lines(line->record, why);
    if (strings_find(&pass->said, why) >= 0)
        return;
    strings_add(&pass->said, why);
    char *text = case_text(one);
    progress_clear(&run->progress);
    if (is_general)
        complain("continuing without the GPU's %s: %s", profilers[profiler].results, why);
    else
        complain("%s: %s: continuing without its %s: %s", one->experiment->name, text,
                 profilers[profiler].results, why);
    free(text);
}

/* Until a first count tells, every cycle may have had an instruction. */
static bool may_patch(const struct plan_case *one, const json_t *record)
{
    const double issued =
        get_metric(record, METRIC_ACTIVE_CYCLES) * get_metric(record, METRIC_ISSUE_USE);
    return one->experiment->settings.measure_counters == COUNT_ALL ||
           fmin(issued, reply_seconds(record) * FASTEST_CLOCK_HZ) <= MOST_PATCHED_INSTRUCTIONS;
}

/* Instrumented copies tell on which lines the waste is, and a large kernel's take a second to
 * build.
 */
static bool may_instrument(const struct plan_case *one, const json_t *record)
{
    return one->experiment->settings.measure_counters != COUNT_AUTO ||
           !(get_metric(record, METRIC_ACTIVE_LANES) > 1 - NOTABLE_WASTE) ||
           (get_metric(record, METRIC_SECTORS_PER_REQUEST) > SECTORS_OF_FLOATS &&
            !(get_metric(record, METRIC_COALESCING) > 1 - NOTABLE_WASTE)) ||
           get_metric(record, METRIC_BANK_CONFLICTS) * get_metric(record, METRIC_SHARED_USE) >
               NOTABLE_WASTE / 2 ||
           get_metric(record, METRIC_ATOMIC_REQUESTS) +
                   get_metric(record, METRIC_SHARED_ATOMIC_USE) >
               NOTABLE_WASTE / 2 ||
           get_metric(record, METRIC_LOCAL_BYTES) >
               NOTABLE_WASTE * get_metric(record, METRIC_GLOBAL_BYTES) ||
           (get_metric(record, METRIC_F64_USE) > 0 && text_equal(work_read(record).unit, "f32"));
}

static void run_profiler(struct profiling_pass *pass, enum profiler profiler,
                         const struct case_line *line)
{
    struct run *run = pass->run;
    const struct plan_case *one = &run->plan->cases[line->place];
    progress_show(&run->progress, "%s: %s: collecting its %s", one->experiment->name,
                  one->variant->name, profilers[profiler].results);
    struct request request = run_request_again(run, profilers[profiler].kind, line);
    worker_stop(&pass->sampling.worker);
    request.one.may_patch = (profiler == LINES ? may_instrument : may_patch)(one, line->record);
    const enum counting setting = one->experiment->settings.measure_counters;
    request.one.may_sample =
        (setting == COUNT_AUTO || setting == COUNT_ALL) && !pass->has_lost[line->number];
    json_t *reply = host_ask(run->host, &pass->worker, one, request, NULL);
    if (!run_has_same_code(run, one, reply)) {
        pass->failures[TIMELINE] = pass->failures[COUNTERS] = pass->failures[LINES] = MOST_FAILURES;
    } else if (reply_is_ok(reply)) {
        if (profiler == LINES)
            adopt_lines(line->record, reply, pass->sampling.config_path);
        else
            (profiler == COUNTERS ? adopt_counters : adopt_kernels)(line->record, reply);
        pass->failures[profiler] = 0;
    } else if (reply) {
        note_failure(pass, profiler, line, reply);
    }
    json_decref(reply);
    if (profiler == COUNTERS && !request.one.may_patch && may_patch(one, line->record))
        run_profiler(pass, profiler, line);
}

static bool profile_line(void *context, const struct case_line *line)
{
    struct profiling_pass *pass = context;
    if ((size_t)line->number >= pass->line_count)
        return true;
    if (cpu_sampling_wants(&pass->sampling, line)) {
        cpu_sampling_take(&pass->sampling, line);
        pass->run->progress.done++;
    }
    const bool *wanted = pass->wanted[line->number];
    for (enum profiler profiler = 0; profiler < PROFILER_COUNT && !interrupted(); profiler++)
        if (wanted[profiler] && pass->failures[profiler] < MOST_FAILURES)
            run_profiler(pass, profiler, line);
    pass->run->progress.done += is_due(wanted);
    return true;
}

static void note_lack_of_counters(struct run *run)
{
    static const char why[] = "OpenCL gives neither counters nor a list of kernels";
    host_note_counters_problem(run->host, why);
    folder_save_run(&run->folder);
    bool is_asked_for = false;
    for (size_t i = 0; i < run->plan->experiment_count; i++)
        is_asked_for |= counts_every_case(run->plan->experiments[i].settings.measure_counters);
    progress_clear(&run->progress);
    if (is_asked_for)
        complain("continuing without counters: %s", why);
}

bool run_profiling_pass(struct run *run, const struct run_options *options)
{
    struct profiling_pass pass = {.run = run,
                                  .sampling = {.run = run, .config_path = options->config_path}};
    if (run->host->has_gpu && !backend_info(run->host->gpu.backend)->has_profilers)
        note_lack_of_counters(run);
    choose_all(&pass, options);
    progress_start(&run->progress, pass.due);
    if (pass.due && !folder_amend(&run->folder, profile_line, &pass))
        complain("the counters could not be stored; the measured times are unaffected");
    worker_dismiss(&pass.worker);
    cpu_sampling_end(&pass.sampling);
    strings_free(&pass.said);
    free(pass.wanted);
    free(pass.has_lost);
    return !interrupted();
}
