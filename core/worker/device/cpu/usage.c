#include "worker/device/cpu/usage.h"

#include "protocol/wire.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/text.h"
#include "worker/device/cpu/threads.h"

#include <dirent.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Of the caller's time. A thread that has less has only woken up. */
#define WORKING_SHARE 0.05
/* Less than it takes, but more than two clocks disagree by. */
#define THREAD_START_SECONDS 5e-6

enum {
    WAIT_COLUMN = 1, /* of a thread's schedstat, in nanoseconds */
    STEAL_COLUMN = 7 /* of a processor's line in /proc/stat, in ticks */
};

struct processor_time processor_time_now(void)
{
    return (struct processor_time){seconds_now(), seconds_on(CLOCK_PROCESS_CPUTIME_ID),
                                   seconds_on(CLOCK_THREAD_CPUTIME_ID)};
}

struct processor_time processor_time_since(struct processor_time start)
{
    const struct processor_time now = processor_time_now();
    return (struct processor_time){now.wall - start.wall, now.process - start.process,
                                   now.caller - start.caller};
}

static double number_in_column(char *line, int column)
{
    for (int skipped = 0; skipped < column; skipped++)
        strtoull(line, &line, 10);
    return (double)strtoull(line, NULL, 10);
}

static void add_waits(struct delays *delays)
{
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        char *path = format_text("/proc/self/task/%s/schedstat", task->d_name);
        char *line = task->d_name[0] == '.' ? NULL : read_file(path, 4096, NULL);
        if (line)
            *APPEND(delays->items, delays->count) = (struct delay){
                strtol(task->d_name, NULL, 10), 1e-9 * number_in_column(line, WAIT_COLUMN)};
        free(line);
        free(path);
    }
    if (tasks)
        closedir(tasks);
}

static void add_steals(struct delays *delays, int threads)
{
    char *table = read_file("/proc/stat", 1 << 22, NULL);
    for (int i = 0; table && i < threads; i++) {
        char *label = format_text("\ncpu%d ", threads_cpus()[i]);
        char *line = strstr(table, label);
        if (line)
            *APPEND(delays->items, delays->count) =
                (struct delay){-1 - i, number_in_column(line + strlen(label), STEAL_COLUMN) /
                                           (double)sysconf(_SC_CLK_TCK)};
        free(label);
    }
    free(table);
}

struct delays delays_now(int threads)
{
    struct delays delays = {0};
    add_waits(&delays);
    add_steals(&delays, threads);
    return delays;
}

double delays_worst_since(const struct delays *start, int threads)
{
    const struct delays end = delays_now(threads);
    const double tick = 1 / (double)sysconf(_SC_CLK_TCK);
    double worst = 0;
    for (const struct delay *was = start->items; was < start->items + start->count; was++)
        for (const struct delay *is = end.items; is < end.items + end.count; is++)
            /* A count of ticks may step for next to nothing. */
            if (is->id == was->id)
                worst = fmax(worst, is->seconds - was->seconds - (is->id < 0 ? tick : 0));
    free(end.items);
    return worst;
}

/* Linux numbers a thread's clock so; pthread_getcpuclockid needs a handle that we lack. */
double seconds_of_thread(long id)
{
    return seconds_on((clockid_t)(~(unsigned long)id << 3 | 6));
}

static struct delays other_threads_now(void)
{
    struct delays times = {0};
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        const long id = strtol(task->d_name, NULL, 10);
        if (id > 0 && id != gettid())
            *APPEND(times.items, times.count) = (struct delay){id, seconds_of_thread(id)};
    }
    if (tasks)
        closedir(tasks);
    return times;
}

struct thread_times thread_times_now(void)
{
    const struct delays each = other_threads_now();
    return (struct thread_times){each, processor_time_now()};
}

int threads_worked_since(struct thread_times *start)
{
    const struct processor_time used = processor_time_since(start->all);
    const struct delays end = other_threads_now();
    const double least = WORKING_SHARE * used.caller;
    double accounted = used.caller;
    int count = 1;
    for (const struct delay *is = end.items; is < end.items + end.count; is++) {
        double seconds = is->seconds;
        for (size_t i = 0; i < start->each.count; i++)
            seconds -= start->each.items[i].id == is->id ? start->each.items[i].seconds : 0;
        count += seconds > least;
        accounted += seconds;
    }
    free(end.items);
    free(start->each.items);
    return used.process - accounted > fmax(least, THREAD_START_SECONDS) ? 0 : count;
}

long page_faults_now(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

/* The worker starts with SIGCONT blocked, so it stays pending. A handler would cut a plugin's
 * sleeps and waits short. */
bool was_suspended(void)
{
    sigset_t continued;
    sigemptyset(&continued);
    sigaddset(&continued, SIGCONT);
    return sigtimedwait(&continued, NULL, &(struct timespec){0}) == SIGCONT;
}

void watchdog_set(double seconds)
{
    static timer_t timer;
    static bool exists;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = WATCHDOG_SIGNAL};
    exists = exists || timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0;
    if (exists)
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = (time_t)ceil(seconds)},
                      NULL);
}
