/* A command's successful builds, in its scratch folder, so that only one of its workers has to
 * make each. They are found by their `description`, and end with the command. */
#ifndef PERFLAB_WORKER_COMPILE_FINISHED_BUILDS_H
#define PERFLAB_WORKER_COMPILE_FINISHED_BUILDS_H

#include "worker/compile/build.h"

/* A failure costs only another build. */
void finished_build_write(const struct build *build, size_t step_count);
/* False if there is none. Whether its files have changed since is for the caller to see. */
bool finished_build_read(struct digest description, size_t step_count, struct build *build);

#endif
