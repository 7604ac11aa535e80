/* What holds back the code of each trace, and how much faster it would be without that. */
#ifndef PERFLAB_WORKER_PROFILE_LOOPS_H
#define PERFLAB_WORKER_PROFILE_LOOPS_H

#include "protocol/hot_lines.h"
#include "worker/profile/patterns.h"

struct finding {
    enum cause cause;  /* or NO_CAUSE */
    uintptr_t culprit; /* the instruction that is at fault; or 0 */
    double lost;       /* the share of the code's time */
};

struct loop {
    int thread;
    struct instructions code;
    struct patterns patterns;
    double weight; /* processor seconds in each call; to be set before loops_judge */

    struct finding modelled;
    struct finding suspected; /* only an experiment can tell what it costs */
    double cycles;            /* of the trace */
    double vector_share;      /* of its instructions that work on data */
    double mispredictions, sparse_accesses, flops, accessed_bytes;
};

struct loops {
    struct loop *items;
    size_t count;
};

/* The call, as it was measured and declared. */
struct call_facts {
    double seconds, clock_hz;
    double flops, bytes; /* 0 if undeclared */
    int threads;
    bool is_hot;
    double vector_bytes; /* that a compiler would use */
};

/* The caller frees `items`. */
struct loops loops_of(const struct recording *recording);
/* NULL if the loop has no instruction at that address. */
const struct site *loop_site(const struct loop *loop, uintptr_t address);
void loops_judge(struct loops *loops, const struct call_facts *call);

#endif
