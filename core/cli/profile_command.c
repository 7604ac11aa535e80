/* `profile`: one case under Nsight Compute, or on the CPU under perf. */
#include "cli/command.h"
#include "cli/planning.h"
#include "protocol/wire.h"
#include "supervisor/case_json.h"
#include "supervisor/scratch_folder.h"
#include "supervisor/signals.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/paths.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    MOST_LISTED = 8
};

struct choice {
    const char *variant; /* or NULL */
    bool gpu;
};

static bool is_candidate(const struct plan_case *one, struct choice choice)
{
    return one->variant->gpu == choice.gpu &&
           (!choice.gpu || backend_info(one->variant->backend)->has_profilers) &&
           (!choice.variant || strcasecmp(one->variant->name, choice.variant) == 0);
}

static size_t count_candidates(const struct plan *plan, struct choice choice,
                               const struct plan_case **last)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->case_count; i++) {
        if (is_candidate(&plan->cases[i], choice)) {
            *last = &plan->cases[i];
            count++;
        }
    }
    return count;
}

static void list_candidates(const struct plan *plan, struct choice choice, size_t count)
{
    complain("%zu %s cases match; choose one with --only, --variant and --set:", count,
             choice.gpu ? "GPU" : "CPU");
    for (size_t i = 0, listed = 0; i < plan->case_count && listed < MOST_LISTED; i++) {
        if (!is_candidate(&plan->cases[i], choice))
            continue;
        char *text = case_text(&plan->cases[i]);
        complain("  %s: %s%s", plan->cases[i].experiment->name, text,
                 ++listed == MOST_LISTED && count > MOST_LISTED ? ", and so on" : "");
        free(text);
    }
}

/* A CPU case is taken only where no GPU case is left. Complains and returns NULL unless there is
 * just one. */
static const struct plan_case *chosen_case(const struct plan *plan, const char *variant)
{
    const struct plan_case *one = NULL;
    struct choice choice = {variant, true};
    choice.gpu = count_candidates(plan, choice, &one) > 0;
    const size_t count = count_candidates(plan, choice, &one);
    if (!one)
        complain("there is no case%s%s for CUDA or the CPU; perflab run --dry-run lists the cases",
                 variant ? " of " : "", variant ? variant : "");
    else if (count > 1)
        list_candidates(plan, choice, count);
    else if (one->searched)
        complain("%s is a search: profile the winners.ini of its results folder instead",
                 one->experiment->name);
    else
        return one;
    return NULL;
}

/* NULL if it is not given. ncu takes the start of an option's name for the whole. */
static const char *value_of(const struct strings *options, const char *option)
{
    for (size_t i = 0; i < options->count; i++) {
        const char *word = options->items[i];
        const size_t length = strcspn(word, "=");
        if (length > strlen("--") && strncmp(word, option, length) == 0)
            return word[length]             ? word + length + 1
                   : i + 1 < options->count ? options->items[i + 1]
                                            : "";
    }
    return NULL;
}

/* ncu refuses an option that is given twice, so the user's replace ours. It also refuses the first
 * of ours when it replays a range, which is the call in any case. */
static struct strings ncu_words(const struct strings *options, const struct plan_case *one)
{
    const char *const usual[][2] = {{"--profile-from-start", "off"},
                                    {"--clock-control", "none"},
                                    {"--cache-control", one->hot ? "none" : "all"}};
    const char *mode = value_of(options, "--replay-mode");
    const bool replays_range = text_equal(mode, "range") || text_equal(mode, "app-range");
    struct strings words = strings_split("ncu", " ");
    for (size_t i = replays_range; i < COUNT_OF(usual); i++)
        for (size_t word = 0; word < 2 && !value_of(options, usual[i][0]); word++)
            strings_add(&words, usual[i][word]);
    return words;
}

static bool make_pipe(const char *folder, const char *name)
{
    char *path = format_text("%s/%s", folder, name);
    const bool is_made = mkfifo(path, 0600) == 0;
    free(path);
    return is_made;
}

/* perf starts switched off, and the worker switches it on for each call. Gives no words if the
 * pipes for that cannot be made. */
static struct strings perf_words(void)
{
    const char *folder = scratch_folder();
    if (!folder || !make_pipe(folder, PERF_COMMANDS) || !make_pipe(folder, PERF_ANSWERS)) {
        complain("cannot make pipes in %s: %s; set TMPDIR", scratch_parent(), strerror(errno));
        return (struct strings){0};
    }
    setenv(PERF_VARIABLE, folder, 1);
    struct strings words = strings_split("perf record --quiet --delay=-1", " ");
    strings_format(&words, "--control=fifo:%s/" PERF_COMMANDS ",%s/" PERF_ANSWERS, folder, folder);
    return words;
}

static bool profile_under(struct strings *words, const struct host *host,
                          const struct plan_case *one)
{
    const char *profiler = words->items[0];
    *APPEND(words->items, words->count) = NULL;
    struct worker worker = {.wrapper = (const char *const *)words->items, .keeps_output = true};
    struct request request = case_request(REQUEST_PROFILE, host, one, one->values);
    signals_catch();
    /* A full set of metrics may take minutes for each kernel. */
    json_t *reply = worker_ask(&worker, one->experiment->plugin, &request, INFINITY);
    const bool has_reported = worker_finish(&worker);
    if (reply && !reply_is_ok(reply))
        complain("under %s: %s%s%s", profiler, status_name(reply_status(reply)),
                 *reply_message(reply) ? ": " : "", reply_message(reply));
    else if (reply && !has_reported)
        complain("%s has failed", profiler);
    const bool fine = reply_is_ok(reply) && has_reported;
    json_decref(reply);
    case_request_free(&request);
    return fine;
}

static enum exit_status profile(const struct host *host, const struct plan_case *one,
                                const struct strings *options)
{
    const bool gpu = one->variant->gpu;
    struct strings words = gpu ? ncu_words(options, one) : perf_words();
    for (size_t i = 0; words.count && i < options->count; i++)
        strings_add(&words, options->items[i]);
    const bool fine = words.count && profile_under(&words, host, one);
    if (fine && !gpu)
        complain("perf has recorded the calls; view them with perf report or perf annotate");
    strings_free(&words);
    return fine ? EXIT_FINE : EXIT_CASE_FAILED;
}

static enum exit_status run(const struct arguments *arguments)
{
    struct device_choice device;
    const char *given = option_value(arguments, "device");
    if (!device_choice_read(given, &device))
        return EXIT_BAD_INPUT;
    if (device.backends == OPENCL_BACKEND) {
        complain("profile is for CUDA: Nsight Compute cannot see OpenCL's kernels");
        return EXIT_BAD_INPUT;
    }
    signals_exit_at_once();
    struct catalog *catalog = catalog_open(option_values(arguments, "plugin-dir"));
    struct plan *plan = catalog ? plan_for_command(arguments->operands.items[0], NULL, arguments,
                                                   catalog, device, NULL)
                                : NULL;
    const struct plan_case *one =
        plan ? chosen_case(plan, option_value(arguments, "variant")) : NULL;
    const bool gpu = one && one->variant->gpu;
    const bool can_profile = one && is_on_path(gpu ? "ncu" : "perf");
    if (one && !can_profile)
        complain("profile needs %s on the PATH", gpu ? "ncu (Nsight Compute)" : "perf");
    struct host *host = can_profile ? host_describe((struct device_choice){.index = device.index},
                                                    gpu ? CUDA_BACKEND : 0)
                                    : NULL;
    if (host && gpu && !host->has_gpu)
        complain("profile needs a GPU, but %s", host->gpu_problem);
    const enum exit_status status = host && (host->has_gpu || !gpu)
                                        ? profile(host, one, &arguments->passed_on)
                                        : EXIT_BAD_INPUT;
    host_free(host);
    plan_free(plan);
    catalog_close(catalog);
    return interrupted() ? EXIT_INTERRUPTED : status;
}

const struct command profile_command = {
    .name = "profile",
    .operands = "FILE [-- OPTION...]",
    .summary = "Run one case of an INI file under Nsight Compute or perf",
    .details = "perflab sets up and verifies the case. ncu then sees one call of a GPU case, and\n"
               "perf record sees a second of a CPU case's calls. Options after -- go to the\n"
               "profiler, for example: -- --set full -o report",
    .fewest_operands = 1,
    .most_operands = 1,
    .passes_on = true,
    .options =
        (const struct command_option[]){
            {"only", "EXPERIMENT", "the case's experiment", false},
            {"variant", "VARIANT", "its variant", false},
            {"set", "EXPERIMENT.KEY=VALUE", "override a key, e.g. to pick one value of a sweep",
             true},
            {"device", "DEVICE", "cpu, or gpu:N for this GPU", false},
            PLUGIN_DIR_OPTION,
            {0},
        },
    .run = run,
};
