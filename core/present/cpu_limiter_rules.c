#include "present/limiter_rules.h"

#include <stddef.h>

#define WITHOUT(lost) "1 / (1 - " lost ")"
/* A flaw that only the model of the core has found must be the worst of those, and leave much to
 * gain below the roofs. */
#define MODELLED(lost) lost " >= most_modelled and " lost " >= 0.33 and not near_a_limit"
/* The model alone would promise too much, so there is no estimate without the ceilings. */
#define BELOW_ROOFS(lost) "min(" WITHOUT(lost) ", headroom)"

// clang-format off
const struct limiter_rule cpu_limiter_rules[] = {
    {"unknown", "roof > 1.1", NULL,
     "that is above the roof, so check the declared work and the ceilings", ""},
    {"memory", "memory_roof >= 0.8", NULL,
     "memory bandwidth limits it", ""},
    {"arithmetic", "arithmetic_roof >= 0.8", NULL,
     "arithmetic limits it", ""},

    /* From the samples, and from running the call again in another way. */
    {"denormals", "lost_denormals >= 0.2", WITHOUT("lost_denormals"),
     "denormal numbers slow it down",
     "With those flushed to zero it takes {lost_denormals:%} less time."},
    {"page-faults", "lost_page_faults >= 0.25 and page_faults >= 32", WITHOUT("lost_page_faults"),
     "page faults limit it",
     "A call has {page_faults:#} of them, and spends {lost_page_faults:%} of its time on getting "
     "and returning pages."},
    {"contention", "lost_contention >= 0.25", WITHOUT("lost_contention"),
     "contention between its threads limits it",
     "They take turns at a lock or a counter, or write to the same cache lines, which costs "
     "{lost_contention:%} of the time."},
    {"serial", "working_threads > 1 and lost_serial >= 0.17 and lost_serial >= lost_imbalance",
     WITHOUT("lost_serial"),
     "its serial part limits it",
     "Only one of its {threads:#} threads works for {serial_share:%} of the time."},
    {"imbalance", "lost_imbalance >= 0.2", WITHOUT("lost_imbalance"),
     "uneven work limits it",
     "On average {busy_threads:n} of its {threads:#} threads are at work."},

    /* From the traces. */
    {"strided", MODELLED("lost_strided"), BELOW_ROOFS("lost_strided"),
     "strided or scattered access limits it",
     "Each of its accesses[, {stride_bytes:B} apart,] fetches a cache line and uses little of it."},
    {"branches", MODELLED("lost_branches"), BELOW_ROOFS("lost_branches"),
     "mispredicted branches limit it",
     "A branch goes either way with no pattern."},
    {"slow-instruction", MODELLED("lost_slow_instruction"), BELOW_ROOFS("lost_slow_instruction"),
     "slow instructions limit it",
     "Its time goes to divisions, square roots, atomics or functions of the math library."},
    {"dependency", MODELLED("lost_dependency"), BELOW_ROOFS("lost_dependency"),
     "a chain of dependent instructions limits it",
     "Each step waits for the result of the last."},
    {"scalar", MODELLED("lost_scalar"), BELOW_ROOFS("lost_scalar"),
     "it is not vectorised",
     "Its loop works on one element at a time."},

    /* No flaw was found. */
    {"memory", "busy_threads > 0 and (memory_roof >= 0.6 or memory_roof >= 0.45 and vector_share >= 0.5)",
     NULL, "memory bandwidth limits it", ""},
    {"arithmetic", "arithmetic_roof >= 0.4 and vector_share >= 0.8", NULL,
     "arithmetic limits it", ""},
    {"serial", "working_threads == 1 and asked_threads > 1 and lost_serial >= 0.4",
     WITHOUT("lost_serial"),
     "it runs on one thread",
     "It was given {threads:#}."},
    {"unknown", "busy_threads > 0", NULL,
     "no one cause stands out", ""},
    {"unknown", "1", NULL,
     "only sampling could tell what holds it back", ""},
    {0},
};
// clang-format on
