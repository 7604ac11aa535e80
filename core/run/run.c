#include "run/run.h"

#include "results/roof.h"
#include "supervisor/case_json.h"
#include "supervisor/run_state.h"
#include "supervisor/signals.h"
#include "tuner/tuner.h"
#include "util/json.h"
#include "util/memory.h"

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

static bool is_pending(const struct run *run, size_t index, int round)
{
    return run->is_ours[index] && round < rounds_of(&run->plan->cases[index]) &&
           !run->stored[run->first_slot[index] + (size_t)round];
}

static size_t pending_rounds(const struct run *run, size_t index)
{
    size_t count = 0;
    for (int round = 0; round < rounds_of(&run->plan->cases[index]); round++)
        count += is_pending(run, index, round);
    return count;
}

static bool can_run(const struct run *run, const struct plan_case *one)
{
    char *obstacle = host_obstacle(run->host, one);
    const bool none = !obstacle;
    free(obstacle);
    return none;
}

static bool take_stored(void *context, json_t *record)
{
    struct run *run = context;
    const double index = get_number(record, "case");
    const long long round = get_integer(record, "round");
    if (!(index >= 0 && index < (double)run->plan->case_count))
        return false;
    const struct plan_case *one = &run->plan->cases[(size_t)index];
    if (round < 0 || round >= rounds_of(one) ||
        !text_equal(get_text(record, "variant"), one->variant->name))
        return false;
    run->any_failed |= reply_failed(record);
    if (one->searched)
        tuner_recall(run, one, record);
    if (!text_equal(get_text(record, "phase"), "search"))
        run->stored[run->first_slot[(size_t)index] + (size_t)round] = true;
    return true;
}

static void note_files(json_t *host, const struct plan *plan)
{
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct plugin_info *plugin = plan->experiments[i].plugin;
        json_object_set_new(json_object_get(host, "plugins"), plugin->name,
                            json_pack("{so ss}", "path", json_clean_string(plugin->path), "hash",
                                      plugin->digest.hex));
    }
    for (size_t i = 0; i < plan->input_count; i++)
        put_text(json_object_get(host, "inputs"), plan->inputs[i].path, plan->inputs[i].digest.hex);
}

static enum exit_status open_run(struct run *run)
{
    const struct plan *plan = run->plan;
    const struct run_options *options = run->options;
    size_t slots = 0;
    size_t our_slots = 0;
    bool wants_gpu = options->device.gpu_only;
    run->is_ours = run_share(plan, options);
    run->first_slot = allocate_zeroed(plan->case_count, sizeof *run->first_slot);
    for (size_t i = 0; i < plan->case_count; i++) {
        run->first_slot[i] = slots;
        slots += (size_t)rounds_of(&plan->cases[i]);
        our_slots += run->is_ours[i] ? (size_t)rounds_of(&plan->cases[i]) : 0;
        wants_gpu |= run->is_ours[i] && plan->cases[i].variant->gpu;
    }
    run->stored = allocate_zeroed(slots, sizeof *run->stored);
    if (!(run->host = host_describe(options->device, wants_gpu)))
        return EXIT_BAD_INPUT;
    note_files(run->host, plan);

    char *config = plan_config_text(plan);
    json_t *shard = json_pack("{sI sI sI}", "index", (json_int_t)options->shard_index, "count",
                              (json_int_t)options->shard_count, "total", (json_int_t)slots);
    const struct folder_request request = {.out = options->out,
                                           .config_path = options->config_path,
                                           .config_text = config,
                                           .resume = options->resume,
                                           .shard = options->shard_count ? shard : NULL,
                                           .case_count = our_slots,
                                           .host = run->host};
    enum exit_status status = folder_open(&run->folder, &request);
    if (status == EXIT_FINE && !folder_replay(&run->folder, take_stored, run))
        status = EXIT_BAD_INPUT;
    if (status == EXIT_FINE && wants_gpu && !host_has_gpu(run->host))
        complain("GPU cases are skipped: %s", get_text(run->host, "gpu_problem"));
    json_decref(shard);
    free(config);
    return status;
}

/* Gives how many measurements are ahead. */
static size_t measure_ceilings(struct run *run)
{
    const size_t limit = (size_t)get_integer(json_object_get(run->host, "cpu"), "threads_limit");
    bool *in_use = allocate_zeroed(limit + 1, sizeof *in_use);
    size_t ahead = 0;
    for (size_t i = 0; i < run->plan->case_count; i++) {
        if (pending_rounds(run, i) == 0 || !can_run(run, &run->plan->cases[i]))
            continue;
        ahead += pending_rounds(run, i);
        in_use[host_threads(run->host, &run->plan->cases[i])] = true;
    }
    progress_start(&run->progress, ahead);
    for (int threads = 0; !run->options->without_ceilings && (size_t)threads <= limit; threads++) {
        if (!in_use[threads])
            continue;
        progress_show(&run->progress, "measuring the ceilings of the %s", threads ? "CPU" : "GPU");
        host_measure_ceiling(run->host, threads);
    }
    free(in_use);
    run->cannot_write = !folder_save_run(&run->folder);
    return ahead;
}

/* An experiment's last problem, usually its largest, gets a fresh worker, so that at least there
 * the first calls are helped by no earlier case and can be set against each other. */
static bool deserves_fresh_worker(const struct run *run, size_t index)
{
    const struct plan_case *one = &run->plan->cases[index];
    const size_t end = one->experiment->first_case + one->experiment->case_count;
    if (one->problem != run->plan->cases[end - 1].problem ||
        (index > one->experiment->first_case && one[-1].problem == one->problem))
        return false;
    for (size_t i = index; i < end; i++)
        if (run->plan->cases[i].variant->gpu && host_has_gpu(run->host))
            return true;
    return false;
}

static bool run_case(struct run *run, const struct plan_case *one, int round)
{
    char *obstacle = host_obstacle(run->host, one);
    if (obstacle) {
        json_t *reply = reply_new("skipped", obstacle);
        free(obstacle);
        return run_store(run, one, one->values, round, one->searched ? "final" : NULL, reply);
    }
    char *text = case_text(one);
    progress_show(&run->progress, "%s: %s", one->experiment->name, text);
    free(text);
    bool goes_on = false;
    if (one->searched) {
        goes_on = tuner_run(run, one, round);
    } else {
        json_t *request = case_request(run->host, one, one->values);
        goes_on = run_store(run, one, one->values, round, NULL, run_measure(run, one, request));
        json_decref(request);
    }
    run->progress.done++;
    run->progress.part = 0;
    return goes_on;
}

/* Rounds are the outer loop, so that a slow spell of the machine falls on all cases alike. */
static bool run_rounds(struct run *run)
{
    int rounds = 0;
    for (size_t i = 0; i < run->plan->experiment_count; i++)
        rounds = (int)fmax(rounds, run->plan->experiments[i].settings.rounds);
    for (int round = 0; round < rounds; round++) {
        run_stop_worker(run);
        for (size_t i = 0; i < run->plan->case_count; i++) {
            if (!is_pending(run, i, round))
                continue;
            if (deserves_fresh_worker(run, i))
                run_stop_worker(run);
            if (interrupted() || run->cannot_write || !run_case(run, &run->plan->cases[i], round))
                return false;
        }
    }
    return true;
}

static enum exit_status measure_all(struct run *run, char **path)
{
    progress_start(&run->progress, measure_ceilings(run));
    const bool finished = run_rounds(run) && tuner_write_winners(run);
    run_stop_worker(run);
    progress_clear(&run->progress);
    if (finished)
        *path = copy_text(run->folder.path);
    else
        complain("%s; the finished cases are in %s, and the same command with --resume does the "
                 "rest",
                 interrupted() ? "interrupted" : "stopped", run->folder.path);
    return !finished || run->any_failed ? EXIT_CASE_FAILED : EXIT_FINE;
}

enum exit_status run_plan(const struct plan *plan, const struct run_options *options, char **path)
{
    struct run run = {.plan = plan,
                      .options = options,
                      .folder = {.cases = -1},
                      .trials = json_object(),
                      .winners = json_object(),
                      .remeasured = json_object()};
    *path = NULL;
    enum exit_status status = open_run(&run);
    if (status == EXIT_FINE)
        status = measure_all(&run, path);
    folder_close(&run.folder);
    json_decref(run.host);
    json_decref(run.trials);
    json_decref(run.winners);
    json_decref(run.remeasured);
    free(run.is_ours);
    free(run.first_slot);
    free(run.stored);
    return status;
}
