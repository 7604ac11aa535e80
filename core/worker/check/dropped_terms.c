#include "worker/check/dropped_terms.h"

#include "util/memory.h"
#include "worker/check/poison.h"
#include "worker/check/spike.h"
#include "worker/check/verify.h"
#include "worker/engines/workload.h"
#include "worker/problem/buffers.h"

#include <stdlib.h>

enum {
    /* With fewer terms to an element, leaving one out is beyond the tolerance. */
    FEWEST_TERMS = 8,
    /* With atomics, bits seldom follow a pattern for this many calls. */
    ALTERNATING_CALLS = 12
};

/* Makes one call, and leaves its outputs on the host. */
typedef bool caller(void *context);

/* A spike would break what init has made, such as an order or a symmetry. A KernelBench problem
 * makes all its inputs that way, also the plain random ones, so there they get spikes anyway. */
static bool is_reduced_into(const struct workload *workload, const struct buffer *input,
                            const struct answer *answer)
{
    const bool takes_spikes = !input->is_structured || workload->scope.spec->problem;
    return (!answer->is_left_to_verify || answer->is_read_by_verify) && is_read(input) &&
           !(input->flags & PERFLAB_RESIDENT) && is_floating(input->seen.type) && takes_spikes &&
           input->seen.count / FEWEST_TERMS >= answer->count;
}

static bool is_reduced(const struct workload *workload, const struct buffer *input)
{
    for (size_t a = 0; a < workload->answer_count; a++)
        if (is_reduced_into(workload, input, &workload->answers[a]))
            return true;
    return false;
}

/* The first input that an answer is a reduction of, or NULL. */
static const struct buffer *source_of(const struct problem *problem, const struct answer *answer)
{
    for (size_t i = 0; i < problem->buffer_count; i++)
        if (is_reduced_into(problem->c.problem, problem->buffers[i], answer))
            return problem->buffers[i];
    return NULL;
}

bool terms_can_be_tested(const struct problem *problem)
{
    const struct workload *workload = workload_of(problem);
    for (size_t a = 0; workload && workload->can_repeat_reference && a < workload->answer_count;
         a++)
        if (source_of(problem, &workload->answers[a]))
            return true;
    return false;
}

static int place_count(const struct problem *problem, const struct answer *answer)
{
    return !source_of(problem, answer)   ? 0
           : answer->count < FEW_OUTPUTS ? SPIKE_PLACES
                                         : SPIKE_ENDS;
}

struct probe {
    struct problem *problem;
    caller *call;
    void *context;
    enum spike_kind *kinds; /* to try in turn; the last that has shown something comes first */
    int kind_count;
};

/* Each input gets another factor, or a difference of two would not change. */
static bool call_with_spikes(const struct probe *probe, int place, enum spike_kind kind)
{
    struct problem *problem = probe->problem;
    struct spike *spikes = NULL;
    size_t count = 0;
    bool fine = true;
    for (size_t i = 0; fine && i < problem->buffer_count; i++) {
        struct buffer *input = problem->buffers[i];
        if (!is_reduced(problem->c.problem, input))
            continue;
        struct spike *spike = APPEND(spikes, count);
        *spike = (struct spike){input, .index = spike_index(input, place)};
        fine = spike_set(problem, spike, kind, (double)count);
    }
    fine = fine && probe->call(probe->context);
    for (size_t i = 0; i < count; i++)
        fine = spike_remove(problem, &spikes[i]) && fine;
    free(spikes);
    return fine;
}

static bool is_open(const struct problem *problem, const unsigned char *used, int place)
{
    const struct workload *workload = problem->c.problem;
    for (size_t a = 0; a < workload->answer_count; a++)
        if (place < place_count(problem, &workload->answers[a]) && !(used[a] >> place & 1))
            return true;
    return false;
}

/* Sets the bits of `used`, which has a byte for each answer. */
static bool find_used_places(const struct probe *probe, unsigned char *used)
{
    struct problem *problem = probe->problem;
    const struct workload *workload = problem->c.problem;
    for (int place = 0; place < SPIKE_PLACES; place++) {
        for (int k = 0; k < probe->kind_count && is_open(problem, used, place); k++) {
            const enum spike_kind kind = probe->kinds[k];
            if (!call_with_spikes(probe, place, kind))
                return false;
            verify_accepts(problem);
            for (size_t a = 0; a < workload->answer_count; a++) {
                const perflab_verdict *verdict =
                    &((struct buffer *)workload->answers[a].output)->verdict;
                used[a] |= !(verdict->error <= verdict->tolerance) << place;
            }
            if (!is_open(problem, used, place)) {
                probe->kinds[k] = probe->kinds[0];
                probe->kinds[0] = kind;
            }
        }
    }
    return true;
}

static bool call_variant(void *problem)
{
    return call_on_poison(problem, INTEGER_POISON) && verify_fetch_outputs(problem);
}

/* Whether the answer's bits follow a spike that comes and goes, however little its value does. */
static bool find_if_bits_follow(const struct probe *probe, const struct answer *answer, int place,
                                enum spike_kind kind, bool *follow)
{
    uint64_t sums[ALTERNATING_CALLS];
    *follow = true;
    for (int i = 0; *follow && i < ALTERNATING_CALLS; i++) {
        if (!(i % 2 ? call_with_spikes(probe, place, kind) : probe->call(probe->context)))
            return false;
        device_cpu()->checksum(answer->output->host, answer->output->bytes, &sums[i]);
        *follow = i == 0 || (i == 1 ? sums[1] != sums[0] : sums[i] == sums[i - 2]);
    }
    return true;
}

/* A variant that saturates sees only a value within the range, which the tolerance may hide. */
static bool judge_place(const struct probe *probe, const struct answer *answer, int place)
{
    struct problem *problem = probe->problem;
    const struct workload *workload = problem->c.problem;
    const struct buffer *input = source_of(problem, answer);
    if (!(workload->studies & STUDY_TERMS))
        problem->result.wanted_studies |= STUDY_TERMS;
    bool is_sound = !input || !(answer->used_places >> place & 1);
    for (enum spike_kind kind = SPIKE_TO_LARGEST; !is_sound && kind <= SPIKE_TO_LEAST; kind++)
        if (!find_if_bits_follow(probe, answer, place, kind, &is_sound))
            return false;
    return is_sound ||
           problem_stop(
               problem, STATUS_WRONG,
               "leaves %s%s out of %s: when that element is made very large, the reference's "
               "answer changes and this variant's does not; check the loop bounds",
               input->name, element_name(input, spike_index(input, place)).text,
               answer->data->buffer->name);
}

/* A variant may count on the range of its inputs, so it is also given values within that. */
bool terms_test(struct problem *problem)
{
    const struct workload *workload = problem->c.problem;
    unsigned char *used = allocate_zeroed(workload->answer_count, 1);
    enum spike_kind kinds[] = {SPIKE_UP, SPIKE_DOWN, SPIKE_TO_LARGEST, SPIKE_TO_LEAST};
    const struct probe probe = {problem, call_variant, problem, kinds, COUNT_OF(kinds)};
    bool fine = find_used_places(&probe, used) && verify_rearm(problem, GUARD_HUGE);
    /* A sound kernel may fail on such a value, as when it makes an index of it. */
    if (!fine)
        problem->result.status = STATUS_ERROR;
    for (size_t a = 0; a < workload->answer_count; a++)
        for (int place = 0; fine && place < place_count(problem, &workload->answers[a]); place++)
            fine = (used[a] >> place & 1) || judge_place(&probe, &workload->answers[a], place);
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
    enum spike_kind kinds[] = {SPIKE_UP, SPIKE_DOWN};
    const struct probe probe = {run->problem, call_reference, run, kinds, COUNT_OF(kinds)};
    const bool fine = find_used_places(&probe, used);
    for (size_t a = 0; a < workload->answer_count; a++)
        workload->answers[a].used_places = used[a];
    free(used);
    return fine;
}

bool terms_provide(struct reference_run *run)
{
    struct workload *workload = run->problem->c.problem;
    struct cached_data data = {.name = "terms"};
    for (size_t a = 0; a < workload->answer_count; a++)
        cached_data_add(&data, &workload->answers[a].used_places, 1);
    const bool fine =
        (workload->studies & STUDY_TERMS) || reference_compute_once(run, &data, study);
    free(data.spans.items);
    workload->studies |= fine ? STUDY_TERMS : 0;
    return fine;
}
