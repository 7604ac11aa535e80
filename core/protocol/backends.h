/* The GPU back ends, as far as code that opens no device needs to know them. */
#ifndef PERFLAB_PROTOCOL_BACKENDS_H
#define PERFLAB_PROTOCOL_BACKENDS_H

#include <perflab/plugin.h>
#include <stdbool.h>

enum {
    BACKEND_COUNT = PERFLAB_OPENCL + 1,
    UNKNOWN_BACKEND = BACKEND_COUNT /* in a folder from a later release */
};

struct backend_info {
    const char *name;      /* as it is stored, and shown */
    const char *core_noun; /* what it calls a multiprocessor */
    const char *compiler;  /* of sources at run time */
    const char *mismatch;  /* why its variants are skipped in a run that uses another */
    /* Its driver compiles every kernel, for the open device alone, and may cache the result. */
    bool compiles_in_driver;
    bool counts_arguments; /* a launch must say how many arguments it has */
    bool lists_only_gpus;  /* so that a device needs no type */
    bool knows_cache_size; /* otherwise it is an upper estimate */
    bool overlaps_kernels; /* a kernel may let the next one start early */
    bool has_profilers;    /* a call can be traced, counted and run under a sanitizer */
};

const struct backend_info *backend_info(perflab_backend backend);
/* CUDA's records name no back end, so "" stands for it. */
perflab_backend backend_named(const char *name);

#endif
