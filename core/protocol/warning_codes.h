/* The core's own warnings, as records spell them. Any other warning is a plugin's sentence. */
#ifndef PERFLAB_PROTOCOL_WARNING_CODES_H
#define PERFLAB_PROTOCOL_WARNING_CODES_H

#define WARNING_ABOVE_ROOF "above-roof"
#define WARNING_CACHE_RESIDENT "cache-resident"
#define WARNING_LAUNCH_BOUND "launch-bound"
#define WARNING_NOISY "noisy"
#define WARNING_FEW_SAMPLES "few-samples"
#define WARNING_SHARED_GPU "shared-gpu"
#define WARNING_THROTTLED "throttled"
#define WARNING_OTHER_STREAM "other-stream"
#define WARNING_SYNCHRONISES "synchronises"
#define WARNING_FP_MODE "fp-mode"
#define WARNING_NO_ENERGY "no-energy"

/* A sentence on what a warning means and what to do; NULL for a plugin's own warning. */
const char *warning_explanation(const char *warning);

#endif
