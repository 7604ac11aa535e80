#include "results/folder_writer.h"

#include "results/resume.h"
#include "util/json.h"
#include "util/memory.h"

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
/* Far finer than any timer, and a third shorter than the default. */
#define RECORD_FORMAT (JSON_COMPACT | JSON_REAL_PRECISION(15))

enum {
    FORMAT = 1
};

static bool cannot(const char *verb, const struct folder *folder, const char *name)
{
    complain("cannot %s %s/%s: %s", verb, folder->path, name, strerror(errno));
    return false;
}

bool folder_write(const struct folder *folder, const char *name, const char *text)
{
    char *path = format_text("%s/%s", folder->path, name);
    const bool written = replace_file(path, text, strlen(text)) || cannot("write", folder, name);
    free(path);
    return written;
}

bool folder_save_run(const struct folder *folder)
{
    char *json = json_dumps(folder->run, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    char *text = format_text("%s\n", json);
    const bool written = folder_write(folder, "run.json", text);
    free(text);
    free(json);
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
    static const char *const ours[] = {"cases.jsonl", "config.ini",  "winners.ini",
                                       "results.csv", "report.html", "plots"};
    if (holds(folder, "run.json")) {
        if (!resume)
            complain("%s already holds results: choose another --out, or finish that run with "
                     "--resume",
                     folder->path);
        return resume;
    }
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        if (holds(folder, ours[i])) {
            complain("%s/%s would be overwritten: choose another --out", folder->path, ours[i]);
            return false;
        }
    }
    return true;
}

static bool lock(struct folder *folder, bool create)
{
    char *path = format_text("%s/cases.jsonl", folder->path);
    folder->cases =
        open(path, O_RDWR | O_APPEND | O_CLOEXEC | O_NOFOLLOW | (create ? O_CREAT : 0), 0666);
    free(path);
    if (folder->cases < 0)
        return !create || cannot("create", folder, "cases.jsonl");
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

static json_t *new_run(const struct folder_request *request)
{
    json_t *run = json_object();
    put_integer(run, "format", FORMAT);
    put_text(run, "config_hash",
             digest_bytes(request->config_text, strlen(request->config_text)).hex);
    put_integer(run, "case_count", (long long)request->case_count);
    if (request->shard)
        json_object_set(run, "shard", request->shard);
    json_object_set_new(run, "hosts", json_array());
    return run;
}

enum exit_status folder_open(struct folder *folder, const struct folder_request *request)
{
    *folder = (struct folder){.cases = -1, .is_default = !request->out && !request->resume};
    folder->path = request->out      ? copy_text(request->out)
                   : request->resume ? latest_folder()
                                     : new_default_folder(request->config_path);
    if (!folder->path || !claim(folder, request->resume))
        return EXIT_BAD_INPUT;
    folder->run = new_run(request);
    if (holds(folder, "run.json") && !resume_run(folder, request))
        return EXIT_BAD_INPUT;
    json_array_append(json_object_get(folder->run, "hosts"), request->host);
    if (!folder_save_run(folder) || !folder_write(folder, "config.ini", request->config_text))
        return EXIT_CASE_FAILED;
    if (folder->is_default)
        point_latest_at(folder->path);
    return EXIT_FINE;
}

void folder_close(struct folder *folder)
{
    if (folder->cases >= 0)
        close(folder->cases);
    json_decref(folder->run);
    free(folder->path);
    *folder = (struct folder){.cases = -1};
}

bool folder_replay(struct folder *folder, bool (*take)(void *context, json_t *record),
                   void *context)
{
    FILE *file = fdopen(fcntl(folder->cases, F_DUPFD_CLOEXEC, 0), "r");
    if (!file)
        return cannot("read", folder, "cases.jsonl");
    char *line = NULL;
    size_t capacity = 0;
    bool fine = true;
    ssize_t size = 0;
    for (size_t number = 1; fine && (size = getline(&line, &capacity, file)) > 0; number++) {
        if (line[size - 1] != '\n')
            break;
        json_t *record = json_loadb(line, (size_t)size, 0, NULL);
        fine = line[strspn(line, "\r\n")] == '\0' || (record && take(context, record));
        if (!fine)
            complain("%s/cases.jsonl:%zu: not a record of this run; remove that line to resume",
                     folder->path, number);
        folder->whole += size;
        json_decref(record);
    }
    fine = fine && (!ferror(file) || cannot("read", folder, "cases.jsonl"));
    free(line);
    fclose(file);
    return fine &&
           (ftruncate(folder->cases, folder->whole) == 0 || cannot("mend", folder, "cases.jsonl"));
}

bool folder_append(struct folder *folder, const json_t *record)
{
    char *json = json_dumps(record, RECORD_FORMAT);
    char *line = format_text("%s\n", json);
    const bool written =
        (write_all(folder->cases, line, strlen(line)) && fdatasync(folder->cases) == 0) ||
        cannot("write", folder, "cases.jsonl");
    if (written)
        folder->whole += (off_t)strlen(line);
    else if (ftruncate(folder->cases, folder->whole) != 0)
        cannot("mend", folder, "cases.jsonl");
    free(line);
    free(json);
    return written;
}
