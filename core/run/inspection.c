#include "run/inspection.h"

#include "protocol/metrics.h"
#include "supervisor/case_json.h"
#include "supervisor/findings.h"
#include "supervisor/signals.h"
#include "util/memory.h"

#include <math.h>

/* Counting repeats a call a dozen times. */
#define LONGEST_AUTO_SECONDS 0.25
/* For a variant that the verdict does not speak of. */
#define LONGEST_ALSO_RAN_SECONDS 0.01
/* A pass with patched kernels takes about 0.1 us for each instruction that a scheduler issues. */
#define MOST_PATCHED_INSTRUCTIONS 6e6
#define FASTEST_CLOCK_HZ 2e9

enum tool {
    TIMELINE,
    COUNTERS,
    TOOL_COUNT
};

enum {
    /* In a row. Each costs a worker, or a timeout. */
    MOST_FAILURES = 3
};

static const struct {
    enum ask ask;
    const char *findings;
    void (*adopt)(json_t *record, const json_t *found);
} tools[TOOL_COUNT] = {
    [TIMELINE] = {ASK_TIMELINE, "kernels' shares of the time", adopt_kernels},
    [COUNTERS] = {ASK_COUNT, "counters", adopt_counters},
};

struct inspection {
    struct run *run;
    struct worker worker;
    bool (*wanted)[TOOL_COUNT]; /* for each line of cases.jsonl */
    size_t line_count, due;
    int failures[TOOL_COUNT];
    struct names said;
};

/* A resumed run may hold the records of another machine. */
static bool can_repeat(const struct inspection *inspection, const struct record *record)
{
    const struct host *here = inspection->run->host;
    return record->gpu && record->status == STATUS_OK && record->place >= 0 &&
           record->place < (double)inspection->run->plan->case_count &&
           text_equal(record->host->hostname, here->hostname) &&
           text_equal(record->host->gpu.name, here->gpu.name);
}

static void want(struct inspection *inspection, const struct record *record, enum tool tool)
{
    if (!can_repeat(inspection, record))
        return;
    bool *wanted = inspection->wanted[record->line];
    inspection->due += !wanted[TIMELINE] && !wanted[COUNTERS];
    wanted[tool] = true;
}

static bool is_worth_counting(const struct outcome *outcome, const struct outcome_list *subjects)
{
    for (size_t i = 0; i < subjects->count; i++)
        if (subjects->items[i] == outcome)
            return outcome->seconds.median <=
                   (i < DIAGNOSED_SUBJECTS ? LONGEST_AUTO_SECONDS : LONGEST_ALSO_RAN_SECONDS);
    return false;
}

static bool wants_counters(const struct inspection *inspection, const struct outcome *outcome,
                           const struct outcome_list *subjects)
{
    const struct plan_case *one = &inspection->run->plan->cases[(size_t)outcome->record->place];
    const enum counting setting = one->experiment->settings.measure_counters;
    return !outcome_has_counters(outcome) &&
           (setting == COUNT_ALL ||
            (setting == COUNT_AUTO && is_worth_counting(outcome, subjects)));
}

/* The first round stands for all, so that neighbours share their problem. */
static void choose(struct inspection *inspection, const struct study_part *part,
                   const struct outcome_list *subjects)
{
    for (size_t i = 0; i < part->outcome_count; i++) {
        const struct outcome *outcome = &part->outcomes[i];
        for (size_t t = 0; t < outcome->trial_count; t++)
            if (!kernel_list_is_whole(&outcome->trials[t]->kernels))
                want(inspection, outcome->trials[t], TIMELINE);
        if (!can_repeat(inspection, outcome->record))
            continue;
        if (!kernel_list_is_whole(outcome_kernels(outcome)))
            want(inspection, outcome->rounds[0], TIMELINE);
        if (wants_counters(inspection, outcome, subjects))
            want(inspection, outcome->rounds[0], COUNTERS);
    }
}

static void choose_all(struct inspection *inspection, subject_finder *find_subjects)
{
    struct results *results = results_read(inspection->run->folder.path, NULL);
    if (results && results->record_count) {
        inspection->line_count = (size_t)results->records[results->record_count - 1].line + 1;
        inspection->wanted = allocate_zeroed(inspection->line_count, sizeof *inspection->wanted);
        struct study *study = study_new(results);
        for (size_t i = 0; i < study->part_count; i++) {
            const struct outcome_list subjects = find_subjects(&study->parts[i]);
            choose(inspection, &study->parts[i], &subjects);
            free(subjects.items);
        }
        study_free(study);
    }
    results_free(results);
}

static void note_failure(struct inspection *inspection, enum tool tool, const struct plan_case *one,
                         const json_t *reply)
{
    struct run *run = inspection->run;
    const char *why = *reply_message(reply) ? reply_message(reply) : "the call fails";
    const bool is_general = reply_lacks_tool(reply);
    inspection->failures[tool] += is_general ? MOST_FAILURES : 1;
    if (tool == COUNTERS) {
        host_note_counters_problem(run->host, why);
        folder_save_run(&run->folder);
    }
    if (names_find(&inspection->said, why) >= 0)
        return;
    names_add(&inspection->said, why);
    char *text = case_text(one);
    progress_clear(&run->progress);
    if (is_general)
        complain("going on without the GPU's %s: %s", tools[tool].findings, why);
    else
        complain("%s: %s: going on without its %s: %s", one->experiment->name, text,
                 tools[tool].findings, why);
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

static void use_tool(struct inspection *inspection, enum tool tool, const struct case_line *line)
{
    struct run *run = inspection->run;
    const struct plan_case *one = &run->plan->cases[line->place];
    progress_show(&run->progress, "%s: %s: taking its %s", one->experiment->name,
                  one->variant->name, tools[tool].findings);
    struct request request = case_request(tools[tool].ask, run->host, one, one->values);
    request_retune(&request, one->experiment->plugin, case_line_tuning(line));
    request_retune(&request, one->experiment->plugin, reply_choices(line->record));
    request.one.may_patch = may_patch(one, line->record);
    json_t *reply = host_ask(run->host, &inspection->worker, one, request, NULL);
    /* Figures of an edited kernel must not join the times of the old one. */
    if (!plan_files_unchanged(run->plan, one) ||
        host_note_sources(run->host, reply_sources(reply))) {
        inspection->failures[TIMELINE] = inspection->failures[COUNTERS] = MOST_FAILURES;
    } else if (reply_is_ok(reply)) {
        tools[tool].adopt(line->record, reply);
        inspection->failures[tool] = 0;
    } else if (reply) {
        note_failure(inspection, tool, one, reply);
    }
    json_decref(reply);
    if (tool == COUNTERS && !request.one.may_patch && may_patch(one, line->record))
        use_tool(inspection, tool, line);
}

static bool inspect_line(void *context, const struct case_line *line)
{
    struct inspection *inspection = context;
    if ((size_t)line->number >= inspection->line_count)
        return true;
    const bool *wanted = inspection->wanted[line->number];
    for (enum tool tool = 0; tool < TOOL_COUNT && !interrupted(); tool++)
        if (wanted[tool] && inspection->failures[tool] < MOST_FAILURES)
            use_tool(inspection, tool, line);
    inspection->run->progress.done += wanted[TIMELINE] || wanted[COUNTERS];
    return true;
}

static void note_lack_of_counters(struct run *run)
{
    static const char why[] = "OpenCL gives neither counters nor a list of kernels";
    host_note_counters_problem(run->host, why);
    folder_save_run(&run->folder);
    bool is_asked_for = false;
    for (size_t i = 0; i < run->plan->experiment_count; i++)
        is_asked_for |= run->plan->experiments[i].settings.measure_counters == COUNT_ALL;
    progress_clear(&run->progress);
    if (is_asked_for)
        complain("going on without counters: %s", why);
}

bool run_inspect(struct run *run, subject_finder *find_subjects)
{
    struct inspection inspection = {.run = run};
    if (run->host->has_gpu && !backend_info(run->host->gpu.backend)->has_profilers)
        note_lack_of_counters(run);
    else if (run->host->has_gpu)
        choose_all(&inspection, find_subjects);
    progress_start(&run->progress, inspection.due);
    if (inspection.due && !folder_amend(&run->folder, inspect_line, &inspection))
        complain("the records stay as they were measured, without counters");
    worker_stop(&inspection.worker);
    names_free(&inspection.said);
    free(inspection.wanted);
    return !interrupted();
}
