/* `submit`: plans an experiment file, and hands its shards to Slurm. */
#include "cluster/submission.h"

#include "cli/planning.h"
#include "cli/provenance.h"
#include "cluster/shard_folder.h"
#include "supervisor/signals.h"
#include "util/memory.h"
#include "util/paths.h"
#include "util/quantity.h"

#include <stdlib.h>
#include <unistd.h>

/* Not resolved: a link such as /scratch may lead to another place on the nodes. */
static char *absolute(const char *path)
{
    char *here = get_current_dir_name();
    char *whole = *path == '/' || !here ? copy_text(path) : format_text("%s/%s", here, path);
    for (size_t end = strlen(whole); end > 1 && whole[end - 1] == '/'; end--)
        whole[end - 1] = '\0';
    free(here);
    return whole;
}

static void add_plugin_folders(struct strings *options, const struct strings *folders)
{
    for (size_t i = 0; i < folders->count; i++) {
        if (is_folder(folders->items[i])) {
            strings_add(options, "--plugin-dir");
            *APPEND(options->items, options->count) = absolute(folders->items[i]);
        }
    }
}

/* --set, --only and --quick are in the config that the tasks read. */
static struct job job_of(const struct arguments *arguments, size_t shard_count)
{
    struct job job = {.program = path_of_self(),
                      .out = absolute(option_value(arguments, "out")),
                      .shard_count = shard_count};
    job.shards = format_text("%s/shards", job.out);
    if (option_value(arguments, "device")) {
        strings_add(&job.run_options, "--device");
        strings_add(&job.run_options, option_value(arguments, "device"));
    }
    if (option_value(arguments, "tag")) {
        strings_add(&job.run_options, "--tag");
        strings_add(&job.run_options, option_value(arguments, "tag"));
    }
    /* The tasks read a copy of the file, in another folder. */
    char *commit = commit_of(arguments, arguments->operands.items[0]);
    strings_add(&job.run_options, "--commit");
    strings_add(&job.run_options, *commit ? commit : NO_COMMIT);
    free(commit);
    if (option_value(arguments, "no-ceilings"))
        strings_add(&job.run_options, "--no-ceilings");
    if (option_value(arguments, "no-charts"))
        strings_add(&job.merge_options, "--no-charts");
    struct strings from_environment = strings_split(getenv("PERFLAB_PLUGIN_PATH"), ":");
    add_plugin_folders(&job.run_options, option_values(arguments, "plugin-dir"));
    add_plugin_folders(&job.run_options, &from_environment);
    strings_free(&from_environment);
    return job;
}

static bool check_sbatch_options(const struct strings *options)
{
    static const char *const ours[] = {"--array", "--wrap", "--wait", "--output"};
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        bool clashes =
            starts_with(option, "-a") || starts_with(option, "-o") || text_equal(option, "-W");
        for (size_t k = 0; k < COUNT_OF(ours); k++)
            clashes |= starts_with(option, ours[k]) && strcspn(option, "=") == strlen(ours[k]);
        if (clashes) {
            complain("%s cannot be passed to sbatch: submit itself sets the array, the script and "
                     "the logs, and has its own --wait",
                     option);
            return false;
        }
    }
    return true;
}

static bool check_arguments(const struct arguments *arguments, int64_t *shard_count)
{
    const char *shards = option_value(arguments, "shards"), *out = option_value(arguments, "out");
    if (!shards || !out)
        complain("submit needs --shards N and --out DIR; see perflab submit --help");
    else if (parse_integer(shards, shard_count) || *shard_count < 1 || *shard_count > MAX_SHARDS)
        complain("--shards takes a count from 1 to %d, not '%s'", MAX_SHARDS, shards);
    else
        return check_sbatch_options(&arguments->passed_on);
    return false;
}

static void note_empty_shards(const struct plan *plan, size_t shard_count)
{
    size_t *shards = plan_shards(plan, shard_count), used = 0;
    for (size_t i = 0; i < plan->case_count; i++)
        used = shards[i] >= used ? shards[i] + 1 : used;
    if (used < shard_count)
        complain("warning: only %zu of the %zu shards get any cases, since cases that are compared "
                 "stay together",
                 used, shard_count);
    free(shards);
}

static enum exit_status submit(struct submission *submission, const struct plan *plan,
                               const struct arguments *arguments)
{
    if (strchr(submission->job.out, '\\')) {
        complain("Slurm cannot write logs to a path with a backslash: %s", submission->job.out);
        return EXIT_BAD_INPUT;
    }
    if (!submission_find_unfinished(submission, plan))
        return EXIT_BAD_INPUT;
    note_empty_shards(plan, submission->job.shard_count);
    if (option_value(arguments, "dry-run")) {
        submission_print(submission);
        return EXIT_FINE;
    }
    if (!slurm_is_installed()) {
        complain("sbatch is not on PATH, and submit needs Slurm; without it, use run --shard I/N "
                 "and merge");
        return EXIT_BAD_INPUT;
    }
    const enum exit_status status = submission_send(submission);
    return status == EXIT_FINE && option_value(arguments, "wait") ? submission_follow(submission)
                                                                  : status;
}

static enum exit_status run_submit(const struct arguments *arguments)
{
    int64_t shard_count = 0;
    struct device_choice device;
    if (!check_arguments(arguments, &shard_count) ||
        !device_choice_read(option_value(arguments, "device"), &device))
        return EXIT_BAD_INPUT;
    signals_exit_at_once();
    struct catalog *catalog = catalog_open(option_values(arguments, "plugin-dir"));
    struct plan *plan = catalog ? plan_for_command(arguments->operands.items[0], NULL, arguments,
                                                   catalog, device, NULL)
                                : NULL;
    struct submission submission = {.job = job_of(arguments, (size_t)shard_count),
                                    .sbatch_options = &arguments->passed_on};
    const enum exit_status status = plan ? submit(&submission, plan, arguments) : EXIT_BAD_INPUT;
    submission_free(&submission);
    plan_free(plan);
    catalog_close(catalog);
    return status;
}

const struct command submit_command = {
    .name = "submit",
    .operands = "FILE [-- SBATCH_OPTION...]",
    .summary = "Run an INI file as a Slurm job array, and merge its shards",
    .details = "Repeat the command to submit only the unfinished shards. Options after -- go to "
               "sbatch and request the resources of one shard, as in: -- --gpus=1 "
               "--cpus-per-task=16 --time=1:00:00",
    .fewest_operands = 1,
    .most_operands = 1,
    .passes_on = true,
    .options =
        (const struct command_option[]){
            {"shards", "N", "the number of array tasks (required)", false},
            {"out", "DIR", "the results folder, which every node must see (required)", false},
            {"wait", NULL, "wait for the jobs, then print the table", false},
            {"dry-run", NULL, "check the file and print the scripts", false},
            ONLY_OPTION,
            SET_OPTION,
            DEVICE_OPTION,
            QUICK_OPTION,
            TAG_OPTION,
            COMMIT_OPTION,
            {"no-ceilings", NULL, "do not measure the machines' ceilings", false},
            {"no-charts", NULL, "write no charts, CSV or report", false},
            PLUGIN_DIR_OPTION,
            {0},
        },
    .run = run_submit,
};
