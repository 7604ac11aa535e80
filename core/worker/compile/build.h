/* A variant's sources as machine code: a module from NVRTC or OpenCL, or else a shared library. */
#ifndef PERFLAB_WORKER_COMPILE_BUILD_H
#define PERFLAB_WORKER_COMPILE_BUILD_H

#include "util/files.h"
#include "worker/compile/build_context.h"

/* One of the user's files that went into a build. */
struct build_file {
    char *path;      /* as it was found */
    char *real_path; /* without links */
    struct digest digest;
    uint64_t stamp;
};

/* finished_builds.c stores this, and must know each pointer in it. */
struct build {
    enum compile_result result;
    char *message; /* unless it is COMPILE_OK */
    bool is_library;
    char *code;
    size_t size;
    struct perflab_signature *signatures; /* for each step */
    struct strings linked_names;          /* in a module: of each kernel step, then each symbol */
    char *toolchain;                      /* the compilers, their versions and flags */
    /* The mode that a program with this compiler and these flags starts in: FTZ, and DAZ. */
    bool flushes_denormal_results, flushes_denormal_inputs;

    struct digest description; /* of what the variant asks for, with its folder and the chip */
    /* `inputs` is of the toolchain and of each file's path and contents, and is the same wherever
     * the variant's folder lies. A build that has failed may not have come to all of its files. */
    struct digest inputs;
    struct build_file *files; /* in the order of their real paths */
    size_t file_count;
};

/* Valid until the next call. `capability` is 0 for a cpu/ variant. */
const struct build *build_variant(const struct bound_variant *bound, int capability);

/* The real path of each file in this worker's builds, with the digest that it last had. */
json_t *build_sources(void);

/* For build.c. */
bool build_library(struct build_context *context, struct build *build);

#endif
