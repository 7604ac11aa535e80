/* A recorded compiler and its flags, as a paper would give them: resolved, short, and with nothing
 * that names a folder, and so perhaps its owner. Private to this folder. */
#ifndef PERFLAB_PRESENT_METHODS_TOOLCHAIN_H
#define PERFLAB_PRESENT_METHODS_TOOLCHAIN_H

#include "util/arena.h"

struct toolchain {
    const char *compiler; /* "GCC 12.2.0" */
    struct strings flags; /* an option and its value are one item */
};

struct toolchains {
    struct toolchain *items; /* one for each language of a variant */
    size_t count;
};

/* From the text "COMPILER; FLAGS; COMPILER; FLAGS; with LIBRARIES" of a host's `libraries`. All of
 * it lives in the arena. */
struct toolchains toolchains_read(const char *recorded, struct arena *arena);

/* The text with each path cut down to its file's name. */
const char *without_paths(const char *text, struct arena *arena);

#endif
