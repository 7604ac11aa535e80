/* Each variant has two steps. `prepare` completes the job and declares the operations that the
 * variant really does, leaving out the astrometry; `run` does or enqueues the work. */
#ifndef ARRAY_BEAM_VARIANTS_H
#define ARRAY_BEAM_VARIANTS_H

#include "sky.h"

#include <perflab/plugin.h>

perflab_status naive_prepare(perflab_case *c, struct job *job);
perflab_status naive_run(perflab_case *c, const struct job *job);

perflab_status simd_prepare(perflab_case *c, struct job *job);
perflab_status simd_run(perflab_case *c, const struct job *job);

perflab_status plain_prepare(perflab_case *c, struct job *job);
perflab_status reduce_run(perflab_case *c, const struct job *job);
perflab_status direct_run(perflab_case *c, const struct job *job);

perflab_status tuned_prepare(perflab_case *c, struct job *job);
perflab_status tuned_run(perflab_case *c, const struct job *job);

perflab_status table_prepare(perflab_case *c, struct job *job);
perflab_status table_run(perflab_case *c, const struct job *job);

#endif
