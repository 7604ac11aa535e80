#include "worker/check/sensitivity.h"

#include "util/memory.h"
#include "worker/check/other_inputs.h"
#include "worker/check/spike.h"
#include "worker/check/verify.h"
#include "worker/engines/workload.h"
#include "worker/problem/buffers.h"
#include "worker/problem/numbers.h"

#include <errno.h>
#include <stdlib.h>

/* Relative changes of the inputs: small, but well above the rounding of their type. */
#define NOISE 0x1p-10
#define NOISE_IF_NARROW 0x1p-5

enum {
    NOISY_RUNS = 4
};

static bool has_default_tolerance(const struct answer *answer)
{
    return answer->model.expected && answer->model.can_measure_sensitivity;
}

static struct cached_data rejected_outputs(const struct workload *workload)
{
    struct cached_data data = {.name = "rejected"};
    for (size_t i = 0; i < workload->answer_count; i++)
        cached_data_add(&data, workload->answers[i].output->host,
                        workload->answers[i].output->bytes);
    return data;
}

bool sensitivity_request(struct problem *problem)
{
    const struct workload *workload = workload_of(problem);
    bool could_help =
        workload && !((workload->studies | problem->result.wanted_studies) & STUDY_SENSITIVITY);
    could_help = could_help && !workload->has_failed_own_verify;
    for (size_t i = 0; could_help && i < workload->answer_count; i++) {
        const perflab_verdict *verdict = &((struct buffer *)workload->answers[i].output)->verdict;
        could_help = verdict->error <= verdict->tolerance ||
                     (isfinite(verdict->error) && has_default_tolerance(&workload->answers[i]));
    }
    if (!could_help)
        return true;
    const struct cached_data outputs = rejected_outputs(workload);
    const bool fine = reference_cache_hand_over(&problem->c, &outputs) ||
                      problem_stop(problem, STATUS_ERROR, "cannot save its outputs: %s; set TMPDIR",
                                   strerror(errno));
    free(outputs.spans.items);
    problem->result.wanted_studies |= fine ? STUDY_SENSITIVITY : 0;
    return fine;
}

static double contribution(const struct tolerance_model *model, const perflab_buffer *values,
                           uint64_t index)
{
    return perflab_get(values, index) - (model->base.host ? perflab_get(&model->base, index) : 0);
}

static double noise_for(const struct problem *problem)
{
    double noise = NOISE;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const perflab_type type = problem->buffers[i]->seen.type;
        if (is_narrow_float(type))
            noise = fmax(fmax(noise, NOISE_IF_NARROW), type_epsilon(type) / 2);
    }
    return noise;
}

static void add_noise(const struct problem *problem, perflab_buffer *values, uint32_t sequence)
{
    const double width = noise_for(problem) * sqrt(12);
#pragma omp parallel for schedule(static) if (values->count > WORTH_THREADS)
    for (uint64_t i = 0; i < values->count; i++)
        perflab_set(values, i,
                    perflab_get(values, i) *
                        (1 + width * (numbers_random(&problem->c, sequence, i) - 0.5)));
}

/* The base is an input, so each contribution is taken before the inputs are put back. */
static bool add_noisy_run(struct reference_run *run, uint32_t number, double *const *contributions)
{
    struct problem *problem = run->problem;
    const struct workload *workload = problem->c.problem;
    const double noise = noise_for(problem);
    struct other_inputs other;
    const bool ran = inputs_edit(problem, add_noise, number, &other) && reference_call(run);
    for (size_t a = 0; ran && a < workload->answer_count; a++) {
        const struct answer *answer = &workload->answers[a];
        const uint64_t count =
            contributions[a] && answer->model.sensitivity ? answer->model.count : 0;
#pragma omp parallel for schedule(static) if (count > WORTH_THREADS)
        for (uint64_t i = 0; i < count; i++) {
            const double change =
                (contribution(&answer->model, answer->output, i) - contributions[a][i]) / noise;
            if (isfinite(change))
                answer->model.sensitivity[i] =
                    hypot(answer->model.sensitivity[i], change / sqrt(NOISY_RUNS));
        }
    }
    return inputs_put_back(problem, &other) && ran;
}

static struct buffer *largest_input(const struct problem *problem)
{
    struct buffer *largest = NULL;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        if (is_read(buffer) && is_floating(buffer->seen.type) &&
            (!largest || buffer->seen.count > largest->seen.count))
            largest = buffer;
    }
    return largest;
}

static bool measure_fan_out(struct reference_run *run)
{
    struct problem *problem = run->problem;
    const struct workload *workload = problem->c.problem;
    struct buffer *input = largest_input(problem);
    /* Neither at an end nor in the middle, which is often the edge of a row. */
    struct spike spike = {input, .index = (uint64_t)(0.382 * (double)input->seen.count)};
    const bool ran = spike_set(problem, &spike, SPIKE_UP, 1) && reference_call(run);
    for (size_t a = 0; ran && a < workload->answer_count; a++) {
        struct answer *answer = &workload->answers[a];
        const double tolerance = type_tolerance(answer->output->type);
        for (uint64_t i = 0; has_default_tolerance(answer) && i < answer->model.count; i++) {
            const double expected = perflab_get(answer->expected, i);
            answer->model.fan_out +=
                fabs(perflab_get(answer->output, i) - expected) > tolerance * fabs(expected);
        }
    }
    return spike_remove(problem, &spike) && ran;
}

static bool measure(struct reference_run *run)
{
    const struct workload *workload = run->problem->c.problem;
    double **contributions = allocate_zeroed(workload->answer_count, sizeof *contributions);
    for (size_t a = 0; a < workload->answer_count; a++) {
        const struct tolerance_model *model = &workload->answers[a].model;
        if (!model->sensitivity)
            continue;
        contributions[a] = allocate_zeroed(model->count, sizeof(double));
        for (uint64_t i = 0; i < model->count; i++)
            contributions[a][i] = contribution(model, model->expected, i);
    }
    bool fine = true;
    for (uint32_t number = 0; fine && number < NOISY_RUNS; number++)
        fine = add_noisy_run(run, number, contributions);
    for (size_t a = 0; a < workload->answer_count; a++) {
        if (contributions[a])
            smooth_sensitivity(workload->answers[a].model.sensitivity,
                               workload->answers[a].model.count);
        free(contributions[a]);
    }
    free(contributions);
    return fine && measure_fan_out(run);
}

static bool judge_rejected_outputs(struct problem *problem)
{
    const struct cached_data outputs = rejected_outputs(problem->c.problem);
    const bool still_fail = reference_cache_take(&problem->c, &outputs) && !verify_accepts(problem);
    free(outputs.spans.items);
    return !still_fail ||
           problem_stop(problem, STATUS_WRONG, "rounding does not explain its error");
}

bool sensitivity_provide(struct reference_run *run)
{
    struct workload *workload = run->problem->c.problem;
    if (workload->studies & STUDY_SENSITIVITY)
        return true;
    struct cached_data data = {.name = "sensitivity"};
    for (size_t a = 0; a < workload->answer_count; a++) {
        struct tolerance_model *model = &workload->answers[a].model;
        if (!has_default_tolerance(&workload->answers[a]))
            continue;
        free(model->sensitivity);
        model->sensitivity = allocate_zeroed(model->count, sizeof(double));
        cached_data_add(&data, model->sensitivity, model->count * sizeof(double));
        cached_data_add(&data, &model->fan_out, sizeof model->fan_out);
    }
    const bool fine = reference_compute_once(run, &data, measure);
    free(data.spans.items);
    workload->studies |= fine ? STUDY_SENSITIVITY : 0;
    return fine && judge_rejected_outputs(run->problem);
}
