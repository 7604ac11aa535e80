#include "cluster/submission.h"

#include "report/publish.h"
#include "results/folder_files.h"
#include "util/clock.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LONGEST_PAUSE_SECONDS = 30,
    MOST_FAILED_QUERIES = 20,
    LONGEST_LOG = 1 << 20
};

static const char *const script_names[JOB_COUNT] = {"task.sh", "merge.sh"};

static char *script_text(const struct job *job, int which)
{
    return which == ARRAY_JOB ? task_script(job) : merge_script(job);
}

/* sbatch reads % in a log's path as the start of a pattern. */
static char *output_option(const char *folder, const char *pattern)
{
    char *escaped = allocate_zeroed(2 * strlen(folder) + 1, 1);
    for (char *to = escaped; *folder; folder++)
        to = *folder == '%' ? stpcpy(to, "%%") : mempcpy(to, folder, 1);
    char *option = format_text("--output=%s/%s.log", escaped, pattern);
    free(escaped);
    return option;
}

/* The merge gets the user's options too, since a site may insist on an account, a partition or a
 * GPU. A later option wins, so the ones that must hold come last. */
static struct strings sbatch_command(const struct submission *submission, int which,
                                     const char *array_id)
{
    const struct job *job = &submission->job;
    struct strings command = strings_split("sbatch --parsable", " ");
    for (size_t i = 0; i < submission->sbatch_options->count; i++)
        strings_add(&command, submission->sbatch_options->items[i]);
    *APPEND(command.items, command.count) =
        output_option(job->shards, which == ARRAY_JOB ? "%a" : "merge");
    if (which == ARRAY_JOB)
        strings_format(&command, "--array=%s", submission->tasks);
    else if (*submission->tasks) /* after a failed task, afterok would wait for ever */
        strings_format(&command, "--dependency=afterany:%s", array_id);
    strings_format(&command, "%s/%s", job->shards, script_names[which]);
    return command;
}

static int first_job(const struct submission *submission)
{
    return *submission->tasks ? ARRAY_JOB : MERGE_JOB;
}

void submission_print(const struct submission *submission)
{
    for (int which = first_job(submission); which < JOB_COUNT; which++) {
        struct strings command = sbatch_command(submission, which, "ARRAY_JOB");
        char *line = shell_words(&command), *script = script_text(&submission->job, which);
        char *comment = clean_text(line);
        printf("%s# submitted by: %s\n%s", script, comment, which == ARRAY_JOB ? "\n" : "");
        free(comment);
        free(script);
        free(line);
        strings_free(&command);
    }
}

/* Frees `text`. */
static bool write_beside_shards(const struct job *job, const char *name, char *text)
{
    char *path = format_text("%s/%s", job->shards, name);
    const bool written = make_folders(job->shards) && replace_file(path, text, strlen(text));
    if (!written)
        complain("cannot write %s: %s", path, strerror(errno));
    free(path);
    free(text);
    return written;
}

static bool write_job_list(const struct submission *submission)
{
    struct strings lines = {0};
    for (const struct job_id *id = submission->ids; id < submission->ids + JOB_COUNT; id++)
        if (id->number)
            strings_format(&lines, "%lu%s%s\n", id->number, *id->cluster ? ";" : "", id->cluster);
    char *text = strings_join(&lines, "");
    strings_free(&lines);
    return write_beside_shards(&submission->job, "jobs", text);
}

static bool send_job(struct submission *submission, int which)
{
    char *array_id = format_text("%lu", submission->ids[ARRAY_JOB].number);
    struct strings command = sbatch_command(submission, which, array_id);
    const bool sent = slurm_submit(&command, &submission->ids[which]);
    strings_free(&command);
    free(array_id);
    if (sent && which == ARRAY_JOB)
        printf("Job %lu runs shards %s of %zu.\n", submission->ids[which].number, submission->tasks,
               submission->job.shard_count);
    else if (sent)
        printf("Job %lu merges the shards into %s.\n", submission->ids[which].number,
               submission->job.out);
    fflush(stdout);
    return sent;
}

enum exit_status submission_send(struct submission *submission)
{
    const struct job *job = &submission->job;
    char *old_log = format_text("%s/merge.log", job->shards); /* its complaints are out of date */
    unlink(old_log);
    free(old_log);
    for (int which = 0; which < JOB_COUNT; which++)
        if (!write_beside_shards(job, script_names[which], script_text(job, which)))
            return EXIT_BAD_INPUT;
    if (!write_beside_shards(job, CONFIG_FILE, copy_text(submission->config)) ||
        !send_job(submission, first_job(submission)))
        return EXIT_BAD_INPUT;
    const bool both = first_job(submission) == MERGE_JOB || send_job(submission, MERGE_JOB);
    if (!both)
        complain("the shards will run, but nothing will merge them; when they have ended, submit "
                 "again or run sh on %s/merge.sh",
                 job->shards);
    return write_job_list(submission) && both ? EXIT_FINE : EXIT_CASE_FAILED;
}

/* Asks ever more rarely, to spare the scheduler. False if it stays out of reach. */
static bool wait_for_jobs(const struct submission *submission)
{
    const int first = first_job(submission);
    struct job_state states[JOB_COUNT] = {0}, shown = {0};
    const double start = seconds_now();
    for (int failures = 0; failures < MOST_FAILED_QUERIES;) {
        sleep_seconds(fmin(1 + (seconds_now() - start) / 10, LONGEST_PAUSE_SECONDS));
        failures = slurm_query(submission->ids + first, states + first, (size_t)(JOB_COUNT - first))
                       ? 0
                       : failures + 1;
        const struct job_state tasks = states[ARRAY_JOB], merge = states[MERGE_JOB];
        if (failures)
            continue;
        if (!tasks.running && !tasks.waiting && !merge.running && !merge.waiting)
            return true;
        if (tasks.running != shown.running || tasks.waiting != shown.waiting)
            fprintf(stderr, "shards: %zu waiting, %zu running, %zu ended\n", tasks.waiting,
                    tasks.running, submission->job.shard_count - tasks.waiting - tasks.running);
        shown = tasks;
    }
    return false;
}

static void explain_failure(const struct job *job)
{
    char *path = format_text("%s/merge.log", job->shards);
    char *log = is_file(path) ? read_file(path, LONGEST_LOG, NULL) : NULL;
    struct strings lines = strings_split(log, "\n");
    for (size_t i = 0; i < lines.count; i++)
        complain("%s", lines.items[i] + (starts_with(lines.items[i], "perflab: ") ? 9 : 0));
    complain("the shards were not merged; their logs are in %s. The same command submits what is "
             "left",
             job->shards);
    strings_free(&lines);
    free(log);
    free(path);
}

enum exit_status submission_follow(const struct submission *submission)
{
    const struct job *job = &submission->job;
    fputs("Waiting. Ctrl-C stops the waiting, not the jobs.\n", stderr);
    if (!wait_for_jobs(submission)) {
        complain("squeue does not answer, so perflab stops waiting; the jobs keep running");
        return EXIT_CASE_FAILED;
    }
    /* Opening a folder makes NFS look again at what another node wrote there. */
    const int folder = open(job->out, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool merged = folder >= 0 && faccessat(folder, RUN_FILE, F_OK, 0) == 0;
    if (folder >= 0)
        close(folder);
    if (merged)
        return publish_folder(job->out, STUDY_WHOLE, false, false);
    explain_failure(job);
    return EXIT_CASE_FAILED;
}

void submission_free(struct submission *submission)
{
    free(submission->job.program);
    free(submission->job.out);
    free(submission->job.shards);
    strings_free(&submission->job.run_options);
    strings_free(&submission->job.merge_options);
    free(submission->config);
    free(submission->tasks);
}
