/* How a case ended, as replies and records spell it. */
#ifndef PERFLAB_PROTOCOL_STATUS_H
#define PERFLAB_PROTOCOL_STATUS_H

#include <stdbool.h>

enum case_status {
    STATUS_OK,
    STATUS_WRONG,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_ERROR,
    STATUS_SKIPPED
};

const char *status_name(enum case_status status);

/* Neither ok nor skipped. */
bool status_failed(enum case_status status);
/* False if `name` is no status. */
bool status_named(const char *name, enum case_status *status);

#endif
