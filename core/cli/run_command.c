/* `run`: plans an experiment file, then lists its cases or measures them. */
#include "cli/run_command.h"

#include "cli/provenance.h"
#include "cli/run_job.h"
#include "cli/watch.h"
#include "ini/bounds.h"
#include "supervisor/case_json.h"
#include "supervisor/signals.h"
#include "tuner/tuner.h"
#include "util/files.h"
#include "util/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STANDARD_INPUT "stdin"

enum {
    MOST_SHARDS = 100000,
    OLDEST_CHIP = 50,
    NEWEST_CHIP = 999
};

/* Reads a plain decimal number and moves past it; 0 if there is none or it is above `most`. */
static size_t take_count(const char **text, size_t most)
{
    size_t count = 0;
    for (; **text >= '0' && **text <= '9' && count <= most; (*text)++)
        count = 10 * count + (size_t)(**text - '0');
    return count <= most ? count : 0;
}

static bool read_shard(const char *text, struct run_options *options)
{
    if (!text)
        return true;
    const char *at = text;
    options->shard_index = take_count(&at, MOST_SHARDS);
    if (*at == '/') {
        at++;
        options->shard_count = take_count(&at, MOST_SHARDS);
    }
    if (!*at && options->shard_index >= 1 && options->shard_index <= options->shard_count)
        return true;
    complain("--shard takes I/N, with I from 1 to N, not '%s'", text);
    return false;
}

static bool read_chip(const struct arguments *arguments, int *capability)
{
    const char *text = option_value(arguments, "compile-for");
    if (!text)
        return true;
    const char *at = starts_with(text, "sm_") ? text + 3 : text;
    *capability = (int)take_count(&at, NEWEST_CHIP);
    if (*at || *capability < OLDEST_CHIP)
        complain("--compile-for takes an architecture such as sm_90, not '%s'", text);
    else if (!option_value(arguments, "dry-run"))
        complain("--compile-for goes with --dry-run");
    else
        return true;
    return false;
}

static void list_cases(const struct plan *plan, const bool *is_ours)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->case_count; i++) {
        const struct plan_case *one = &plan->cases[i];
        if (!is_ours[i])
            continue;
        char *text = case_text(one);
        char *search = one->searched ? tuner_describe(one) : NULL;
        char *name = clean_text(one->experiment->name);
        printf("%s: %s %s%s%s\n", name, one->experiment->plugin->name, text, search ? " " : "",
               search ? search : "");
        free(name);
        free(search);
        free(text);
        count++;
    }
    fflush(stdout);
    fprintf(stderr, "%zu case%s; nothing was measured\n", count, count == 1 ? "" : "s");
}

static enum exit_status dry_run(const struct plan *plan, const struct run_options *options,
                                int capability)
{
    bool *is_ours = run_share(plan, options);
    list_cases(plan, is_ours);
    if (capability)
        signals_catch();
    const bool compiled = !capability || tuner_compile_all(plan, is_ours, capability);
    free(is_ours);
    return compiled ? EXIT_FINE : EXIT_CASE_FAILED;
}

static bool may_watch(const struct arguments *arguments)
{
    static const char *const others[] = {"dry-run", "resume", "shard"};
    for (size_t i = 0; option_value(arguments, "watch") && i < COUNT_OF(others); i++) {
        if (option_value(arguments, others[i])) {
            complain("--watch does not go with --%s", others[i]);
            return false;
        }
    }
    return true;
}

static enum exit_status run_once(const struct run_job *job, int capability)
{
    struct planned_job planned = job_plan(job);
    char *folder = NULL;
    const enum exit_status status = !planned.plan ? EXIT_BAD_INPUT
                                    : option_value(job->arguments, "dry-run")
                                        ? dry_run(planned.plan, &job->options, capability)
                                        : job_measure(job, planned.plan, &folder);
    free(folder);
    planned_job_free(&planned);
    return status;
}

enum exit_status run_experiments(const struct arguments *arguments, const char *path,
                                 const char *text, const char *text_name)
{
    struct run_job job = {arguments, text, text_name,
                          .options = {.config_path = path,
                                      .out = option_value(arguments, "out"),
                                      .tag = option_value(arguments, "tag"),
                                      .resume = option_value(arguments, "resume"),
                                      .without_ceilings = option_value(arguments, "no-ceilings"),
                                      .strict = option_value(arguments, "strict")}};
    int capability = 0;
    if (!device_choice_read(option_value(arguments, "device"), &job.options.device) ||
        !read_shard(option_value(arguments, "shard"), &job.options) ||
        !read_chip(arguments, &capability) || !may_watch(arguments))
        return EXIT_BAD_INPUT;
    signals_exit_at_once();
    const enum exit_status status =
        option_value(arguments, "watch") ? watch_and_run(&job) : run_once(&job, capability);
    return interrupted() ? EXIT_INTERRUPTED : status;
}

static enum exit_status run_standard_input(const struct arguments *arguments)
{
    if (option_value(arguments, "watch")) {
        complain("--watch needs a file, and not standard input");
        return EXIT_BAD_INPUT;
    }
    size_t size = 0;
    char *text = read_file("/dev/stdin", MAX_FILE_BYTES, &size);
    enum exit_status status = EXIT_BAD_INPUT;
    if (text && strlen(text) == size)
        status = run_experiments(arguments, STANDARD_INPUT, text, STANDARD_INPUT);
    else
        complain("cannot read standard input: %s", text ? "it is not UTF-8 text" : strerror(errno));
    free(text);
    return status;
}

static enum exit_status run(const struct arguments *arguments)
{
    const char *path = arguments->operands.items[0];
    return text_equal(path, "-") ? run_standard_input(arguments)
                                 : run_experiments(arguments, path, NULL, NULL);
}

const struct command_option run_command_options[] = {
    {"out", "DIR", "the results folder (default: results/FILE-TIME)", false},
    ONLY_OPTION,
    SET_OPTION,
    DEVICE_OPTION,
    QUICK_OPTION,
    TAG_OPTION,
    COMMIT_OPTION,
    STRICT_OPTION,
    {"watch", NULL, "whenever a file is saved, measure what changed and show the difference",
     false},
    {"dry-run", NULL, "check the file and list its cases", false},
    {"compile-for", "sm_NN",
     "with --dry-run, compile every kernel for this GPU architecture into the cache", false},
    {"resume", NULL, "finish the interrupted run in --out (default: results/latest)", false},
    {"shard", "I/N", "split the cases into N parts and run only part I, counted from 1", false},
    {"no-ceilings", NULL, "do not measure the machine's ceilings", false},
    {"no-charts", NULL, "write no charts, CSV or report", false},
    PLUGIN_DIR_OPTION,
    {0},
};

const struct command run_command = {
    .name = "run",
    .operands = "FILE",
    .summary = "Measure and verify the experiments in an INI file",
    .details =
        "Prints a table and a verdict, and writes a results folder with charts and a report. If "
        "FILE is -, perflab reads standard input, and paths are relative to the current folder. "
        "Exits 0 if no case failed, 1 if one did, 2 on bad input and 130 if interrupted.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = run_command_options,
    .run = run,
};
