/* Watches the threads of this process while they make calls, with no privilege. A timer for each
 * thread interrupts it, and the signal handler takes a sample or starts a trace. A trace is a short
 * stretch of the thread's work, run one instruction at a time. */
#ifndef PERFLAB_WORKER_PROFILE_RECORDING_H
#define PERFLAB_WORKER_PROFILE_RECORDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MOST_FRAMES = 24,
    TRACE_STEPS = 512,
    GENERAL_REGISTERS = 16,
    MOST_SAMPLED_THREADS = 1024
};

struct sample {
    /* 0 is the caller. Threads that are started anew in every call get the same numbers again. */
    int thread;
    int ticks; /* since the last; more than one if the thread was in the kernel, or had no core */
    bool is_page_fault;
    int depth;
    uintptr_t frames[MOST_FRAMES]; /* the next instruction, and then the return addresses */
};

struct traced_step {
    uintptr_t address;
    uint64_t registers[GENERAL_REGISTERS]; /* before it, in the order of their encoding */
    bool meets_denormal;
};

struct trace {
    int thread;
    size_t count;
    struct traced_step steps[TRACE_STEPS];
};

struct recording {
    const struct sample *samples;
    size_t sample_count;
    const struct trace *traces; /* on x86-64 only */
    size_t trace_count;
};

enum recording_mode {
    RECORD_NOTHING,
    RECORD_TRACES,
    RECORD_SAMPLES
};

/* False, with errno set, if the system gives no timer. */
bool recording_open(void);
/* The caller sets a mode just before each call, and RECORD_NOTHING just after it. */
void recording_set_mode(enum recording_mode mode);
/* For how many ticks the caller has been in that mode. */
int recording_ticks(enum recording_mode mode);
/* Stops the timers. The result is valid until the next recording_open. */
struct recording recording_close(void);

#endif
