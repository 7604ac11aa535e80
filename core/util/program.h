/* Running another program, with no shell and no input, for what it prints. */
#ifndef PERFLAB_UTIL_PROGRAM_H
#define PERFLAB_UTIL_PROGRAM_H

#include "util/text.h"

#include <sys/types.h>

enum program_errors {
    ERRORS_IN_OUTPUT,
    ERRORS_SHOWN, /* on our standard error, as is a failure to start */
    ERRORS_DROPPED
};

struct program_options {
    enum program_errors errors;
    const char *folder;   /* NULL for ours */
    const char *unset[2]; /* leaves out the variables that start so */
    const char *set[2];   /* as NAME=VALUE */
};

struct program {
    pid_t pid;
    int output_file;
    int start_error; /* an errno, or 0 */
    /* Once it has finished. */
    int status;   /* as from waitpid */
    char *output; /* never NULL, and to be freed */
};

/* program_finish must follow, even if it did not start. That gives true if it succeeded. */
struct program program_start(const struct strings *words, struct program_options options);
bool program_finish(struct program *program);

/* Both steps. `lines` gets those of the output. */
bool run_for_lines(const struct strings *words, struct program_options options,
                   struct strings *lines);

#endif
