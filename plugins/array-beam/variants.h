/* Each variant has two steps. `prepare` completes the job and declares the operations that the
 * variant executes, leaving out the astrometry. `run` does or enqueues the work.
 *
 * These are the declared operations, with a fused multiply-add counted as two flops:
 *
 * - cpu/naive has 5 flops per term. That is the phase alone, since the C library's work is in
 *   f64 and not known.
 * - gpu/reduce and gpu/direct have 31 flops per term, of which 24 are sincosf.
 * - cpu/simd has 28 flops per term, or 12 P + 50 per element for a band of 2 P channels.
 * - gpu/tuned declares two units, and the busier one gives its roof. It has 1.3 special
 *   functions per term. For a band it has 4 of them and 10 P + 11 flops per element.
 * - The table has the flops of filling it, and 700 per output. Its rate still counts every term
 *   of the definition. */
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
