/* A variant on a problem, from being chosen to being released. */
#include "worker/problem/buffers.h"

#include "util/clock.h"
#include "worker/device/backends.h"
#include "worker/device/cpu/threads.h"
#include "worker/problem/kernels.h"
#include "worker/problem/saved_inputs.h"

void problem_activate(struct problem *problem, struct instance *instance)
{
    problem->instance->c = problem->c;
    problem->instance->device = problem->device;
    problem->instance = instance;
    problem->c = instance->c;
    problem->device = instance->device;
}

void problem_restore_threads(const struct problem *problem)
{
    if (problem->device->gpu)
        threads_unpin_caller();
    else if (problem->instance->has_own_threads)
        threads_hand_over_again(problem->instance->denormal_mode);
    else
        threads_use_in_mode(problem->c.threads, problem->instance->denormal_mode);
}

static void give_threads(struct problem *problem, bool has_own_threads)
{
    problem->instance->has_own_threads = !problem->c.gpu && has_own_threads;
    if (problem->instance->has_own_threads)
        threads_hand_over(problem->c.threads, problem->instance->denormal_mode);
    else
        problem_restore_threads(problem);
}

bool problem_open(struct problem *problem, const struct variant_choice *choice,
                  const perflab_gpu *gpu, enum open_depth depth)
{
    problem->instance->choice = *choice;
    json_incref(choice->tuning);
    problem->c.prepared = NULL;
    problem->c.threads = gpu ? 0 : choice->threads;
    return problem->result.status == STATUS_OK &&
           problem_check_status(
               problem, choice->engine->open(&problem->c, choice->variant, gpu, depth), "loading");
}

static bool load(struct problem *problem, const struct variant_choice *choice)
{
    const struct gpu_extension *gpu = problem->device->gpu;
    perflab_case *c = &problem->c;
    c->variant = choice->variant;
    c->cpus = threads_cpus();
    c->gpu = gpu ? &gpu->facts : NULL;
    c->stream = !gpu ? NULL : gpu->use_stream ? gpu->use_stream(c->variant->flags) : gpu->stream;
    if (!gpu && problem->has_usual_unit && is_narrow_unit(c->unit))
        c->unit = type_name(PERFLAB_F32);
    problem->stage = STAGE_PREPARE;
    if (!problem_open(problem, choice, c->gpu, OPEN_LOADED))
        return false;
    give_threads(problem, problem->instance->has_own_threads);
    return true;
}

static bool prepare_as_oracle(struct problem *problem, struct variant_choice choice)
{
    const perflab_variant *oracle = choice.variant = choice.oracle;
    choice.engine = choice.oracle_engine;
    choice.fill_pattern = 0;
    if (oracle->flags & PERFLAB_SERIAL)
        choice.threads = 1;
    else if (!choice.threads)
        choice.threads = threads_all();
    if (oracle->unavailable)
        return problem_stop(problem, STATUS_SKIPPED, "%s", oracle->unavailable);
    if (!(problem->device = device_for(oracle, choice.gpu)))
        return problem_stop(problem, STATUS_SKIPPED, "%s", device_error());
    return (!problem->device->gpu || buffers_mirror(problem)) && load(problem, &choice) &&
           problem_prepare(problem) && problem_finish_call(problem);
}

/* Only the oracle's verify bears on the variant, so all else that its prepare says is dropped. */
static void prepare_oracle(struct problem *problem, const struct variant_choice *choice)
{
    json_t *derived = problem->derived, *warnings = problem->result.warnings;
    problem->derived = json_deep_copy(derived);
    problem->result.warnings = json_array();
    problem->oracle.c = problem->as_set_up;
    problem_activate(problem, &problem->oracle);
    if (!prepare_as_oracle(problem, *choice))
        problem_reword(problem,
                       "it is verified like the plugin's %s, which cannot be prepared: %s; choose "
                       "another variant with judged-as",
                       choice->oracle->name, problem->result.message);
    problem_activate(problem, &problem->variant);
    json_decref(problem->derived);
    json_decref(problem->result.warnings);
    problem->derived = derived;
    problem->result.warnings = warnings;
    for (size_t i = 0; i < problem->buffer_count; i++)
        problem->buffers[i]->is_zeroed_for_variant = false;
}

/* The variant is chosen even if its oracle fails, since that failure is not the problem's. */
bool problem_choose(struct problem *problem, const struct variant_choice *choice)
{
    if (choice->oracle)
        prepare_oracle(problem, choice);
    return load(problem, choice);
}

bool problem_prepare(struct problem *problem)
{
    perflab_case *c = &problem->c;
    struct instance *instance = problem->instance;
    struct saved_input *saved = instance->may_overwrite_inputs ? inputs_save(problem) : NULL;
    const double start = seconds_now();
    const perflab_status status = instance->choice.engine->prepare(c);
    const bool is_done = problem_check_status(problem, status, "prepare") && problem_wait(problem);
    instance->prepare_seconds = seconds_now() - start;
    if (saved)
        inputs_restore(problem, saved);
    instance->is_prepared = status == PERFLAB_OK;
    problem->stage = STAGE_RUN;
    if (c->uses_openmp && instance->has_own_threads)
        give_threads(problem, false);
    if (c->executed_ops == 0)
        c->executed_ops = c->flops;
    return is_done && problem->result.status == STATUS_OK &&
           ((is_amount(c->flops) && is_amount(c->bytes) && is_amount(c->items) &&
             is_amount(c->executed_ops) && is_amount(instance->second_ops)) ||
            problem_stop(problem, STATUS_ERROR, "the declared work is negative or not finite"));
}

bool problem_run(struct problem *problem)
{
    const struct engine *engine = problem->instance->choice.engine;
    problem->calls++;
    problem->instance->needs_collect = engine->collect;
    return problem_check_status(problem, engine->run(&problem->c),
                                problem->c.gpu ? "run_gpu" : "run_cpu");
}

bool problem_call(void *problem)
{
    return problem_run(problem);
}

static void release(struct problem *problem, struct instance *instance)
{
    problem_activate(problem, instance);
    if (instance->choice.engine) {
        problem_collect(problem);
        instance->choice.engine->release(&problem->c);
    }
    footprint_end(&instance->mark, NULL);
    kernels_unload(problem);
    buffers_free_scratch(problem);
    spans_free_all(&instance->kept);
    free(instance->footprint.items);
    strings_free(&instance->libraries);
    json_decref(instance->choice.tuning);
}

void problem_release(struct problem *problem)
{
    if (!problem->variant.choice.engine)
        return;
    release(problem, &problem->variant);
    release(problem, &problem->oracle);
    problem_activate(problem, &problem->variant);
    problem->variant = problem->oracle = (struct instance){0};
    problem->stage = STAGE_IDLE;
    problem->c = problem->as_set_up;
}
