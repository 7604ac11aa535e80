#include "supervisor/signals.h"

#include "cli/command.h"

#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t caught;

static void note(int signal)
{
    (void)signal;
    caught = 1;
}

static void leave(int signal)
{
    (void)signal;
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

bool interrupted(void)
{
    return caught;
}
