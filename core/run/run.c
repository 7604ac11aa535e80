#include "run/run.h"

#include "run/preflight.h"
#include "run/profiling_pass.h"
#include "run/turns.h"
#include "supervisor/case_json.h"
#include "supervisor/isolation.h"
#include "supervisor/run_state.h"
#include "supervisor/signals.h"
#include "tuner/tuner.h"
#include "util/memory.h"

#include <math.h>

/* A run, and which of its records are still to come. */
struct schedule {
    struct run run;
    const struct run_options *options;
    struct tuner *tuner;
    bool *is_ours;
    size_t *first_slot; /* for each case, where its rounds begin in `stored` */
    bool *stored;
    bool has_tried_gpu_ceilings;
    bool has_retries; /* among the stored records, which are then dropped */
};

static int rounds_of(const struct plan_case *one)
{
    return one->experiment->settings.rounds;
}

bool *run_share(const struct plan *plan, const struct run_options *options)
{
    bool *is_ours = allocate_zeroed(plan->case_count, sizeof *is_ours);
    size_t *shards = options->shard_count ? plan_shards(plan, options->shard_count) : NULL;
    for (size_t i = 0; i < plan->case_count; i++)
        is_ours[i] = !shards || shards[i] + 1 == options->shard_index;
    free(shards);
    return is_ours;
}

static bool is_pending(const struct schedule *schedule, size_t index, int round)
{
    const struct run *run = &schedule->run;
    return schedule->is_ours[index] && round < rounds_of(&run->plan->cases[index]) &&
           !schedule->stored[schedule->first_slot[index] + (size_t)round];
}

static size_t pending_rounds(const struct schedule *schedule, size_t index)
{
    const struct run *run = &schedule->run;
    size_t count = 0;
    for (int round = 0; round < rounds_of(&run->plan->cases[index]); round++)
        count += is_pending(schedule, index, round);
    return count;
}

static bool can_run(const struct run *run, const struct plan_case *one)
{
    char *obstacle = host_obstacle(run->host, one);
    const bool none = !obstacle;
    free(obstacle);
    return none;
}

static bool is_to_retry(const struct run *run, const struct case_line *line)
{
    return reply_is_to_retry(line->record) && can_run(run, &run->plan->cases[line->place]);
}

static bool drop_if_to_retry(void *run, const struct case_line *line)
{
    if (is_to_retry(run, line))
        json_object_clear(line->record);
    return true;
}

static bool is_from_here(const struct run *run, const struct case_line *line)
{
    const struct run_file *stored = &run->folder.run;
    return line->host >= 0 && (size_t)line->host < stored->host_count &&
           text_equal(stored->hosts[line->host]->hostname, run->host->hostname);
}

static bool take_stored(void *context, const struct case_line *line)
{
    struct schedule *schedule = context;
    struct run *run = &schedule->run;
    if (line->place < 0 || (size_t)line->place >= run->plan->case_count)
        return false;
    const struct plan_case *one = &run->plan->cases[line->place];
    if (line->round < 0 || line->round >= rounds_of(one) ||
        !text_equal(line->variant, one->variant->name))
        return false;
    if (is_to_retry(run, line)) {
        schedule->has_retries = true;
        return true;
    }
    run->any_failed |= reply_failed(line->record);
    if (is_from_here(run, line))
        run_keep_open(run, one, line->phase, line->record);
    selection_recall(run, one, line);
    if (one->searched)
        tuner_recall(schedule->tuner, one, line);
    if (line->phase != PHASE_SEARCH)
        schedule->stored[schedule->first_slot[line->place] + (size_t)line->round] = true;
    return true;
}

static void note_files(struct host *host, const struct plan *plan)
{
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct plugin_info *plugin = plan->experiments[i].plugin;
        host_note_plugin(host, plugin->name, plugin->path, plugin->digest.hex);
    }
    for (size_t i = 0; i < plan->input_count; i++)
        host_note_input(host, plan->inputs[i].path, plan->inputs[i].digest.hex);
}

static enum exit_status open_run(struct schedule *schedule)
{
    struct run *run = &schedule->run;
    const struct plan *plan = run->plan;
    const struct run_options *options = schedule->options;
    size_t slots = 0;
    size_t our_slots = 0;
    const struct plan_case *first_on_gpu = NULL;
    schedule->is_ours = run_share(plan, options);
    schedule->first_slot = allocate_zeroed(plan->case_count, sizeof *schedule->first_slot);
    for (size_t i = 0; i < plan->case_count; i++) {
        schedule->first_slot[i] = slots;
        slots += (size_t)rounds_of(&plan->cases[i]);
        our_slots += schedule->is_ours[i] ? (size_t)rounds_of(&plan->cases[i]) : 0;
        if (!first_on_gpu && schedule->is_ours[i] && plan->cases[i].variant->gpu)
            first_on_gpu = &plan->cases[i];
    }
    const bool wants_gpu = first_on_gpu || options->device.gpu_only;
    run->records = allocate_zeroed(plan->case_count, sizeof *run->records);
    schedule->stored = allocate_zeroed(slots, sizeof *schedule->stored);
    run->host = options->earlier ? reuse_host(options->earlier, plan) : NULL;
    if (!run->host && !(run->host = host_describe_in(
                            &run->worker, first_on_gpu ? first_on_gpu->experiment->plugin : NULL,
                            options->device, wants_gpu ? plan_backends(plan) : 0)))
        return EXIT_BAD_INPUT;
    /* A resumed run may have no GPU case left. */
    schedule->has_tried_gpu_ceilings = run->worker.pid && first_on_gpu &&
                                       can_run(run, first_on_gpu) && !options->without_ceilings &&
                                       !options->resume;
    if (!preflight(plan, schedule->is_ours, run->host,
                   schedule->has_tried_gpu_ceilings ? &run->worker : NULL) ||
        interrupted())
        return EXIT_BAD_INPUT;
    note_files(run->host, plan);
    host_note_version(run->host, options->tag, options->commit);
    run->remeasured = allocate_zeroed((size_t)run->host->cpu.threads_limit + 1, sizeof(int));

    char *config = plan_config_text(plan);
    const struct shard_place shard = {(long long)options->shard_index,
                                      (long long)options->shard_count,
                                      options->shard_count ? (long long)slots : 0};
    const struct folder_request request = {.out = options->out,
                                           .config_path = options->config_path,
                                           .config_text = config,
                                           .resume = options->resume,
                                           .shard = shard,
                                           .case_count = our_slots,
                                           .host = run->host};
    enum exit_status status = folder_open(&run->folder, &request);
    if (status == EXIT_FINE && options->earlier &&
        !reuse_records(options->earlier, options->watched, plan, &run->folder))
        status = EXIT_CASE_FAILED;
    if (status == EXIT_FINE && !folder_replay(&run->folder, take_stored, schedule))
        status = EXIT_BAD_INPUT;
    if (status == EXIT_FINE && schedule->has_retries &&
        !folder_amend(&run->folder, drop_if_to_retry, run))
        status = EXIT_CASE_FAILED;
    if (status == EXIT_FINE && wants_gpu && !run->host->has_gpu)
        complain("GPU cases are skipped: %s", run->host->gpu_problem);

    free(config);
    return status;
}

/* Gives how many measurements are ahead. */
static size_t measure_ceilings(struct schedule *schedule)
{
    struct run *run = &schedule->run;
    const size_t limit = (size_t)run->host->cpu.threads_limit;
    bool *in_use = allocate_zeroed(limit + 1, sizeof *in_use);
    size_t ahead = 0;
    for (size_t i = 0; i < run->plan->case_count; i++) {
        if (pending_rounds(schedule, i) == 0 || !can_run(run, &run->plan->cases[i]))
            continue;
        ahead += pending_rounds(schedule, i);
        in_use[host_threads(run->host, &run->plan->cases[i])] = true;
    }
    in_use[0] &= !schedule->has_tried_gpu_ceilings;
    progress_start(&run->progress, ahead);
    for (int threads = 0; !schedule->options->without_ceilings && (size_t)threads <= limit;
         threads++) {
        if (!in_use[threads] || host_ceiling(run->host, threads == 0, threads) != &no_ceiling)
            continue;
        progress_show(&run->progress, "measuring the ceilings of the %s",
                      threads ? "CPU" : run->host->gpu.noun);
        host_measure_ceiling(run->host, threads, !threads && run->worker.pid ? &run->worker : NULL);
    }
    free(in_use);
    run->cannot_write = !folder_save_run(&run->folder);
    return ahead;
}

/* The cases from `first` on that share its problem. */
static size_t count_cases_of_problem(const struct plan *plan, size_t first)
{
    const struct plan_case *one = &plan->cases[first];
    size_t count = 1;
    while (first + count < plan->case_count && one[count].experiment == one->experiment &&
           one[count].problem == one->problem)
        count++;
    return count;
}

static bool run_case(struct schedule *schedule, const struct plan_case *one, int round)
{
    struct run *run = &schedule->run;
    char *obstacle = host_obstacle(run->host, one);
    if (obstacle) {
        json_t *reply = reply_new(STATUS_SKIPPED, obstacle);
        if (one->variant->gpu && !run->host->has_gpu)
            reply_put_retry(reply);
        free(obstacle);
        return run_store(run, one, one->values, round, one->searched ? PHASE_FINAL : PHASE_NONE,
                         reply);
    }
    run_isolate(run, one);
    char *text = case_text(one);
    progress_show(&run->progress, "%s: %s", one->experiment->name, text);
    free(text);
    bool goes_on = false;
    if (one->searched) {
        goes_on = tuner_run(schedule->tuner, one, round);
    } else {
        goes_on = run_store(run, one, one->values, round, PHASE_NONE,
                            run_measure_best(run, one, one->values, round));
    }
    run->progress.done++;
    run->progress.part = 0;
    return goes_on;
}

/* Every other round goes backwards, and each pair of rounds starts one further on. */
static size_t turn_in_round(size_t turn, size_t count, int round)
{
    return ((round % 2 ? count - 1 - turn : turn) + (size_t)round / 2) % count;
}

static bool run_problem(struct schedule *schedule, size_t first, size_t count, int round)
{
    struct run *run = &schedule->run;
    bool wants_fresh_worker = false, has_new_times = false;
    for (size_t i = first; i < first + count; i++)
        wants_fresh_worker |= problem_needs_cold_start(first + count, &run->plan->cases[i]) &&
                              can_run(run, &run->plan->cases[i]);
    for (size_t turn = 0; turn < count; turn++) {
        const size_t index = first + turn_in_round(turn, count, round);
        if (!is_pending(schedule, index, round))
            continue;
        if (wants_fresh_worker && run->last_measured)
            run_stop_worker(run);
        wants_fresh_worker = false;
        has_new_times |= can_run(run, &run->plan->cases[index]);
        if (interrupted() || run->cannot_write ||
            !run_case(schedule, &run->plan->cases[index], round))
            return false;
    }
    return round > 0 || turns_take(run, first, count, has_new_times);
}

/* Rounds are the outer loop, so that a slow spell of the machine falls on all cases alike. */
static bool run_rounds(struct schedule *schedule)
{
    struct run *run = &schedule->run;
    int rounds = 0;
    for (size_t i = 0; i < run->plan->experiment_count; i++)
        rounds = (int)fmax(rounds, run->plan->experiments[i].settings.rounds);
    for (int round = 0; round < rounds; round++) {
        if (run->last_measured)
            run_stop_worker(run);
        for (size_t first = 0, count = 0; first < run->plan->case_count; first += count) {
            count = count_cases_of_problem(run->plan, first);
            if (!run_problem(schedule, first, count, round))
                return false;
        }
    }
    return true;
}

static enum exit_status measure_all(struct schedule *schedule, char **path)
{
    struct run *run = &schedule->run;
    progress_start(&run->progress, measure_ceilings(schedule));
    const bool measured = run_rounds(schedule) && tuner_write_winners(schedule->tuner);
    run_stop_worker(run);
    const bool finished =
        turns_store(run) && measured && run_profiling_pass(run, schedule->options);
    progress_clear(&run->progress);
    if (finished)
        *path = copy_text(run->folder.path);
    else if (schedule->options->watched)
        complain("that run is unfinished; its cases so far are in %s", run->folder.path);
    else
        complain("%s; the finished cases are in %s, and the same command with --resume does the "
                 "rest",
                 interrupted() ? "interrupted" : "stopped", run->folder.path);
    return !finished || run->any_failed ? EXIT_CASE_FAILED : EXIT_FINE;
}

enum exit_status run_plan(const struct plan *plan, const struct run_options *options, char **path)
{
    struct schedule schedule = {.run = {.plan = plan, .folder = {.cases = -1}}, .options = options};
    schedule.run.tests.lists_kernels = true;
    schedule.tuner = tuner_new(&schedule.run);
    *path = NULL;
    enum exit_status status = open_run(&schedule);
    if (status == EXIT_FINE)
        status = measure_all(&schedule, path);
    worker_stop(&schedule.run.worker);
    tuner_free(schedule.tuner);
    folder_close(&schedule.run.folder);
    test_history_free(&schedule.run.tests);
    selection_free(&schedule.run.selection);
    host_free(schedule.run.host);
    for (size_t i = 0; i < plan->case_count; i++)
        json_decref(schedule.run.records[i].json);
    free(schedule.run.records);
    free(schedule.run.remeasured);
    free(schedule.is_ours);
    free(schedule.first_slot);
    free(schedule.stored);
    return status;
}
