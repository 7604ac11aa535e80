/* A function that runs on a stack of its own, in the calling thread, and can pause. */
#ifndef PERFLAB_WORKER_ENGINES_COROUTINE_H
#define PERFLAB_WORKER_ENGINES_COROUTINE_H

#include "worker/device/device.h"

struct coroutine;

/* Its stack is as large as a thread's. NULL, with errno set, if there is no room for that. */
struct coroutine *coroutine_new(void (*function)(void *), void *argument);
/* Runs it until it pauses. False if it has returned instead. */
bool coroutine_resume(struct coroutine *coroutine);
/* From within it. */
void coroutine_pause(struct coroutine *coroutine);
/* The part of its stack that the paused function's own variables are in. */
struct span coroutine_frames(const struct coroutine *coroutine);
/* Takes NULL too. A function that is paused is abandoned. */
void coroutine_free(struct coroutine *coroutine);

#endif
