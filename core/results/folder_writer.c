#include "results/folder_writer.h"

#include "results/folder_files.h"
#include "results/resume.h"
#include "util/files.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/strbuf.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_PARENT "results"
#define LATEST DEFAULT_PARENT "/latest"

static bool cannot(const char *verb, const struct folder *folder, const char *name)
{
    complain("cannot %s %s/%s: %s", verb, folder->path, name, strerror(errno));
    return false;
}

bool folder_save_run(const struct folder *folder)
{
    char *text = run_file_text(&folder->run);
    const bool written = folder_write(folder->path, RUN_FILE, text);
    free(text);
    return written;
}

static char *new_default_folder(const char *config_path)
{
    const char *slash = strrchr(config_path, '/');
    const char *name = slash ? slash + 1 : config_path;
    const char *dot = strrchr(name, '.');
    const int length = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
    char stamp[32];
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &local));
    make_folders(DEFAULT_PARENT);
    char *path = format_text(DEFAULT_PARENT "/%.*s-%s", length, name, stamp);
    for (int twin = 2; mkdir(path, 0777) != 0 && errno == EEXIST; twin++) {
        free(path);
        path = format_text(DEFAULT_PARENT "/%.*s-%s-%d", length, name, stamp, twin);
    }
    return path;
}

/* Resolved now, since another run may move the link. */
static char *latest_folder(void)
{
    char target[4096] = "";
    if (readlink(LATEST, target, sizeof target - 1) > 0 && is_folder(LATEST))
        return format_text("%s%s", target[0] == '/' ? "" : DEFAULT_PARENT "/", target);
    complain("--resume needs --out DIR, since there is no " LATEST);
    return NULL;
}

/* A file system without links goes without. */
static void point_latest_at(const char *path)
{
    char *draft = format_text(LATEST ".%ld", (long)getpid());
    if (symlink(path + sizeof DEFAULT_PARENT, draft) == 0 && rename(draft, LATEST) != 0)
        unlink(draft);
    free(draft);
}

static bool holds(const struct folder *folder, const char *name)
{
    char *path = format_text("%s/%s", folder->path, name);
    struct stat status;
    const bool found =
        lstat(path, &status) == 0 && (status.st_size > 0 || !S_ISREG(status.st_mode));
    free(path);
    return found;
}

static bool is_free_for(const struct folder *folder, bool resume)
{

    if (holds(folder, RUN_FILE)) {
        if (!resume)
            complain("%s already holds results: choose another --out, or finish that run with "
                     "--resume",
                     folder->path);
        return resume;
    }
    for (const struct folder_file *file = folder_files; file->name; file++) {
        if (holds(folder, file->name)) {
            complain("%s/%s would be overwritten: choose another --out", folder->path, file->name);
            return false;
        }
    }
    return true;
}

static bool lock(struct folder *folder, bool create)
{
    char *path = format_text("%s/" CASES_FILE, folder->path);
    folder->cases =
        open(path, O_RDWR | O_APPEND | O_CLOEXEC | O_NOFOLLOW | (create ? O_CREAT : 0), 0666);
    free(path);
    if (folder->cases < 0)
        return !create || cannot("create", folder, CASES_FILE);
    /* Some cluster file systems have no locks; a run must still be possible there. */
    if (flock(folder->cases, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    complain("%s is in use by another run", folder->path);
    return false;
}

/* A refusal leaves nothing behind, and the last look is taken under the lock. */
static bool claim(struct folder *folder, bool resume)
{
    if (!make_folders(folder->path)) {
        complain("cannot create the folder %s: %s", folder->path, strerror(errno));
        return false;
    }
    return lock(folder, false) && is_free_for(folder, resume) &&
           (folder->cases >= 0 || (lock(folder, true) && is_free_for(folder, resume)));
}

enum exit_status folder_open(struct folder *folder, const struct folder_request *request)
{
    *folder = (struct folder){.cases = -1, .is_default = !request->out && !request->resume};
    folder->path = request->out      ? copy_text(request->out)
                   : request->resume ? latest_folder()
                                     : new_default_folder(request->config_path);
    if (!folder->path || !claim(folder, request->resume))
        return EXIT_BAD_INPUT;
    folder->run = run_file_new(request->config_text, request->case_count, request->shard);
    if (holds(folder, RUN_FILE) && !resume_run(folder, request))
        return EXIT_BAD_INPUT;
    remove_abandoned_drafts(folder->path);
    run_file_add_host(&folder->run, request->host);
    if (!folder_save_run(folder) || !folder_write(folder->path, CONFIG_FILE, request->config_text))
        return EXIT_CASE_FAILED;
    if (folder->is_default)
        point_latest_at(folder->path);
    return EXIT_FINE;
}

void folder_close(struct folder *folder)
{
    if (folder->cases >= 0)
        close(folder->cases);
    run_file_free(&folder->run);
    free(folder->path);
    *folder = (struct folder){.cases = -1};
}

struct replay {
    case_line_taker *take;
    void *context;
};

/* Without its newline even a whole record was not stored, and its case is measured again. */
static bool replay_line(void *context, const struct case_line *line)
{
    const struct replay *replay = context;
    if (!line->has_newline || (line->record && replay->take(replay->context, line)))
        return true;
    complain("%s:%d: not a record of this run; remove that line to resume", line->path,
             line->number);
    return false;
}

bool folder_replay(struct folder *folder, case_line_taker *take, void *context)
{
    return cases_file_read_open(folder->path, folder->cases, replay_line,
                                &(struct replay){take, context}, &folder->whole) &&
           (ftruncate(folder->cases, folder->whole) == 0 || cannot("mend", folder, CASES_FILE));
}

bool folder_append(struct folder *folder, const json_t *record)
{
    char *json = json_dumps(record, JSON_COMPACT | JSON_USUAL_PRECISION);
    char *line = format_text("%s\n", json);
    const bool written =
        (write_all(folder->cases, line, strlen(line)) && fdatasync(folder->cases) == 0) ||
        cannot("write", folder, CASES_FILE);
    if (written)
        folder->whole += (off_t)strlen(line);
    else if (ftruncate(folder->cases, folder->whole) != 0)
        cannot("mend", folder, CASES_FILE);
    free(line);
    free(json);
    return written;
}

struct amendment {
    case_line_taker *amend;
    void *context;
    struct strbuf lines;
};

static bool amend_line(void *context, const struct case_line *line)
{
    struct amendment *amendment = context;
    if (!line->record || !amendment->amend(amendment->context, line))
        return false;
    if (json_object_size(line->record) == 0)
        return true;
    char *json = json_dumps(line->record, JSON_COMPACT | JSON_USUAL_PRECISION);
    strbuf_format(&amendment->lines, "%s\n", json);
    free(json);
    return true;
}

/* Replaces the folder's records by the amended ones of `source`. */
static bool rewrite(struct folder *folder, const char *source, case_line_taker *amend,
                    void *context)
{
    struct amendment amendment = {.amend = amend, .context = context};
    const bool written = cases_file_read(source, amend_line, &amendment) &&
                         folder_write(folder->path, CASES_FILE, strbuf_text(&amendment.lines));
    if (written) {
        close(folder->cases);
        folder->whole = (off_t)amendment.lines.length;
    }
    strbuf_free(&amendment.lines);
    return written && lock(folder, true);
}

bool folder_amend(struct folder *folder, case_line_taker *amend, void *context)
{
    return rewrite(folder, folder->path, amend, context);
}

struct renumbering {
    const char *source;
    const long long *places;
    size_t count;
};

static bool renumber(void *context, const struct case_line *line)
{
    const struct renumbering *renumbering = context;
    const bool is_known = line->place >= 0 && (size_t)line->place < renumbering->count;
    if (!is_known || renumbering->places[line->place] < 0) {
        json_object_clear(line->record);
        return true;
    }
    put_integer(line->record, "case", renumbering->places[line->place]);
    if (!*get_text(line->record, "kept_from"))
        put_text(line->record, "kept_from", basename(renumbering->source));
    return true;
}

bool folder_take_records(struct folder *folder, const char *source, const long long *places,
                         size_t count)
{
    return rewrite(folder, source, renumber, &(struct renumbering){source, places, count});
}
