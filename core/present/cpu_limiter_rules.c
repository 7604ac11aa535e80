#include "present/limiter_rules.h"

#include <stddef.h>

#define WITHOUT(lost) "1 / (1 - " lost ")"
/* A cause that only the model of the core has found is named if it is the worst of those, costs a
 * third of the time, and the roofs leave much to gain. */
#define MODELLED(lost) lost " >= most_modelled and " lost " >= 0.33 and not near_a_limit"
/* The model alone would promise too much, so there is no estimate without the ceilings. The
 * estimate assumes that the fixed loop is also vectorised, where it can be. */
#define BELOW_ROOFS(lost) "min(" WITHOUT(lost) ", headroom)"

// clang-format off
const struct limiter_rule cpu_limiter_rules[] = {
    {"unknown", "roof > 1.1", NULL,
     ABOVE_THE_ROOF, ""},
    {"memory", "memory_roof >= 0.8", NULL,
     "is limited by memory bandwidth", ""},
    {"arithmetic", "arithmetic_roof >= 0.8", NULL,
     "is limited by arithmetic throughput", ""},

    /* From the samples, and from running the call again in another way. */
    {"denormals", "lost_denormals >= 0.2", WITHOUT("lost_denormals"),
     "is slowed down by denormal numbers",
     "With denormals flushed to zero, it takes {lost_denormals:%} less time."},
    {"page-faults", "lost_page_faults >= 0.25 and page_faults >= 32", WITHOUT("lost_page_faults"),
     "is limited by page faults",
     "A call causes {page_faults:#} page faults, and spends {lost_page_faults:%} of its time "
     "mapping and unmapping memory."},
    {"contention", "lost_contention >= 0.25", WITHOUT("lost_contention"),
     "is limited by contention between its threads",
     "The threads compete for a lock or an atomic, or write to the same cache lines, which costs "
     "{lost_contention:%} of the time."},
    {"serial", "working_threads > 1 and lost_serial >= 0.17 and lost_serial >= lost_imbalance",
     WITHOUT("lost_serial"),
     "is limited by its serial part",
     "For {serial_share:%} of the time, only one of its {threads:#} threads is working."},
    {"imbalance", "lost_imbalance >= 0.2", WITHOUT("lost_imbalance"),
     "is limited by load imbalance",
     "On average, {busy_threads:n} of its {threads:#} threads are busy."},

    /* From the traces. */
    {"strided", MODELLED("lost_strided"), BELOW_ROOFS("lost_strided"),
     "is limited by strided or scattered memory access",
     "Each access fetches a whole cache line and uses little of it[, because the accesses are "
     "{stride_bytes:B} apart]."},
    {"branches", MODELLED("lost_branches"), BELOW_ROOFS("lost_branches"),
     "is limited by mispredicted branches",
     "A branch follows no pattern that the CPU can predict."},
    {"slow-instruction", MODELLED("lost_slow_instruction"), BELOW_ROOFS("lost_slow_instruction"),
     "is limited by slow instructions",
     "The time goes to divisions, square roots, atomics or math library functions."},
    {"dependency", MODELLED("lost_dependency"), BELOW_ROOFS("lost_dependency"),
     "is limited by a chain of dependent instructions",
     "Each step waits for the result of the previous one."},
    {"scalar", MODELLED("lost_scalar"), BELOW_ROOFS("lost_scalar"),
     "is not vectorised",
     "The loop works on one element at a time."},

    /* No fault was found. */
    {"memory", "busy_threads > 0 and (memory_roof >= 0.6 or memory_roof >= 0.45 and vector_share >= 0.5)",
     NULL, "is limited by memory bandwidth", ""},
    {"arithmetic", "arithmetic_roof >= 0.4 and vector_share >= 0.8", NULL,
     "is limited by arithmetic throughput", ""},
    {"serial", "working_threads == 1 and asked_threads > 1 and lost_serial >= 0.4",
     WITHOUT("lost_serial"),
     "runs on only one thread",
     "It was given {threads:#} threads."},
    {"unknown", "busy_threads > 0", NULL,
     "has no problem that perflab recognises", ""},
    {"unknown", "1", NULL,
     "has no profile, so its bottleneck is unknown (`perflab explain` says why)", ""},
    {0},
};
// clang-format on
