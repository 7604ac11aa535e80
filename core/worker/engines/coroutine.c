/* A switch may be on the clock, and swapcontext makes a system call each time. So that only starts
 * the coroutine, and _longjmp does the rest. The fortified _longjmp refuses another stack. */
#undef _FORTIFY_SOURCE

#include "worker/engines/coroutine.h"

#include "util/memory.h"
#include "worker/device/cpu/footprint.h"

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#define START_SWITCH(stack, bytes) __sanitizer_start_switch_fiber(NULL, stack, bytes)
#define FINISH_SWITCH(stack, bytes) __sanitizer_finish_switch_fiber(NULL, stack, bytes)
#else
#define START_SWITCH(stack, bytes) ((void)0)
#define FINISH_SWITCH(stack, bytes) ((void)0)
#endif

enum {
    GUARD_BYTES = 1 << 16,
    SAVED_REGISTER_BYTES = 64
};

struct side {
    jmp_buf place;
    const void *stack;
    size_t bytes;
};

struct coroutine {
    struct side inside, outside;
    void (*function)(void *);
    void *argument;
    char *paused_frame; /* NULL until it has paused */
    bool has_started, has_returned;
};

/* makecontext cannot pass a pointer. */
static struct coroutine *starting;

static _Noreturn void jump_to(struct side *side)
{
    START_SWITCH(side->stack, side->bytes);
    _longjmp(side->place, 1);
}

static void enter(void)
{
    struct coroutine *coroutine = starting;
    FINISH_SWITCH(&coroutine->outside.stack, &coroutine->outside.bytes);
    coroutine->function(coroutine->argument);
    coroutine->has_returned = true;
    jump_to(&coroutine->outside);
}

static _Noreturn void start(struct coroutine *coroutine)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){(void *)coroutine->inside.stack, 0, coroutine->inside.bytes};
    makecontext(&context, enter, 0);
    coroutine->has_started = true;
    starting = coroutine;
    START_SWITCH(coroutine->inside.stack, coroutine->inside.bytes);
    setcontext(&context);
    abort();
}

struct coroutine *coroutine_new(void (*function)(void *), void *argument)
{
    const size_t bytes = thread_stack_bytes();
    char *memory = mmap(NULL, GUARD_BYTES + bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    mprotect(memory, GUARD_BYTES, PROT_NONE);
    struct coroutine *coroutine = allocate_zeroed(1, sizeof *coroutine);
    *coroutine = (struct coroutine){.inside = {.stack = memory + GUARD_BYTES, .bytes = bytes},
                                    .function = function,
                                    .argument = argument};
    return coroutine;
}

bool coroutine_resume(struct coroutine *coroutine)
{
    if (coroutine->has_returned)
        return false;
    if (_setjmp(coroutine->outside.place) == 0) {
        if (!coroutine->has_started)
            start(coroutine);
        jump_to(&coroutine->inside);
    }
    FINISH_SWITCH(NULL, NULL);
    return !coroutine->has_returned;
}

void coroutine_pause(struct coroutine *coroutine)
{
    /* The variables that are in registers then lie on the stack too. */
    __builtin_unwind_init();
    coroutine->paused_frame = (char *)__builtin_frame_address(0) - SAVED_REGISTER_BYTES;
    if (_setjmp(coroutine->inside.place) == 0)
        jump_to(&coroutine->outside);
    FINISH_SWITCH(NULL, NULL);
}

struct span coroutine_frames(const struct coroutine *coroutine)
{
    const char *top = (const char *)coroutine->inside.stack + coroutine->inside.bytes;
    return (struct span){coroutine->paused_frame,
                         coroutine->paused_frame ? (size_t)(top - coroutine->paused_frame) : 0};
}

void coroutine_free(struct coroutine *coroutine)
{
    if (coroutine)
        munmap((char *)coroutine->inside.stack - GUARD_BYTES,
               GUARD_BYTES + coroutine->inside.bytes);
    free(coroutine);
}
