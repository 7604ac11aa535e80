#include "worker/problem/problem.h"

#include "util/json.h"
#include "util/memory.h"
#include "worker/device/cpu/footprint.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/engines.h"
#include "worker/problem/buffers.h"
#include "worker/problem/kernels.h"
#include "worker/problem/services.h"

bool problem_stop(struct problem *problem, enum case_status status, const char *format, ...)
{
    if (problem->status != STATUS_OK)
        return false;
    va_list arguments;
    va_start(arguments, format);
    free(problem->message);
    problem->message = vformat_text(format, arguments);
    va_end(arguments);
    problem->status = status;
    return false;
}

bool problem_device_failed(struct problem *problem)
{
    return problem_stop(problem, device_faulted() ? STATUS_CRASHED : STATUS_ERROR, "%s",
                        device_error());
}

void problem_warn(struct problem *problem, const char *warning)
{
    add_unique_text(problem->stage == STAGE_SETUP ? problem->setup_warnings : problem->warnings,
                    warning);
}

bool problem_check_status(struct problem *problem, perflab_status status, const char *function)
{
    if (status == PERFLAB_OK)
        return problem->status == STATUS_OK;
    const enum case_status ours = status == PERFLAB_DECLINED ? STATUS_SKIPPED : STATUS_ERROR;
    if (!problem->message)
        return problem_stop(problem, ours, "%s returned status %d and gave no reason", function,
                            (int)status);
    if (problem->status == STATUS_OK)
        problem->status = ours;
    return false;
}

struct problem *problem_new(const struct loaded_plugin *loaded, const struct problem_spec *spec)
{
    struct problem *problem = allocate_zeroed(1, sizeof *problem);
    problem->c = (perflab_case){.core = &core_services, .seed = spec->seed, .simd = threads_simd()};
    problem->loaded = loaded;
    problem->params = json_incref(spec->params);
    problem->max_memory = spec->max_memory;
    problem->derived = json_object();
    problem->setup_warnings = json_array();
    problem->warnings = json_array();
    return problem;
}

static void free_blocks(struct spans *blocks)
{
    for (size_t i = 0; i < blocks->count; i++)
        free(blocks->items[i].data);
    free(blocks->items);
    *blocks = (struct spans){0};
}

void problem_free(struct problem *problem)
{
    if (!problem)
        return;
    problem_release(problem);
    if (problem->needs_teardown && problem->loaded->plugin.teardown)
        problem->loaded->plugin.teardown(&problem->c);
    buffers_free(problem);
    free_blocks(&problem->kept);
    free(problem->footprint.items);
    json_decref(problem->params);
    json_decref(problem->derived);
    json_decref(problem->setup_warnings);
    json_decref(problem->warnings);
    free(problem->message);
    free(problem);
}

bool problem_matches(const struct problem *problem, const struct problem_spec *spec)
{
    return problem && problem->needs_teardown && problem->c.seed == spec->seed &&
           problem->max_memory == spec->max_memory && json_equal(problem->params, spec->params);
}

static const char *usual_unit(const struct problem *problem)
{
    size_t narrowest = sizeof(int32_t);
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const perflab_type type = problem->buffers[i]->seen.type;
        if (is_floating(type))
            return type_name(type);
        if (is_read(problem->buffers[i]) && type_bytes(type) < narrowest)
            narrowest = type_bytes(type);
    }
    return problem->c.flops > 0 ? type_name(integer_type(narrowest, true)) : "";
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
    footprint_end(&mark, guests_workload(problem) ? NULL : &problem->footprint);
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
    return problem->allocated ? problem->status == STATUS_OK
                              : problem_check_status(problem, status, "setup");
}

void problem_clear_status(struct problem *problem)
{
    problem->status = STATUS_OK;
    free(problem->message);
    problem->message = NULL;
    problem->may_suit_fresh_worker = false;
    problem->wanted_studies = 0;
    problem->has_missed_tolerance = false;
    json_array_clear(problem->warnings);
}

bool problem_enter(struct problem *problem, const struct device *device)
{
    problem->device = device;
    threads_use(threads_all());
    const bool ready = problem->stage != STAGE_SETUP || set_up(problem);
    problem->stage = STAGE_IDLE;
    json_array_extend(problem->warnings, problem->setup_warnings);
    return ready && (!device->gpu || buffers_mirror(problem));
}

void problem_restore_threads(const struct problem *problem)
{
    if (problem->device->gpu) {
        threads_unpin_caller();
        return;
    }
    if (problem->prepared.has_own_threads)
        threads_hand_over_again(problem->prepared.denormal_mode);
    else
        threads_use_in_mode(problem->c.threads, problem->prepared.denormal_mode);
}

static void take_up(struct problem *problem, const struct variant_choice *spec)
{
    const struct gpu_extension *gpu = problem->device->gpu;
    perflab_case *c = &problem->c;
    c->variant = spec->variant;
    c->threads = gpu ? 0 : spec->threads;
    c->cpus = threads_cpus();
    c->gpu = gpu ? &gpu->facts : NULL;
    c->stream = !gpu ? NULL : gpu->use_stream ? gpu->use_stream(spec->variant->flags) : gpu->stream;
    /* A CPU works on 16-bit numbers as f32. */
    if (!gpu && problem->has_usual_unit && is_floating(type_named(c->unit)) &&
        type_bytes(type_named(c->unit)) == 2)
        c->unit = "f32";
    problem->stage = STAGE_PREPARE;
}

static void give_threads(struct problem *problem, bool has_own_threads)
{
    problem->prepared.has_own_threads = !problem->c.gpu && has_own_threads;
    if (problem->prepared.has_own_threads)
        threads_hand_over(problem->c.threads, problem->prepared.denormal_mode);
    else
        problem_restore_threads(problem);
}

static void swap_with_judge(struct problem *problem)
{
    const struct bystander judge = problem->judge;
    problem->judge = (struct bystander){problem->c, problem->device, problem->prepared};
    problem->c = judge.c;
    problem->device = judge.device;
    problem->prepared = judge.prepared;
}

static bool prepare_as_judge(struct problem *problem, struct variant_choice spec)
{
    const perflab_variant *judge = spec.variant;
    if (judge->unavailable)
        return problem_stop(problem, STATUS_SKIPPED, "%s", judge->unavailable);
    if (!(problem->device = device_for(judge, spec.gpu)))
        return problem_stop(problem, STATUS_SKIPPED, "%s", device_error());
    spec.threads = judge->flags & PERFLAB_SERIAL ? 1 : spec.threads ? spec.threads : threads_all();
    if (problem->device->gpu && !buffers_mirror(problem))
        return false;
    take_up(problem, &spec);
    give_threads(problem, judge->flags & PERFLAB_OWN_THREADS);
    return problem_prepare(problem) && (problem->device->wait() || problem_device_failed(problem));
}

/* Nothing but its verify has a bearing on the INI variant. */
static bool prepare_judge(struct problem *problem, const perflab_variant *judge,
                          struct variant_choice spec)
{
    json_t *derived = problem->derived, *warnings = problem->warnings;
    problem->derived = json_deep_copy(derived);
    problem->warnings = json_array();
    problem->judge.c = problem->as_set_up;
    swap_with_judge(problem);
    spec.variant = judge;
    const bool fine = prepare_as_judge(problem, spec);
    swap_with_judge(problem);
    json_decref(problem->derived);
    json_decref(problem->warnings);
    problem->derived = derived;
    problem->warnings = warnings;
    for (size_t i = 0; i < problem->buffer_count; i++)
        problem->buffers[i]->is_zeroed_for_variant = false;
    if (!fine) {
        char *cause = problem->message;
        problem->message = format_text("it is judged as %s, which cannot be prepared: %s; "
                                       "judged-as names another",
                                       judge->name, cause);
        free(cause);
    }
    return fine;
}

bool problem_choose(struct problem *problem, const struct variant_choice *spec)
{
    const perflab_variant *judge = guests_judge(problem->loaded, spec->variant);
    problem->tuning = json_incref(spec->tuning);
    problem->searching = spec->searching;
    problem->spills_below = spec->spills_below;
    problem->fill_pattern = 0;
    const bool fine = !judge || prepare_judge(problem, judge, *spec);
    problem->fill_pattern = spec->fill_pattern;
    take_up(problem, spec);
    if (!fine || !guests_load(problem, spec->variant))
        return false;
    problem->c.prepared = problem->prepared.guest;
    if (problem->prepared.guest)
        problem->prepared.denormal_mode = variant_library(problem->prepared.guest)->denormal_mode;
    give_threads(problem, problem->prepared.guest
                              ? !library_shares_openmp(variant_library(problem->prepared.guest))
                              : spec->variant->flags & PERFLAB_OWN_THREADS);
    return true;
}

static bool is_amount(double value)
{
    return isfinite(value) && value >= 0;
}

bool problem_prepare(struct problem *problem)
{
    perflab_case *c = &problem->c;
    if (c->gpu && !kernels_load(problem))
        return false;
    const perflab_plugin *plugin = &problem->loaded->plugin;
    const perflab_status status = problem->prepared.guest ? guest_prepare(c)
                                  : plugin->prepare       ? plugin->prepare(c)
                                                          : PERFLAB_OK;
    problem->prepared.needs_release = status == PERFLAB_OK && !problem->prepared.guest;
    problem->stage = STAGE_RUN;
    if (c->uses_openmp && problem->prepared.has_own_threads)
        give_threads(problem, false);
    if (c->executed_ops == 0)
        c->executed_ops = c->flops;
    return problem_check_status(problem, status, "prepare") &&
           ((is_amount(c->flops) && is_amount(c->bytes) && is_amount(c->items) &&
             is_amount(c->executed_ops) && is_amount(problem->prepared.second_ops)) ||
            problem_stop(problem, STATUS_ERROR, "the declared work is negative or not finite"));
}

bool problem_run(struct problem *problem)
{
    const perflab_plugin *plugin = &problem->loaded->plugin;
    problem->calls++;
    if (problem->prepared.guest)
        return problem_check_status(problem, guest_run(&problem->c), "the call");
    if (problem->c.gpu)
        return problem_check_status(problem, plugin->run_gpu(&problem->c), "run_gpu");
    return problem_check_status(problem, plugin->run_cpu(&problem->c), "run_cpu");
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
    const bool has_judge = problem->judge.c.variant;
    if (has_judge)
        swap_with_judge(problem);
    const perflab_status status = problem->loaded->plugin.verify(&problem->c, verdict);
    if (has_judge)
        swap_with_judge(problem);
    if (!problem_check_status(problem, status, "verify"))
        return false;
    verdict->error = fabs(verdict->error);
    if (!add_output_verdicts(problem, verdict) || !is_amount(verdict->tolerance) ||
        verdict->coverage < PERFLAB_FULL || verdict->coverage > PERFLAB_SAMPLED)
        return problem_stop(problem, STATUS_ERROR,
                            "verify must give an error, a finite tolerance and a coverage");
    return true;
}

static void let_go(struct problem *problem)
{
    guest_free(problem->prepared.guest);
    if (problem->prepared.needs_release && problem->loaded->plugin.release)
        problem->loaded->plugin.release(&problem->c);
    kernels_unload(problem);
    buffers_free_scratch(problem);
    free_blocks(&problem->prepared.kept);
    free(problem->prepared.footprint.items);
    problem->prepared = (struct preparation){0};
}

void problem_release(struct problem *problem)
{
    if (!problem->c.variant)
        return;
    let_go(problem);
    if (problem->judge.c.variant) {
        swap_with_judge(problem);
        let_go(problem);
        swap_with_judge(problem);
    }
    problem->judge = (struct bystander){0};
    json_decref(problem->tuning);
    problem->tuning = NULL;
    problem->stage = STAGE_IDLE;
    problem->c = problem->as_set_up;
}
