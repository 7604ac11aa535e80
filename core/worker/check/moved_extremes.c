#include "worker/check/moved_extremes.h"

#include "util/memory.h"
#include "worker/check/poison.h"
#include "worker/check/spike.h"
#include "worker/check/verify.h"
#include "worker/engines/workload_code.h"
#include "worker/problem/buffers.h"

#include <math.h>

/* Rounding differs a little in another order. */
#define TOLERANCES 10.0

static bool is_movable(const struct problem *problem, size_t number)
{
    const struct workload *workload = workload_of(problem);
    const struct buffer *input = problem->buffers[number];
    const enum fill fill = workload->bound.data[number].buffer->declared->fill;
    return is_read(input) && !(input->flags & PERFLAB_RESIDENT) && fill <= FILL_NORMAL &&
           input->seen.count >= FEW_OUTPUTS &&
           spec_mentions(problem->loaded->spec, KEY_VERIFY, input->name);
}

/* What init makes may have to match the input that is moved. */
bool extremes_can_be_moved(const struct problem *problem)
{
    const struct workload_spec *spec = problem->loaded->spec;
    if (!workload_of(problem) || !spec_has_key(spec, KEY_VERIFY) || spec_has_key(spec, KEY_INIT))
        return false;
    for (size_t a = 0; a < workload_of(problem)->answer_count; a++)
        if (workload_of(problem)->answers[a].is_read_by_verify)
            return false;
    bool has_input = false;
    uint64_t outputs = 0;
    for (size_t i = 0; i < spec->buffers.count; i++) {
        has_input |= is_movable(problem, i);
        outputs += is_written(problem->buffers[i]) ? problem->buffers[i]->answer_count : 0;
    }
    return has_input && outputs < FEW_OUTPUTS;
}

static uint64_t index_of_extreme(const struct buffer *input, double sign)
{
    const perflab_buffer values = starting_values(&input->seen);
    uint64_t best = 0;
    for (uint64_t i = 1; i < values.count; i++)
        best = sign * perflab_get(&values, i) > sign * perflab_get(&values, best) ? i : best;
    return best;
}

static bool test_place(struct problem *problem, struct buffer *input, uint64_t from, uint64_t to)
{
    struct spike spikes[2] = {{input, .index = from}, {input, .index = to}};
    double error = 0;
    bool fine = spikes_swap(problem, spikes) && call_on_poison(problem, INTEGER_POISON) &&
                verify_fetch_outputs(problem) &&
                problem_check_status(problem, workload_code_verify(&problem->c, &error), "verify");
    for (size_t i = 0; i < COUNT_OF(spikes); i++)
        fine = spike_remove(problem, &spikes[i]) && fine;
    return fine && (fabs(error) <= TOLERANCES * workload_of(problem)->bound.max_error ||
                    problem_stop(problem, STATUS_WRONG,
                                 "verify finds an error of %.3g when the extreme value at %s%s is "
                                 "swapped with %s%s; check that the variant reads every element",
                                 error, input->name, element_name(input, from).text, input->name,
                                 element_name(input, to).text));
}

static bool test_extreme(struct problem *problem, struct buffer *input, double sign)
{
    const uint64_t from = index_of_extreme(input, sign);
    for (int place = 0; place < SPIKE_PLACES; place++)
        if (!test_place(problem, input, from, spike_index(input, place)))
            return false;
    return true;
}

bool extremes_test(struct problem *problem)
{
    for (size_t i = 0; i < problem->loaded->spec->buffers.count; i++) {
        struct buffer *input = problem->buffers[i];
        if (is_movable(problem, i) &&
            !(test_extreme(problem, input, 1) && test_extreme(problem, input, -1)))
            return false;
    }
    return true;
}
