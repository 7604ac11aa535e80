#include "supervisor/worker_process.h"

#include "protocol/scratch.h"
#include "protocol/wire.h"
#include "supervisor/isolation.h"
#include "supervisor/scratch_folder.h"
#include "supervisor/signals.h"
#include "supervisor/worker_start.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/memory.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define GOODBYE_SECONDS 5.0

enum {
    POLL_MILLISECONDS = 50,
    LONGEST_REPLY = 1 << 22
};

/* Leaves it unreaped, so that its group's number cannot pass to someone else. */
static bool has_ended(const struct worker *worker)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)worker->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* Its channel has been closed. */
static struct worker dismissed;

/* Gives the wait status. */
static int end(struct worker *worker, double grace)
{
    int status = 0;
    if (!worker->pid)
        return status;
    if (worker != &dismissed)
        close(worker->channel);
    for (const double deadline = seconds_now() + grace;
         !has_ended(worker) && !interrupted() && seconds_now() < deadline;)
        sleep_seconds(0.001);
    kill(-worker->pid, SIGKILL);
    kill(worker->pid, SIGKILL);
    close(worker->lifeline);
    signals_remove_group(worker->pid);
    waitpid(worker->pid, &status, 0);
    if (worker->scratch)
        remove_folder(worker->scratch);
    free(worker->scratch);
    *worker = (struct worker){.wrapper = worker->wrapper, .keeps_output = worker->keeps_output};
    return status;
}

void worker_stop(struct worker *worker)
{
    end(worker, GOODBYE_SECONDS);
}

void worker_dismiss(struct worker *worker)
{
    if (!worker->pid)
        return;
    worker_await_dismissed();
    close(worker->channel);
    dismissed = *worker;
    *worker = (struct worker){0};
}

void worker_await_dismissed(void)
{
    worker_stop(&dismissed);
}

void worker_kill(struct worker *worker)
{
    end(worker, 0);
}

bool worker_finish(struct worker *worker)
{
    return end(worker, INFINITY) == 0;
}

void worker_send(struct worker *worker, const struct plugin_info *plugin,
                 const struct request *request)
{
    const struct variant_info *linked = variant_with_libraries(plugin, request);
    if (worker->pid && (worker->plugin != plugin || has_ended(worker) ||
                        !hosting_suits(worker->hosting, plugin, request) ||
                        (linked && worker->linked && linked != worker->linked)))
        worker_stop(worker);
    worker_await_dismissed();
    if (!worker->pid)
        worker_start(worker, plugin, hosting_to_start(plugin, request));
    worker->start_error = worker->pid ? 0 : errno;
    worker->linked = linked ? linked : worker->linked;
    struct request numbered = *request;
    numbered.number = ++worker->requests;
    numbered.spec = plugin && numbered.number == 1 ? plugin->spec_message : NULL;
    json_t *message = request_encode(&numbered);
    /* If this fails the worker is dead, which worker_receive will find. */
    if (worker->pid)
        protocol_send(worker->channel, message);
    json_decref(message);
}

static struct activity last_activity(const struct worker *worker)
{
    struct activity activity = {0};
    size_t size = 0;
    char *path = worker->scratch ? format_text("%s/" ACTIVITY_FILE, worker->scratch) : NULL;
    char *bytes = path ? read_file(path, sizeof activity, &size) : NULL;
    if (bytes && size == sizeof activity)
        memcpy(&activity, bytes, size);
    free(bytes);
    free(path);
    return activity;
}

/* Frees the cause. The worker may have overwritten the activity, so its texts need not end. */
static json_t *failure_reply(enum case_status status, char *cause, const struct activity *activity)
{
    char *place = activity->line ? format_text("%.1023s:%d: %.15s: ", activity->file,
                                               activity->line, activity->key)
                                 : copy_text("");
    char *message = format_text("%s%s%s%.511s", place, cause, *activity->phrase ? ", while " : "",
                                activity->phrase);
    json_t *reply = reply_new(status, message);
    if (*activity->phrase)
        reply_put_in_setup(reply);
    free(message);
    free(place);
    free(cause);
    return reply;
}

static json_t *explain_no_start(const struct worker *worker)
{
    if (interrupted())
        return NULL;
    char *message =
        worker->lacks_scratch
            ? format_text("cannot make a folder in %s: %s; set TMPDIR", scratch_parent(),
                          strerror(worker->start_error))
            : format_text("the system would not start a worker: %s", strerror(worker->start_error));
    json_t *reply = failure_reply(STATUS_ERROR, message, &(struct activity){0});
    reply_put_retry(reply);
    return reply;
}

static json_t *explain_death(struct worker *worker)
{
    const struct activity activity = last_activity(worker);
    const int status = end(worker, 1);
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    /* A scheduler signals every process of a job, and may reach the worker first. */
    if (signal == SIGTERM || signal == SIGINT || signal == SIGHUP)
        sleep_seconds(1);
    if (interrupted())
        return NULL;
    if (activity.has_thrown)
        return failure_reply(
            STATUS_ERROR, format_text("threw an exception: %.511s", activity.exception), &activity);
    if (signal == WATCHDOG_SIGNAL)
        return reply_new(STATUS_TIMEOUT,
                         "a call on modified inputs took far longer than on the real ones");
    char *message =
        signal ? format_text("the worker died of signal %d (%s)%s", signal, strsignal(signal),
                             signal == SIGKILL ? ", perhaps because it ran out of memory" : "")
               : format_text("the worker exited with status %d", WEXITSTATUS(status));
    json_t *reply = failure_reply(STATUS_CRASHED, message, &activity);
    /* A runtime exits when it gets no memory or threads, and the system kills. */
    if (!signal || signal == SIGKILL || signal == SIGTERM)
        reply_put_retry(reply);
    return reply;
}

enum hearing {
    HEARD_LINE,
    HEARD_DEATH,
    HEARD_NOTHING
};

static enum hearing read_line(const struct worker *worker, double timeout, FILE *line)
{
    double left = timeout;
    while (!interrupted() && ftell(line) < LONGEST_REPLY) {
        const double before = seconds_now();
        if (poll(&(struct pollfd){worker->channel, POLLIN, 0}, 1, POLL_MILLISECONDS) > 0) {
            char piece[4096];
            const ssize_t size = read(worker->channel, piece, sizeof piece);
            if (size <= 0)
                return HEARD_DEATH;
            fwrite(piece, 1, (size_t)size, line);
            if (piece[size - 1] == '\n')
                return HEARD_LINE;
        } else if (has_ended(worker)) {
            return HEARD_DEATH;
        }
        signals_check_outdated();
        /* Time spent suspended, by Ctrl-Z or a scheduler, is not the case's. */
        left -= fmin(seconds_now() - before, 1);
        if (left <= 0)
            break;
    }
    return HEARD_NOTHING;
}

static json_t *explain_silence(struct worker *worker, double timeout)
{
    const struct activity activity = last_activity(worker);
    worker_kill(worker);
    if (interrupted())
        return NULL;
    char *message = format_text("not finished within the timeout of %g s", timeout);
    return failure_reply(STATUS_TIMEOUT, message, &activity);
}

json_t *worker_receive(struct worker *worker, double timeout)
{
    char *text = NULL;
    size_t size = 0;
    FILE *line = worker->pid ? open_memstream(&text, &size) : NULL;
    if (!line)
        return explain_no_start(worker);
    const enum hearing hearing = read_line(worker, timeout, line);
    fclose(line);
    json_t *reply = hearing == HEARD_LINE ? json_loadb(text, size, 0, NULL) : NULL;
    free(text);
    if (hearing != HEARD_LINE)
        return hearing == HEARD_DEATH ? explain_death(worker) : explain_silence(worker, timeout);
    if (reply_number(reply) != worker->requests) {
        json_decref(reply);
        reply = reply_new(STATUS_CRASHED, "the worker's reply was garbled");
    }
    worker->renewal_seconds = reply_renewal_seconds(reply);
    if (reply_taints_worker(reply))
        worker_kill(worker);
    return reply;
}
