#include "worker/end_elements.h"

#include "util/memory.h"
#include "worker/buffers.h"
#include "worker/guests.h"
#include "worker/poison.h"
#include "worker/spike.h"
#include "worker/verify.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* With fewer terms to an element, leaving one out is beyond the tolerance. */
    FEWEST_TERMS = 8,
    ENDS = 2
};

/* Makes one call, and leaves its outputs on the host. */
typedef bool caller(void *context);

static bool is_reduced_into(const struct buffer *input, const struct answer *answer)
{
    return is_read(input) && !(input->flags & PERFLAB_RESIDENT) && is_floating(input->seen.type) &&
           (double)input->seen.count >= FEWEST_TERMS * answer->data->answer_count;
}

static bool is_reduced(const struct workload *workload, const struct buffer *input)
{
    for (size_t a = 0; a < workload->answer_count; a++)
        if (is_reduced_into(input, &workload->answers[a]))
            return true;
    return false;
}

/* The first input that an answer is a reduction of, or NULL. */
static const struct buffer *source_of(const struct problem *problem, const struct answer *answer)
{
    for (size_t i = 0; i < problem->buffer_count; i++)
        if (is_reduced_into(problem->buffers[i], answer))
            return problem->buffers[i];
    return NULL;
}

bool ends_can_be_tested(const struct problem *problem)
{
    const struct workload *workload = guests_workload(problem);
    for (size_t a = 0; workload && workload->can_repeat_reference && a < workload->answer_count;
         a++)
        if (source_of(problem, &workload->answers[a]))
            return true;
    return false;
}

/* Each input gets another factor, or a difference of two would not change. */
static bool call_with_spikes(struct problem *problem, int end, double sign, caller *call,
                             void *context)
{
    struct spike *spikes = NULL;
    size_t count = 0;
    bool fine = true;
    for (size_t i = 0; fine && i < problem->buffer_count; i++) {
        struct buffer *input = problem->buffers[i];
        if (!is_reduced(problem->c.problem, input))
            continue;
        struct spike *spike = APPEND(spikes, count);
        *spike = (struct spike){input, .index = end ? input->seen.count - 1 : 0};
        fine = spike_set(problem, spike, sign * (double)count);
    }
    fine = fine && call(context);
    for (size_t i = 0; i < count; i++)
        fine = spike_remove(problem, &spikes[i]) && fine;
    free(spikes);
    return fine;
}

/* Sets the bits of `used`, which has a byte for each answer. A minimum needs the other sign. */
static bool find_used_ends(struct problem *problem, caller *call, void *context,
                           unsigned char *used)
{
    const struct workload *workload = problem->c.problem;
    for (int end = 0; end < ENDS; end++) {
        bool are_all_found = false;
        for (int sign = 1; sign >= -1 && !are_all_found; sign -= 2) {
            if (!call_with_spikes(problem, end, sign, call, context))
                return false;
            verify_accepts(problem);
            are_all_found = true;
            for (size_t a = 0; a < workload->answer_count; a++) {
                const struct answer *answer = &workload->answers[a];
                const perflab_verdict *verdict = &((struct buffer *)answer->output)->verdict;
                used[a] |= !(verdict->error <= verdict->tolerance) << end;
                are_all_found &= (used[a] >> end & 1) || !source_of(problem, answer);
            }
        }
    }
    return true;
}

static bool call_variant(void *problem)
{
    problem_restore_threads(problem);
    return poison_outputs(problem) && problem_run(problem) && verify_fetch_outputs(problem);
}

static bool judge_end(struct problem *problem, const struct answer *answer, int end)
{
    const struct workload *workload = problem->c.problem;
    const struct buffer *input = source_of(problem, answer);
    if (!input)
        return true;
    if (!(workload->studies & STUDY_ENDS))
        problem->wanted_studies |= STUDY_ENDS;
    return !(answer->used_ends >> end & 1) ||
           problem_stop(problem, STATUS_WRONG,
                        "leaves %s[%" PRIu64 "] out of %s: when the %s element of the inputs is "
                        "made very large, the reference's answer changes and this one does not",
                        input->name, end ? input->seen.count - 1 : 0, answer->data->buffer->name,
                        end ? "last" : "first");
}

bool ends_test(struct problem *problem)
{
    const struct workload *workload = problem->c.problem;
    unsigned char *used = allocate_zeroed(workload->answer_count, 1);
    bool fine =
        find_used_ends(problem, call_variant, problem, used) && verify_rearm(problem, GUARD_HUGE);
    /* A sound kernel may fail on such a value, as when it makes an index of it. */
    if (!fine)
        problem->status = STATUS_ERROR;
    for (size_t a = 0; a < workload->answer_count; a++)
        for (int end = 0; fine && end < ENDS; end++)
            fine = (used[a] >> end & 1) || judge_end(problem, &workload->answers[a], end);
    free(used);
    return fine;
}

static bool call_reference(void *run)
{
    return reference_call(run);
}

static bool study(struct reference_run *run)
{
    const struct workload *workload = run->problem->c.problem;
    unsigned char *used = allocate_zeroed(workload->answer_count, 1);
    const bool fine = find_used_ends(run->problem, call_reference, run, used);
    for (size_t a = 0; a < workload->answer_count; a++)
        workload->answers[a].used_ends = used[a];
    free(used);
    return fine;
}

bool ends_provide(struct reference_run *run)
{
    struct workload *workload = run->problem->c.problem;
    struct kept_data data = {.name = "ends"};
    for (size_t a = 0; a < workload->answer_count; a++)
        kept_data_add(&data, &workload->answers[a].used_ends, 1);
    const bool fine = (workload->studies & STUDY_ENDS) || reference_compute_once(run, &data, study);
    free(data.spans.items);
    workload->studies |= fine ? STUDY_ENDS : 0;
    return fine;
}
