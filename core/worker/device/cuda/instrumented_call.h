/* Runs a call with instrumented copies in place of its kernels. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_INSTRUMENTED_CALL_H
#define PERFLAB_WORKER_DEVICE_CUDA_INSTRUMENTED_CALL_H

#include "worker/device/cuda/cupti_launches.h"
#include "worker/device/cuda/lines/executed_work.h"

struct instrumented_kernel {
    size_t launched; /* its place in the list */
    const struct kernel_code *code;
    /* What was found. NULL if it could not be instrumented, and `problem` then says why. */
    const struct executed_work *work;
    const char *problem;
    double
        balance; /* the time that a multiprocessor works on average, over the longest such time */
};

/* The results are in the list's arena. False if the call fails. */
bool run_instrumented(const struct timed_work *work, struct launched_kernels *launched,
                      struct instrumented_kernel *kernels, size_t count, int multiprocessors);

#endif
