/* A workload's data and answers, where files or a reference command give them. */
#ifndef PERFLAB_WORKER_ENGINES_ANSWERS_H
#define PERFLAB_WORKER_ENGINES_ANSWERS_H

#include "worker/engines/workload.h"

/* Reads a .npy file that the workload names, into its buffer or else its expected answer. */
perflab_status answers_read_named(perflab_case *c, const struct bound_data *data, const char *file,
                                  perflab_buffer *to);
/* In setup, once the inputs are filled. Does nothing if a variant is the reference. */
perflab_status answers_gather(perflab_case *c);
/* Runs the reference command on the inputs as they now are. Its answers go to the outputs. */
perflab_status answers_repeat_command(perflab_case *c);

#endif
