/* All that the handlers use is static, and they make only system calls. A handler may run on any
 * thread, but only the caller's adds threads to the table. The handlers stay installed, since a
 * signal may still be on its way when the timers have stopped. */
#include "worker/profile/recording.h"

#include "util/memory.h"
#include "worker/device/cpu/threads.h"
#include "worker/device/cpu/usage.h"
#include "worker/profile/interrupted_state.h"

#include <dirent.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* A signal takes up to 25 us in a virtual machine. A prime keeps out of step with the calls. */
    TICK_NANOSECONDS = 250007,
    TICKS_PER_SCAN = 4,
    MOST_SAMPLES = 1 << 17,
    MOST_TRACES = 96,
    TRACED_THREADS = 8,
    MOST_STEPS = 12 * TRACE_STEPS, /* of a thread; a step costs as much as a signal */
    CODE_BLOCK_BYTES = 64,
    CODE_BLOCKS = 1024,
    HANDLER_FRAMES = 6
};

struct watched_thread {
    pid_t id;
    int number; /* as in a sample */
    int timer;
    bool has_timer;
    double idle_seconds; /* its processor time when it was first seen */
    long page_faults;    /* until its last sample */
    struct trace *trace; /* that it is stepping through, or NULL */
    sigjmp_buf *escape;  /* while its stack is being unwound */
};

/* What a thread has met while traces are recorded, for each block of code. */
struct coverage {
    struct {
        unsigned hits, traces;
        const struct trace *last;
    } blocks[CODE_BLOCKS];
    size_t steps;
};

static struct {
    _Atomic enum recording_mode mode;
    int task_folder;
    struct watched_thread threads[MOST_SAMPLED_THREADS];
    atomic_int thread_count;
    int first_count; /* of the threads that were there from the start */
    int next_number;
    int ticks[RECORD_SAMPLES + 1];
    struct sample *samples;
    struct trace *traces;
    struct coverage *coverage;
    atomic_size_t sample_count, trace_count;
    struct sigaction earlier_fault_action;
} state;

static struct watched_thread *thread_with(pid_t id)
{
    for (int i = state.thread_count; i-- > 0;)
        if (state.threads[i].id == id)
            return &state.threads[i];
    return NULL;
}

/* By system calls, since the C library's functions are not safe in a signal handler. */
static bool start_timer(struct watched_thread *thread)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, .sigev_value.sival_ptr = thread};
    event._sigev_un._tid = thread->id;
    const struct itimerspec period = {{0, TICK_NANOSECONDS}, {0, TICK_NANOSECONDS / 2}};
    thread->has_timer = syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &thread->timer) == 0;
    return thread->has_timer && syscall(SYS_timer_settime, thread->timer, 0, &period, NULL) == 0;
}

/* A thread that existed before gets a timer only once it has run: waking a large idle pool at every
 * tick would take the processors from the call. */
static void watch_thread(pid_t id, bool is_new)
{
    struct watched_thread *thread = thread_with(id);
    if (!thread && state.thread_count < MOST_SAMPLED_THREADS) {
        thread = &state.threads[state.thread_count];
        *thread = (struct watched_thread){.id = id,
                                          .number = state.next_number++,
                                          .idle_seconds = is_new ? -1 : seconds_of_thread(id)};
        state.thread_count++;
    }
    if (thread && !thread->has_timer && seconds_of_thread(id) > thread->idle_seconds)
        start_timer(thread);
}

static void scan_threads(bool are_new)
{
    static _Alignas(struct dirent64) char entries[8192];
    lseek(state.task_folder, 0, SEEK_SET);
    for (long size = 0;
         (size = syscall(SYS_getdents64, state.task_folder, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + size;
             at += ((const struct dirent64 *)at)->d_reclen) {
            const pid_t id = (pid_t)strtol(((const struct dirent64 *)at)->d_name, NULL, 10);
            if (id > 0)
                watch_thread(id, are_new);
        }
    }
}

/* Hand-written code often has wrong unwinding tables, which lead the unwinder astray. */
static void on_fault(int signal)
{
    const struct watched_thread *thread = thread_with(gettid());
    if (thread && thread->escape)
        siglongjmp(*thread->escape, 1);
    sigaction(signal, &state.earlier_fault_action, NULL);
}

static void add_callers(struct watched_thread *thread, struct sample *sample)
{
    sigjmp_buf escape;
    if (sigsetjmp(escape, 1) == 0) {
        void *frames[HANDLER_FRAMES + MOST_FRAMES];
        thread->escape = &escape;
        const int count = backtrace(frames, COUNT_OF(frames));
        int at = 0;
        while (at < count && (uintptr_t)frames[at] != sample->frames[0])
            at++;
        while (++at < count && sample->depth < MOST_FRAMES)
            sample->frames[sample->depth++] = (uintptr_t)frames[at];
    }
    thread->escape = NULL;
}

static void take_sample(struct watched_thread *thread, int ticks, const ucontext_t *context)
{
    const size_t place = state.sample_count++;
    if (place >= MOST_SAMPLES)
        return;
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    const bool has_faulted = usage.ru_minflt + usage.ru_majflt > thread->page_faults;
    thread->page_faults = usage.ru_minflt + usage.ru_majflt;
    struct sample *sample = &state.samples[place];
    *sample = (struct sample){.thread = thread->number,
                              .ticks = ticks,
                              .is_page_fault = has_faulted && is_to_be_resumed(context),
                              .depth = 1,
                              .frames = {next_instruction(context)}};
    add_callers(thread, sample);
}

static size_t block_of(const ucontext_t *context)
{
    return next_instruction(context) / CODE_BLOCK_BYTES % CODE_BLOCKS;
}

/* Notes the instruction that is to come, and asks for a signal after it. */
static void step_on(struct watched_thread *thread, ucontext_t *context)
{
    struct trace *trace = thread->trace;
    struct coverage *coverage = &state.coverage[thread->number];
    const bool met_denormal = take_denormal_flags(context);
    if (trace->count)
        trace->steps[trace->count - 1].meets_denormal = met_denormal;
    coverage->blocks[block_of(context)].traces += coverage->blocks[block_of(context)].last != trace;
    coverage->blocks[block_of(context)].last = trace;
    const bool goes_on =
        trace->count < TRACE_STEPS && state.mode == RECORD_TRACES && can_step(context);
    set_stepping(context, goes_on);
    if (!goes_on) {
        thread->trace = NULL;
        return;
    }
    struct traced_step *step = &trace->steps[trace->count++];
    step->address = next_instruction(context);
    copy_registers(context, step->registers);
    coverage->steps++;
}

static void on_step(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    struct watched_thread *thread = thread_with(gettid());
    if (thread && thread->trace)
        step_on(thread, context);
    else
        set_stepping(context, false);
}

/* A block of code is traced at its 2nd hit, and again at its 8th, its 32nd and so on. So the time
 * goes to the loops that matter, and each is seen at several moments of the call. */
static void consider_trace(struct watched_thread *thread, ucontext_t *context)
{
    if (thread->number >= TRACED_THREADS || !can_step(context))
        return;
    struct coverage *coverage = &state.coverage[thread->number];
    const unsigned hits = ++coverage->blocks[block_of(context)].hits;
    const unsigned traces = coverage->blocks[block_of(context)].traces;
    if (traces > 4 || hits < 2U << 2 * traces || coverage->steps >= MOST_STEPS)
        return;
    const size_t place = state.trace_count++;
    if (place >= MOST_TRACES)
        return;
    thread->trace = &state.traces[place];
    thread->trace->thread = thread->number;
    step_on(thread, context);
}

static void on_tick(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    struct watched_thread *thread = info->si_value.sival_ptr;
    const enum recording_mode mode = state.mode;
    if (info->si_code != SI_TIMER || mode == RECORD_NOTHING || thread->trace)
        return;
    const int saved_errno = errno;
    if (thread == state.threads &&
        (state.ticks[mode]++ % TICKS_PER_SCAN == 0 || state.thread_count > state.first_count))
        scan_threads(true);
    if (mode == RECORD_SAMPLES)
        take_sample(thread, 1 + info->si_overrun, context);
    else
        consider_trace(thread, context);
    errno = saved_errno;
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaddset(&action.sa_mask, SIGPROF);
    sigaction(signal, &action, NULL);
}

bool recording_open(void)
{
    free(state.samples);
    free(state.traces);
    free(state.coverage);
    memset(&state, 0, sizeof state);
    state.samples = allocate_zeroed(MOST_SAMPLES, sizeof *state.samples);
    state.traces = allocate_zeroed(MOST_TRACES, sizeof *state.traces);
    state.coverage = allocate_zeroed(TRACED_THREADS, sizeof *state.coverage);
    /* The first call loads the unwinder. */
    backtrace(&(void *){NULL}, 1);
    handle(SIGPROF, on_tick);
    handle(SIGTRAP, on_step);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, &state.earlier_fault_action);
    state.task_folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    watch_thread(gettid(), true);
    scan_threads(false);
    state.first_count = state.thread_count;
    return state.threads[0].has_timer;
}

void recording_set_mode(enum recording_mode mode)
{
    state.next_number = state.first_count;
    state.mode = mode;
}

int recording_ticks(enum recording_mode mode)
{
    return state.ticks[mode];
}

struct recording recording_close(void)
{
    for (int i = 0; i < state.thread_count; i++)
        if (state.threads[i].has_timer)
            syscall(SYS_timer_delete, state.threads[i].timer);
    close(state.task_folder);
    threads_settle();
    sigaction(SIGSEGV, &state.earlier_fault_action, NULL);
    const size_t samples = state.sample_count, traces = state.trace_count;
    return (struct recording){state.samples, samples < MOST_SAMPLES ? samples : MOST_SAMPLES,
                              state.traces, traces < MOST_TRACES ? traces : MOST_TRACES};
}
