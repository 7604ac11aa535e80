/* Gives a problem's inputs other values for a while, at the same addresses. Resident ones stay, and
 * so do integers that look like sizes, offsets or indices. A workload's init makes its own. */
#ifndef PERFLAB_WORKER_CHECK_OTHER_INPUTS_H
#define PERFLAB_WORKER_CHECK_OTHER_INPUTS_H

#include "worker/problem/problem.h"

/* Each keeps less of the inputs' structure than the one before. */
enum input_draw {
    DRAW_SCALED, /* floating-point values are halved, and integers mirrored within their range */
    DRAW_MOVED,  /* and reversed; or resampled, if they are few and as perflab_fill left them */
    DRAW_RESAMPLED,
    DRAW_RESAMPLED_AGAIN,
    DRAW_NARROWED, /* from two of their values, so that even their largest changes */
    DRAW_COUNT
};

struct other_inputs {
    struct changed_buffer *items;
    size_t count;
    uint64_t resampled_count; /* of elements */
};

bool inputs_change(struct problem *problem, enum input_draw draw, struct other_inputs *other);
/* The same, with other values again for each `variation` above 0, where the inputs allow that. */
bool inputs_vary(struct problem *problem, enum input_draw draw, unsigned variation,
                 struct other_inputs *other);
/* Lets `edit` change every floating-point input, resident ones too. It gets a `sequence` for random
 * numbers, which differs with the buffer and with `number`. */
typedef void input_editor(const struct problem *problem, perflab_buffer *values, uint32_t sequence);
bool inputs_edit(struct problem *problem, input_editor *edit, uint32_t number,
                 struct other_inputs *other);
/* Must follow either, whatever has happened since. */
bool inputs_put_back(struct problem *problem, struct other_inputs *other);

#endif
