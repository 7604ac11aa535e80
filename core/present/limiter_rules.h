/* What limits a case: the first rule that holds. */
#ifndef PERFLAB_PRESENT_LIMITER_RULES_H
#define PERFLAB_PRESENT_LIMITER_RULES_H

#include <stdbool.h>

/* Conditions and gains are in the language of `where`, over the figures of evidence.c and the
 * metrics. A condition on one that is unknown does not hold. */
struct limiter_rule {
    const char *limiter; /* NULL ends the table */
    const char *condition;
    const char *gain; /* an estimate of what fixing it gives, roofs aside; NULL if it is no fault */
    const char *reading; /* follows the variant's name or "It", as in "is limited by latency" */
    /* {NAME:%} is a share, x a ratio, # a count, n a number, B bytes, s seconds, H hertz, and t a
     * text. Text in brackets is left out if it has an unknown figure. */
    const char *evidence;
};

#define ABOVE_THE_ROOF "is faster than the roof allows, so check the declared work and the ceilings"

extern const struct limiter_rule gpu_limiter_rules[], cpu_limiter_rules[];

/* One sentence on what to change; "" for an unknown limiter. */
const char *advice_on(const char *limiter, bool gpu);

#endif
