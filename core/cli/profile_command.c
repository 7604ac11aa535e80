/* `profile`: one call of one case, under Nsight Compute. */
#include "cli/command.h"
#include "cli/planning.h"
#include "supervisor/case_json.h"
#include "supervisor/signals.h"
#include "util/memory.h"
#include "util/paths.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define PROFILER "ncu"

enum {
    MOST_LISTED = 8
};

static bool is_candidate(const struct plan_case *one, const char *variant)
{
    return one->variant->gpu && backend_info(one->variant->backend)->has_profilers &&
           (!variant || strcasecmp(one->variant->name, variant) == 0);
}

static void list_candidates(const struct plan *plan, const char *variant, size_t count)
{
    complain("%zu GPU cases are left, and one must be chosen by --only, --variant and --set:",
             count);
    for (size_t i = 0, listed = 0; i < plan->case_count && listed < MOST_LISTED; i++) {
        if (!is_candidate(&plan->cases[i], variant))
            continue;
        char *text = case_text(&plan->cases[i]);
        complain("  %s: %s%s", plan->cases[i].experiment->name, text,
                 ++listed == MOST_LISTED && count > MOST_LISTED ? ", and so on" : "");
        free(text);
    }
}

/* Complains and returns NULL unless there is just one. */
static const struct plan_case *chosen_case(const struct plan *plan, const char *variant)
{
    const struct plan_case *one = NULL;
    size_t count = 0;
    for (size_t i = 0; i < plan->case_count; i++) {
        if (is_candidate(&plan->cases[i], variant)) {
            one = &plan->cases[i];
            count++;
        }
    }
    if (!one)
        complain("there is no GPU case%s%s for CUDA; perflab run --dry-run lists the cases",
                 variant ? " of " : "", variant ? variant : "");
    else if (count > 1)
        list_candidates(plan, variant, count);
    else if (one->searched)
        complain("%s is a search: profile the winners.ini of its results folder instead",
                 one->experiment->name);
    else
        return one;
    return NULL;
}

static bool is_given(const struct strings *options, const char *option)
{
    for (size_t i = 0; i < options->count; i++)
        if (starts_with(options->items[i], option) &&
            strchr("=", options->items[i][strlen(option)]))
            return true;
    return false;
}

/* Ends with NULL. ncu refuses an option that is given twice, so the user's replace ours. */
static const char **profiler_words(const struct strings *options, const struct plan_case *one)
{
    const char *const usual[][2] = {{"--profile-from-start", "off"},
                                    {"--clock-control", "none"},
                                    {"--cache-control", one->hot ? "none" : "all"}};
    const char **words = NULL;
    size_t count = 0;
    *APPEND(words, count) = PROFILER;
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        for (size_t word = 0; word < 2 && !is_given(options, usual[i][0]); word++)
            *APPEND(words, count) = usual[i][word];
    for (size_t i = 0; i < options->count; i++)
        *APPEND(words, count) = options->items[i];
    *APPEND(words, count) = NULL;
    return words;
}

static enum exit_status profile(const struct host *host, const struct plan_case *one,
                                const struct strings *options)
{
    const char **words = profiler_words(options, one);
    struct worker worker = {.wrapper = words, .keeps_output = true};
    struct request request = case_request(REQUEST_PROFILE, host, one, one->values);
    signals_catch();
    /* A full set of metrics may take minutes for each kernel. */
    json_t *reply = worker_ask(&worker, one->experiment->plugin, &request, INFINITY);
    const bool has_reported = worker_finish(&worker);
    if (reply && !reply_is_ok(reply))
        complain("under " PROFILER ": %s%s%s", status_name(reply_status(reply)),
                 *reply_message(reply) ? ": " : "", reply_message(reply));
    else if (reply && !has_reported)
        complain(PROFILER " has failed");
    const bool fine = reply_is_ok(reply) && has_reported;
    json_decref(reply);
    case_request_free(&request);
    free(words);
    return fine ? EXIT_FINE : EXIT_CASE_FAILED;
}

static enum exit_status run(const struct arguments *arguments)
{
    struct device_choice device;
    const char *given = option_value(arguments, "device");
    if (!device_choice_read(given ? given : "gpu", &device))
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
    const bool can_profile = one && is_on_path(PROFILER);
    if (one && !can_profile)
        complain("profile needs " PROFILER ", of Nsight Compute, on the PATH");
    struct host *host =
        can_profile ? host_describe((struct device_choice){.index = device.index}, CUDA_BACKEND)
                    : NULL;
    if (host && !host->has_gpu)
        complain("profile needs a GPU, but %s", host->gpu_problem);
    const enum exit_status status =
        host && host->has_gpu ? profile(host, one, &arguments->passed_on) : EXIT_BAD_INPUT;
    host_free(host);
    plan_free(plan);
    catalog_close(catalog);
    return interrupted() ? EXIT_INTERRUPTED : status;
}

const struct command profile_command = {
    .name = "profile",
    .operands = "FILE [-- NCU-OPTION...]",
    .summary = "Run one GPU case of an INI file under Nsight Compute",
    .details = "The case is set up and verified, and ncu then sees the kernels of one call and no\n"
               "others. What follows -- goes to ncu, as in: -- --set full -o report",
    .fewest_operands = 1,
    .most_operands = 1,
    .passes_on = true,
    .options =
        (const struct command_option[]){
            {"only", "EXPERIMENT", "the case's experiment", false},
            {"variant", "VARIANT", "its variant", false},
            {"set", "EXPERIMENT.KEY=VALUE", "override a key, as to leave one value of a sweep",
             true},
            {"device", "gpu:N", "use this GPU", false},
            PLUGIN_DIR_OPTION,
            {0},
        },
    .run = run,
};
