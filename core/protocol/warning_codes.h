/* The core's own warnings, as records spell them. Any other warning is a plugin's sentence. */
#ifndef PERFLAB_PROTOCOL_WARNING_CODES_H
#define PERFLAB_PROTOCOL_WARNING_CODES_H

#include <stdbool.h>

#define WARNING_ABOVE_ROOF "above-roof"
#define WARNING_CACHE_RESIDENT "cache-resident"
#define WARNING_LAUNCH_BOUND "launch-bound"
#define WARNING_TIMER_FLOOR "timer-floor"
#define WARNING_NOISY "noisy"
#define WARNING_FEW_SAMPLES "few-samples"
#define WARNING_UNEVEN "uneven"
#define WARNING_DRIFT "drift"
#define WARNING_SHARED_CPU "shared-cpu"
#define WARNING_SHARED_GPU "shared-gpu"
#define WARNING_THROTTLED "throttled"
#define WARNING_BURST "burst"
#define WARNING_CALLS_OVERLAP "calls-overlap"
#define WARNING_OTHER_STREAM "other-stream"
#define WARNING_SYNCHRONISES "synchronises"
#define WARNING_FP_MODE "fp-mode"
#define WARNING_UNEXAMINED "unexamined"
#define WARNING_FEWER_THREADS "fewer-threads"
#define WARNING_FAILED_RIVAL "failed-rival"
#define WARNING_UNPINNED "unpinned"
#define WARNING_UNVERIFIED "unverified"
#define WARNING_MEAN_TIME "mean-time"
#define WARNING_NO_ENERGY "no-energy"
#define WARNING_OVERSTATED_WORK "overstated-work"
#define WARNING_UNKNOWN_BYTES "unknown-bytes"

/* These make a case suspect. */
#define WARNING_STALE_ANSWER "stale-answer"
#define WARNING_UNTIMED_WORK "untimed-work"
#define WARNING_SKIPS_OUTPUTS "skips-outputs"
#define WARNING_UNSET_MEMORY "unset-memory"
#define WARNING_READS_OUTSIDE "reads-outside"
#define WARNING_UNSTEADY_ANSWER "unsteady-answer"
#define WARNING_UNFINISHED "unfinished"
#define WARNING_EXTRA_THREADS "extra-threads"
#define WARNING_HOST_WORK "host-work"
#define WARNING_FAR_ABOVE_ROOF "far-above-roof"
#define WARNING_FOLDED_WORK "folded-work"
#define WARNING_LOOSE_VERIFY "loose-verify"
#define WARNING_DROPPED_NAN "dropped-nan"
#define WARNING_IGNORES_INPUTS "ignores-inputs"

/* A sentence on what a warning means and what to do; NULL for a plugin's own warning. */
const char *warning_explanation(const char *warning);

bool warning_makes_suspect(const char *warning);

#endif
