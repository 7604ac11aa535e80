/* What a command exits with. Scripts rely on these numbers. */
#ifndef PERFLAB_UTIL_EXIT_STATUS_H
#define PERFLAB_UTIL_EXIT_STATUS_H

enum exit_status {
    EXIT_FINE = 0,
    EXIT_CASE_FAILED = 1, /* or a regression, or results that could not be written */
    EXIT_BAD_INPUT = 2,
    EXIT_INTERRUPTED = 130
};

#endif
