/* An output against its expected answer, by the workload's tolerance. */
#ifndef PERFLAB_WORKER_ENGINES_COMPARISON_H
#define PERFLAB_WORKER_ENGINES_COMPARISON_H

#include "worker/engines/workload.h"

struct answer_summary {
    uint64_t compared;  /* elements that are numbers, and not masked */
    uint64_t first_nan; /* that nothing allows for; UINT64_MAX if there is none */
    double rms;
};

/* Also masks each NaN, if the output is partly written. */
struct answer_summary summarise_answer(const struct answer *answer);
/* Of the expected values, or of the output. */
struct output_fingerprint fingerprint_of(const struct answer *answer, const perflab_buffer *values);

void judge_output(perflab_case *c, const struct answer *answer);

#endif
