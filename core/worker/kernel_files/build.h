/* A variant's sources as machine code: a module from NVRTC or OpenCL, or else a shared library. */
#ifndef PERFLAB_WORKER_KERNEL_FILES_BUILD_H
#define PERFLAB_WORKER_KERNEL_FILES_BUILD_H

#include "worker/kernel_files/workshop.h"

struct build {
    enum compile_result result;
    char *message; /* unless it is COMPILE_OK */
    bool is_library;
    char *code;
    size_t size;
    struct perflab_signature *signatures; /* for each step */
    struct names linked_names;            /* in a module: of each kernel step, then each symbol */
    char *toolchain;                      /* the compilers, their versions and flags */
};

/* Valid until the next call. `capability` is 0 for a cpu/ variant. */
const struct build *build_variant(const struct bound_variant *bound, int capability);

/* Each of the user's files that has gone into a build, with its digest. */
json_t *build_sources(void);

/* For build.c. `description` says all that the variant asks for. */
bool build_library(struct workshop *workshop, const char *description, struct build *build);
void build_note_source(const char *path, const char *digest);

#endif
