/* What the instructions of a trace do over time: how their addresses move, where their data comes
 * from, and how regular their branches are. */
#ifndef PERFLAB_WORKER_PROFILE_PATTERNS_H
#define PERFLAB_WORKER_PROFILE_PATTERNS_H

#include "worker/profile/instructions.h"

enum {
    LINE_BYTES = 64
};

/* All the executions of one instruction in a trace. */
struct site {
    const struct instruction *first;
    int executions;
    double stride;         /* in bytes, if its address mostly moves by the same; or 0 */
    bool is_moving;        /* its address changes */
    bool is_erratic;       /* that goes back and forth */
    bool is_indirect;      /* its address comes from data */
    bool depends_on_data;  /* that is loaded from a moving address */
    bool is_carried;       /* it needs its own last result */
    int sparse_accesses;   /* each of a new cache line, little of which is used */
    double mispredictions; /* that are to be expected of a branch */
};

struct patterns {
    struct site sites[TRACE_STEPS];
    int site_count;
    int site_of[TRACE_STEPS]; /* for each instruction */
    double used_bytes;        /* off the stack, each counted once */
};

void find_patterns(const struct instructions *code, struct patterns *patterns);
/* The copies of an access in an unrolled loop each have a multiple of its stride. */
double source_stride(const struct instructions *code, const struct patterns *patterns,
                     const struct site *site);
/* Whether the site stores, again and again, to a cache line that another thread works on. */
bool shares_lines(const struct instructions *code, const struct site *site,
                  const struct instructions *other_thread);

#endif
