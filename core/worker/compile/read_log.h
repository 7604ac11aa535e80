/* Tells `run --watch` which of the user's files each variant's code comes from. */
#ifndef PERFLAB_WORKER_COMPILE_READ_LOG_H
#define PERFLAB_WORKER_COMPILE_READ_LOG_H

#include "util/files.h"

/* `reader` is a variant's name, or EVERY_READER. Does nothing unless the command is watching. */
void read_log_add(const char *reader, const char *path, struct digest digest);

#endif
