#include "cli/watch.h"

#include "compare/changes.h"
#include "protocol/scratch.h"
#include "run/watched_files.h"
#include "supervisor/scratch_folder.h"
#include "supervisor/signals.h"
#include "util/arena.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/scan.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* An editor or a linker writes in several steps, so a run waits for one such pause without any. */
#define PAUSE_SECONDS 0.03

struct watch {
    struct watched_files files;
    struct earlier_run earlier;
    char *compared_with; /* the last folder that has a new time in it */
    size_t folder_number;
    bool reads_keys;
};

static void show_changes(void *context, const struct study *study)
{
    const struct watch *watch = context;
    struct results *results =
        watch->compared_with ? results_read(watch->compared_with, NULL) : NULL;
    if (!results)
        return;
    struct study *before = study_new(results);
    struct comparison comparison = compare_studies(before, study, default_thresholds);
    print_measured_changes(stdout, &comparison);
    comparison_free(&comparison);
    study_free(before);
    results_free(results);
}

static void remember(struct watch *watch, const struct plan *plan, const char *folder)
{
    earlier_run_free(&watch->earlier);
    strings_free(&watch->files.stale_readers);
    struct results *results = results_read(folder, NULL);
    if (!results)
        return;
    struct study *study = study_new(results);
    watch->earlier = earlier_run_of(plan, study);
    /* A save that does not compile is passed over, so that its repair is set against a time. */
    bool has_new_time = !watch->compared_with;
    for (size_t i = 0; i < study->outcome_count; i++)
        has_new_time |=
            outcome_is_ok(&study->outcomes[i]) && !*study->outcomes[i].record->kept_from;
    if (has_new_time) {
        free(watch->compared_with);
        watch->compared_with = copy_text(folder);
    }
    study_free(study);
    results_free(results);
}

/* NULL if the user has named none, so that each run gets a folder under results/. */
static char *next_folder(struct watch *watch, const char *out)
{
    char *path = NULL;
    while (out && (!path || access(path, F_OK) == 0)) {
        free(path);
        path = format_text("%s/%zu", out, ++watch->folder_number);
    }
    return path;
}

static void clear_scratch(const char *name)
{
    char *path = format_text("%s/%s", scratch_folder(), name);
    remove_folder(path);
    free(path);
}

static enum exit_status run_once(struct watch *watch, struct run_job job)
{
    /* A reference may read more than is known, as a command does. */
    clear_scratch(ANSWERS_FOLDER);
    if (!is_folder(watch->earlier.folder ? watch->earlier.folder : ""))
        earlier_run_free(&watch->earlier);
    struct planned_job planned = job_plan(&job);
    enum exit_status status = EXIT_BAD_INPUT;
    if (planned.plan) {
        char *out = next_folder(watch, job.options.out), *folder = NULL;
        watched_add_plan(&watch->files, planned.plan);
        job.options.out = out;
        job.options.earlier = &watch->earlier;
        job.options.watched = &watch->files;
        job.preface = show_changes;
        job.context = watch;
        status = job_measure(&job, planned.plan, &folder);
        watch->folder_number -= out && access(out, F_OK) != 0;
        if (folder)
            remember(watch, planned.plan, folder);
        free(folder);
        free(out);
    }
    planned_job_free(&planned);
    return status;
}

/* A background job that reads its terminal would be stopped. */
static bool is_enter_pressed(struct watch *watch)
{
    char keys[256];
    if (!watch->reads_keys || (isatty(STDIN_FILENO) && tcgetpgrp(STDIN_FILENO) != getpgrp()) ||
        poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) <= 0)
        return false;
    const ssize_t count = read(STDIN_FILENO, keys, sizeof keys);
    watch->reads_keys = count > 0;
    return count > 0 && memchr(keys, '\n', (size_t)count);
}

static void announce(const struct strings *paths)
{
    struct arena arena = {0};
    struct strings names = {0};
    for (size_t i = 0; i < paths->count; i++)
        add_once(&names, basename(paths->items[i]));
    fputc('\n', stderr);
    if (names.count)
        complain("%s changed", arena_list(&arena, &names, 4));
    else
        complain("measuring everything again");
    strings_free(&names);
    arena_free(&arena);
}

static void await_change(struct watch *watch)
{
    struct strings *changed = &watch->files.changed;
    bool is_due = false;
    fflush(stdout);
    complain("watching for changes; Enter measures everything again, and Ctrl-C ends");
    while (watched_poll(&watch->files) || !(is_due || changed->count)) {
        sleep_seconds(PAUSE_SECONDS);
        is_due |= is_enter_pressed(watch);
    }
    if (is_due) {
        earlier_run_free(&watch->earlier);
        clear_scratch(BUILDS_FOLDER);
        strings_free(changed);
    }
    announce(changed);
    strings_free(changed);
}

enum exit_status watch_and_run(const struct run_job *job)
{
    struct watch watch = {.reads_keys = true};
    const bool is_open = watched_open(&watch.files, job->options.config_path);
    while (is_open && !interrupted() && !ferror(stdout)) {
        const enum exit_status status = run_once(&watch, *job);
        watched_end_run(&watch.files, status != EXIT_FINE);
        if (!interrupted() && fflush(stdout) == 0 && !ferror(stdout))
            await_change(&watch);
    }
    watched_close(&watch.files);
    earlier_run_free(&watch.earlier);
    free(watch.compared_with);
    return is_open ? EXIT_CASE_FAILED : EXIT_BAD_INPUT;
}
