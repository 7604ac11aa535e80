#include "cli/watch.h"

#include "compare/changes.h"
#include "protocol/scratch.h"
#include "run/watched_files.h"
#include "supervisor/scratch_folder.h"
#include "supervisor/signals.h"
#include "supervisor/worker_start.h"
#include "util/arena.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/scan.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* An editor or a linker writes in several steps, so a run waits for one such pause without any. */
#define PAUSE_SECONDS 0.03

enum {
    PAUSES_BETWEEN_SCANS = 16 /* of the files that only lie near the used ones */
};

struct watch {
    struct watched_files files;
    struct earlier_run earlier;
    char *compared_with; /* the last folder that has a new time in it */
    size_t folder_number;
    bool reads_keys, is_enter_pressed;
    bool follows_own_change;  /* only files that the run before may have written started this one */
    struct strings generated; /* those that runs are taken to write */
};

static void show_changes(void *context, const struct study *study)
{
    const struct watch *watch = context;
    struct results *results = watch->compared_with && is_folder(watch->compared_with)
                                  ? results_read(watch->compared_with, NULL)
                                  : NULL;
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
    if (!watch->files.changed.count)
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

/* A background job that reads its terminal would be stopped. */
static void read_keys(struct watch *watch)
{
    char keys[256];
    if (!watch->reads_keys || (isatty(STDIN_FILENO) && tcgetpgrp(STDIN_FILENO) != getpgrp()) ||
        poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) <= 0)
        return;
    const ssize_t count = read(STDIN_FILENO, keys, sizeof keys);
    watch->reads_keys = count > 0;
    watch->is_enter_pressed |= count > 0 && memchr(keys, '\n', (size_t)count);
}

static bool is_outdated(void *context)
{
    struct watch *watch = context;
    read_keys(watch);
    watched_poll(&watch->files, false);
    return watch->is_enter_pressed || watch->files.has_used_changed;
}

static void run_once(struct watch *watch, struct run_job job)
{
    /* A reference may read more than is known, as a command does. */
    clear_scratch(ANSWERS_FOLDER);
    clear_scratch(NUMBA_FOLDER);
    /* A new file may hide one that a build has used. The object cache would notice that. */
    clear_scratch(BUILDS_FOLDER);
    if (!is_folder(watch->earlier.folder ? watch->earlier.folder : ""))
        earlier_run_free(&watch->earlier);
    struct planned_job planned = job_plan(&job);
    char *folder = NULL;
    if (planned.plan) {
        char *out = next_folder(watch, job.options.out);
        watched_add_plan(&watch->files, planned.plan);
        job.options.out = out;
        job.options.earlier = &watch->earlier;
        job.options.watched = &watch->files;
        job.preface = show_changes;
        job.context = watch;
        signals_stop_when(is_outdated, watch);
        job_measure(&job, planned.plan, &folder);
        signals_stop_when(NULL, NULL);
        watch->folder_number -= out && access(out, F_OK) != 0;
        if (folder)
            remember(watch, planned.plan, folder);
        free(out);
    }
    planned_job_free(&planned);
    /* Without a new folder, the earlier records must still answer to what the builds found. */
    watched_add_logged(&watch->files, !folder);
    free(folder);
}

static void tell_of_changes(const struct watch *watch, const char *what)
{
    struct arena arena = {0};
    struct strings names = {0};
    for (size_t i = 0; i < watch->files.changed.count; i++)
        add_once(&names, basename(watch->files.changed.items[i]));
    complain("%s %s", arena_list(&arena, &names, 4), what);
    strings_free(&names);
    arena_free(&arena);
}

/* A variant that writes a source of its own would otherwise start run after run. Its readers stay
 * stale. */
static void pass_over_generated_files(struct watch *watch)
{
    struct strings *changed = &watch->files.changed;
    const bool may_be_own = changed->count && !watch->files.has_used_changed;
    bool are_all_known = true;
    for (size_t i = 0; i < changed->count; i++)
        are_all_known &= strings_find(&watch->generated, changed->items[i]) >= 0;
    if (may_be_own && (watch->follows_own_change || are_all_known)) {
        tell_of_changes(watch, "changed during this run too; press Enter if that was your edit");
        for (size_t i = 0; i < changed->count; i++)
            add_once(&watch->generated, changed->items[i]);
        strings_free(changed);
    }
    watch->follows_own_change = may_be_own && changed->count;
}

static void await_change(struct watch *watch)
{
    struct watched_files *files = &watch->files;
    bool is_written = watched_poll(files, true);
    pass_over_generated_files(watch);
    if (!files->changed.count && !watch->is_enter_pressed)
        complain(
            "watching for changes; press Enter to measure everything again, or Ctrl-C to stop");
    for (unsigned pauses = 1; is_written || !(watch->is_enter_pressed || files->changed.count);
         pauses++) {
        sleep_seconds(PAUSE_SECONDS);
        read_keys(watch);
        is_written =
            watched_poll(files, files->changed.count || pauses % PAUSES_BETWEEN_SCANS == 0);
    }
    fputc('\n', stderr);
    if (watch->is_enter_pressed) {
        earlier_run_free(&watch->earlier);
        stop_fork_servers();
        complain("measuring everything again");
    } else {
        tell_of_changes(watch, "changed");
    }
    strings_free(&files->changed);
    watch->is_enter_pressed = files->has_used_changed = false;
}

enum exit_status watch_and_run(const struct run_job *job)
{
    struct watch watch = {.reads_keys = true};
    const bool is_open = watched_open(&watch.files, job->options.config_path);
    while (is_open) {
        run_once(&watch, *job);
        if (interrupted() || fflush(stdout) != 0 || ferror(stdout))
            break;
        await_change(&watch);
    }
    watched_close(&watch.files);
    earlier_run_free(&watch.earlier);
    strings_free(&watch.generated);
    free(watch.compared_with);
    return is_open ? EXIT_CASE_FAILED : EXIT_BAD_INPUT;
}
