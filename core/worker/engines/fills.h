/* The fills that an experiment file names for its buffers and its scratch. */
#ifndef PERFLAB_WORKER_ENGINES_FILLS_H
#define PERFLAB_WORKER_ENGINES_FILLS_H

#include "spec/binding.h"

/* Fills the host's side of `to` by the case's seed, unless the data is from a file or a command. */
void fill_buffer(perflab_case *c, const struct bound_data *data, perflab_buffer *to);
/* In prepare: has scratch start from its fill, now and before every call. */
perflab_status fill_scratch(perflab_case *c, const struct bound_data *data);

#endif
