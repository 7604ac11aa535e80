/* A problem is set up once, and then serves one case after another. Its stages are:
 *
 *   SETUP    until the plugin's setup has returned. Buffers are declared and allocated only here.
 *   IDLE     no variant is chosen, and `c` is as setup left it.
 *   PREPARE  from problem_choose to the end of problem_prepare. Scratch is allocated only here.
 *   RUN      calls may be made, until problem_release leads back to IDLE.
 *
 * A plugin may have stored the address of its perflab_case, so a problem has only one, `c`. It
 * always describes the active instance, which is the variant except while its oracle is being
 * prepared, asked to verify, or released.
 *
 * The first failure of a case stays in `result` until the next case begins. After any status but ok
 * or skipped the worker is replaced, so nothing here repairs what a failure leaves behind. */
#include "worker/problem/problem.h"

#include "util/memory.h"
#include "worker/device/cpu/footprint.h"
#include "worker/device/cpu/threads.h"
#include "worker/problem/buffers.h"
#include "worker/problem/services.h"

struct problem *problem_new(const struct loaded_plugin *loaded, const struct problem_spec *spec)
{
    struct problem *problem = allocate_zeroed(1, sizeof *problem);
    problem->c = (perflab_case){.core = &core_services, .seed = spec->seed, .simd = threads_simd()};
    problem->loaded = loaded;
    problem->instance = &problem->variant;
    problem->params = json_incref(spec->params);
    problem->max_memory = spec->max_memory;
    problem->is_signed_draw = spec->is_signed_draw;
    problem->derived = json_object();
    problem->setup_warnings = json_array();
    problem->result.warnings = json_array();
    return problem;
}

void problem_free(struct problem *problem)
{
    if (!problem)
        return;
    problem_release(problem);
    if (problem->needs_teardown && problem->loaded->plugin.teardown)
        problem->loaded->plugin.teardown(&problem->c);
    buffers_free(problem);
    spans_free_all(&problem->kept);
    free(problem->footprint.items);
    json_decref(problem->params);
    json_decref(problem->derived);
    json_decref(problem->setup_warnings);
    json_decref(problem->result.warnings);
    free(problem->result.message);
    free(problem);
}

bool problem_matches(const struct problem *problem, const struct problem_spec *spec)
{
    return problem && problem->needs_teardown && problem->c.seed == spec->seed &&
           problem->is_signed_draw == spec->is_signed_draw &&
           problem->max_memory == spec->max_memory && json_equal(problem->params, spec->params);
}

static const char *usual_unit(const struct problem *problem)
{
    size_t narrowest = sizeof(int32_t);
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const perflab_type type = problem->buffers[i]->seen.type;
        if (is_floating(type))
            return type_unit(type);
        if (is_read(problem->buffers[i]) && type_bytes(type) < narrowest)
            narrowest = type_bytes(type);
    }
    return problem->c.flops > 0 ? type_name(type_of_class(ELEMENT_SIGNED, narrowest)) : "";
}

static bool has_output(const struct problem *problem)
{
    for (size_t i = 0; i < problem->buffer_count; i++)
        if (is_written(problem->buffers[i]))
            return true;
    return false;
}

static bool set_up(struct problem *problem)
{
    struct footprint_mark mark = footprint_begin();
    const perflab_status status = problem->loaded->plugin.setup(&problem->c);
    footprint_end(&mark, problem->loaded->variant_count ? &problem->footprint : NULL);
    problem->needs_teardown = status == PERFLAB_OK;
    if (!problem_check_status(problem, status, "setup"))
        return false;
    if (!problem->allocated)
        return problem_stop(problem, STATUS_ERROR, "setup did not call perflab_allocate");
    if (!has_output(problem))
        return problem_stop(problem, STATUS_ERROR, "setup declared no output to verify");
    problem->has_usual_unit = !problem->c.unit;
    if (problem->has_usual_unit)
        problem->c.unit = usual_unit(problem);
    problem->as_set_up = problem->c;
    return buffers_seal(problem);
}

bool problem_declare(struct problem *problem)
{
    problem->stops_at_allocate = true;
    const perflab_status status = problem->loaded->plugin.setup(&problem->c);
    return problem->allocated ? problem->result.status == STATUS_OK
                              : problem_check_status(problem, status, "setup");
}

bool problem_enter(struct problem *problem, const struct device *device)
{
    problem->device = device;
    threads_use(threads_all());
    const bool ready = problem->stage != STAGE_SETUP || set_up(problem);
    problem->stage = STAGE_IDLE;
    json_array_extend(problem->result.warnings, problem->setup_warnings);
    return ready && (!device->gpu || buffers_mirror(problem));
}

bool verdict_is_worse(const perflab_verdict *a, const perflab_verdict *b)
{
    if (isnan(a->error) || isnan(b->error))
        return !isnan(b->error);
    const double a_share = a->error > 0 ? a->error / a->tolerance : 0;
    const double b_share = b->error > 0 ? b->error / b->tolerance : 0;
    return a_share != b_share ? a_share > b_share : a->error > b->error;
}

/* False if one of them has no valid tolerance. */
static bool add_output_verdicts(const struct problem *problem, perflab_verdict *verdict)
{
    bool has_verdict = !isnan(verdict->tolerance);
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const perflab_verdict *one = &problem->buffers[i]->verdict;
        if (one->coverage && !is_amount(one->tolerance))
            return false;
        if (one->coverage && (!has_verdict || verdict_is_worse(one, verdict)))
            *verdict = (perflab_verdict){one->error, one->tolerance, verdict->coverage};
        has_verdict |= one->coverage != 0;
    }
    return true;
}

bool problem_verify(struct problem *problem, perflab_verdict *verdict)
{
    *verdict = (perflab_verdict){.error = NAN, .tolerance = NAN};
    for (size_t i = 0; i < problem->buffer_count; i++) {
        problem->buffers[i]->worst = (struct worst_element){0};
        problem->buffers[i]->verdict = (perflab_verdict){0};
    }
    if (problem->oracle.choice.engine)
        problem_activate(problem, &problem->oracle);
    const perflab_status status = problem->loaded->plugin.verify(&problem->c, verdict);
    problem_activate(problem, &problem->variant);
    if (!problem_check_status(problem, status, "verify"))
        return false;
    verdict->error = fabs(verdict->error);
    if (!add_output_verdicts(problem, verdict) || !is_amount(verdict->tolerance) ||
        verdict->coverage < PERFLAB_FULL || verdict->coverage > PERFLAB_SAMPLED)
        return problem_stop(problem, STATUS_ERROR,
                            "verify must give an error, a finite tolerance and a coverage");
    return true;
}
