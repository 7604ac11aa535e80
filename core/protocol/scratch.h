/* A command has one scratch folder, which outlasts its workers. Each worker gets the name of a
 * subfolder, which the supervisor removes when that worker has ended. */
#ifndef PERFLAB_PROTOCOL_SCRATCH_H
#define PERFLAB_PROTOCOL_SCRATCH_H

#include <stdbool.h>

/* The environment variable that names the worker's subfolder. */
#define SCRATCH_VARIABLE "PERFLAB_WORKER_SCRATCH"

/* And the one that says why a worker which should run inside Python does not. */
#define NO_PYTHON_VARIABLE "PERFLAB_NO_PYTHON"

/* Beside those subfolders: the finished builds, the references' answers, and Numba's cache, which
 * would miss an edit of a function that a cached one calls. */
#define BUILDS_FOLDER "builds"
#define ANSWERS_FOLDER "answers"
#define NUMBA_FOLDER "numba"

/* Under `run --watch` this variable names a file to which workers append "READER\tDIGEST\tPATH" and
 * a NUL for each file that they take code from. A reader is the names of a workload and of a
 * variant. An empty name stands for all. Each build is logged too, with the digest of its inputs,
 * and LOGGED_BUILD and its description for a path. */
#define READ_LOG_VARIABLE "PERFLAB_READ_LOG"
#define READER_FORMAT "%s:%s"
#define LOGGED_BUILD "\nbuild "
#define EVERY_READER ":"

/* A file in the worker's subfolder, for the message of a crash or a timeout. It holds a struct
 * activity, which the worker has mapped, so that keeping it true takes no system call. */
#define ACTIVITY_FILE "activity"

struct activity {
    char phrase[512]; /* while the worker runs code that is not the variant's; or "" */
    /* The key of the experiment file whose statements ran last, and may have left work running. */
    char file[1024], key[16];
    int line; /* 0 if there is none */
    bool has_thrown;
    char exception[512];
};

#endif
