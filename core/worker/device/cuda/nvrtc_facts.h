/* What NVRTC knows of chips and of itself. It needs no GPU. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_NVRTC_FACTS_H
#define PERFLAB_WORKER_DEVICE_CUDA_NVRTC_FACTS_H

#include <stdbool.h>

/* A chip that is newer than the toolkit gets the newest PTX, for its driver to finish. */
struct architecture {
    bool is_native;
    char ptx[24], code[24]; /* "compute_90a" and "sm_90a"; both the first, unless it is native */
};
struct architecture architecture_for(int capability, bool is_specific);

/* "13.0", or NULL if nothing has needed NVRTC yet. */
const char *nvrtc_version(void);

#endif
