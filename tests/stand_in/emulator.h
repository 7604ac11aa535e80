/* Runs real kernels for the stand-in GPU, if STAND_IN_EMULATE names emulated_cuda.cuh. */
#ifndef PERFLAB_TESTS_EMULATOR_H
#define PERFLAB_TESTS_EMULATOR_H

#include "worker/device/compiler.h"

bool is_emulating(void);
/* A module's image is then its source, with its prelude but none of its defines or options. */
compile_function keep_source;
bool emulate_launch(const char *source, const perflab_kernel_call *call);

#endif
