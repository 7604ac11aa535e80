#include "worker/engines/workload_inputs.h"

#include "util/memory.h"
#include "worker/engines/answers.h"
#include "worker/engines/fills.h"
#include "worker/engines/workload_code.h"
#include "worker/problem/buffers.h"

#include <stdlib.h>

/* The workload's own buffers are the problem's first. */
static size_t own_count(const struct problem *problem)
{
    return problem->loaded->spec->buffers.count;
}

static perflab_status fill_all(perflab_case *c)
{
    const struct workload *workload = c->problem;
    for (size_t i = 0; i < own_count(problem_of(c)); i++) {
        const struct bound_data *data = &workload->bound.data[i];
        perflab_buffer *buffer = data->buffer->buffer;
        if (data->buffer->declared->file)
            PERFLAB_TRY(answers_read_named(c, data, data->buffer->declared->file, buffer));
        else if (is_read((struct buffer *)buffer))
            fill_buffer(c, data, buffer);
    }
    return PERFLAB_OK;
}

/* An input that init changes has a structure which only init knows. */
static perflab_status run_init(perflab_case *c)
{
    struct problem *problem = problem_of(c);
    struct workload *workload = c->problem;
    uint64_t *sums = workload_checksums(c);
    const struct place place = workload->scope.spec->host_code->statements[KEY_INIT]->place;
    perflab_status status = workload_code_run(c, KEY_INIT);
    uint64_t *after = workload_checksums(c);
    for (size_t i = 0; i < own_count(problem); i++) {
        if (status == PERFLAB_OK && guard_inspect(&problem->buffers[i]->host) != BREACH_NONE)
            status = perflab_fail(c, "%s:%d: init: it writes outside %s", place.file, place.line,
                                  problem->buffers[i]->name);
        problem->buffers[i]->is_structured = sums[i] != after[i];
        workload->inputs_sum = 31 * workload->inputs_sum + after[i];
        problem->buffers[i]->is_random &= sums[i] == after[i];
    }
    free(sums);
    free(after);
    return status;
}

perflab_status workload_fill(perflab_case *c)
{
    struct problem *problem = problem_of(c);
    PERFLAB_TRY(fill_all(c));
    if (workload_has_init(problem))
        PERFLAB_TRY(run_init(c));
    /* The core does this after setup, which is too late for a reference command. */
    for (size_t i = 0; i < own_count(problem); i++) {
        const perflab_buffer *buffer = &problem->buffers[i]->seen;
        if (buffer->initial)
            device_cpu()->copy((void *)buffer->initial, buffer->host, buffer->bytes);
    }
    return PERFLAB_OK;
}

bool workload_has_init(const struct problem *problem)
{
    return workload_of(problem) && spec_has_key(problem->loaded->spec, KEY_INIT);
}

bool workload_refill(struct problem *problem, uint64_t seed)
{
    perflab_case *c = &problem->c;
    const uint64_t real_seed = c->seed;
    struct buffer *kept = allocate_zeroed(own_count(problem), sizeof *kept);
    for (size_t i = 0; i < own_count(problem); i++) {
        kept[i] = *problem->buffers[i];
        problem->buffers[i]->seen = starting_values(&kept[i].seen);
    }
    c->seed = seed;
    const bool fine = problem_check_status(problem, fill_all(c), "a fill") &&
                      problem_check_status(problem, workload_code_run(c, KEY_INIT), "init");
    c->seed = real_seed;
    for (size_t i = 0; i < own_count(problem); i++)
        *problem->buffers[i] = kept[i];
    free(kept);
    return fine;
}
