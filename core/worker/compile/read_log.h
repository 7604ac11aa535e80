/* Tells `run --watch` which of the user's files each variant's code comes from. */
#ifndef PERFLAB_WORKER_COMPILE_READ_LOG_H
#define PERFLAB_WORKER_COMPILE_READ_LOG_H

#include "util/files.h"

/* An empty name stands for all. Does nothing unless the command is watching. */
void read_log_add(const char *workload, const char *variant, const char *path,
                  struct digest digest);
void read_log_add_build(const char *workload, const char *variant, struct digest description,
                        struct digest inputs);

#endif
