#include "supervisor/signals.h"

#include "util/clock.h"
#include "util/exit_status.h"

#include <signal.h>
#include <unistd.h>

enum {
    MOST_GROUPS = 1024
};

static volatile sig_atomic_t caught;
static volatile sig_atomic_t groups[MOST_GROUPS];

static struct stop_condition {
    bool (*is_outdated)(void *context);
    void *context;
    double last_asked;
    bool holds;
} condition;

static void note(int signal)
{
    (void)signal;
    caught = 1;
}

static void leave(int signal)
{
    (void)signal;
    for (size_t i = 0; i < MOST_GROUPS; i++)
        if (groups[i])
            kill(-groups[i], SIGKILL);
    _exit(EXIT_INTERRUPTED);
}

static void handle_interrupts(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup a hang-up is ignored, and must stay so. */
    struct sigaction before;
    if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

void signals_catch(void)
{
    handle_interrupts(note);
    /* A closed pipe or a file size limit then shows as a failed write. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void signals_exit_at_once(void)
{
    handle_interrupts(leave);
}

static void replace_group(pid_t from, pid_t to)
{
    size_t i = 0;
    while (i < MOST_GROUPS && groups[i] != from)
        i++;
    if (i < MOST_GROUPS)
        groups[i] = to;
}

void signals_add_group(pid_t group)
{
    replace_group(0, group);
}

void signals_remove_group(pid_t group)
{
    replace_group(group, 0);
}

bool interrupted(void)
{
    return caught || condition.holds;
}

void signals_stop_when(bool (*is_outdated)(void *context), void *context)
{
    condition = (struct stop_condition){is_outdated, context, seconds_now(), false};
}

void signals_check_outdated(void)
{
    if (!condition.is_outdated || condition.holds || seconds_now() < condition.last_asked + 1)
        return;
    condition.holds = condition.is_outdated(condition.context);
    condition.last_asked = seconds_now();
}
