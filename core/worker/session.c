#include "worker/session.h"

#include "util/clock.h"
#include "worker/check/dropped_terms.h"
#include "worker/check/poison.h"
#include "worker/check/reference_run.h"
#include "worker/check/sensitivity.h"
#include "worker/check/variant_state.h"
#include "worker/check/verify.h"
#include "worker/device/backends.h"
#include "worker/device/cpu/threads.h"
#include "worker/device/cpu/usage.h"
#include "worker/device/cuda/driver_cache.h"
#include "worker/engines/engines.h"
#include "worker/engines/shared_libraries.h"
#include "worker/engines/variant_library.h"

#include <math.h>

/* The share of max-time that may go to verifying timed calls. */
#define VERIFYING_SHARE 0.25

struct problem_spec problem_spec_of(const struct case_request *request)
{
    return (struct problem_spec){.params = request->params,
                                 .seed = request->seed,
                                 .is_signed_draw = request->is_signed_draw,
                                 .max_memory = request->max_memory};
}

/* True if an earlier case has loaded what this variant needs. */
static bool note_use(struct session *session, const perflab_variant *variant)
{
    const char *used = variant->library ? variant->library : variant->name;
    const bool before = strings_find(&session->warmed, used) >= 0;
    if (!before)
        strings_add(&session->warmed, used);
    return before;
}

static bool may_leave_threads_idle(const struct problem *problem)
{
    return !is_plugins_variant(problem) && problem->c.threads > 1;
}

static int own_threads_worked(const struct problem *problem, struct thread_times *before)
{
    const int worked = threads_worked_since(before);
    return worked < problem->c.threads ? worked : problem->c.threads;
}

static bool make_first_call(struct session *session, const struct case_request *request)
{
    const bool is_brief = request->timing.is_brief;
    struct problem *problem = session->problem;
    const struct device *device = problem->device;
    if (!device->gpu && !threads_settle() && session->has_run_variant)
        return problem_needs_fresh_worker(problem, "an earlier case has left a thread running");
    if (!problem_wait(problem))
        return false;
    session->warm_start = note_use(session, problem->c.variant) || is_brief;
    /* There is no telling whether an INI variant's libraries are an earlier variant's too. */
    session->warm_start |=
        !is_plugins_variant(problem) && problem->c.variant->library && session->has_run_variant;
    /* Nor what a driver that compiles has taken from a cache of its own. */
    session->warm_start |= backend_info(problem->c.variant->backend)->compiles_in_driver;
    const bool watches_driver = device->gpu && !session->warm_start;
    if (watches_driver)
        driver_cache_watch();
    struct state_watch state = state_watch_begin(problem);
    was_suspended();
    const bool prepared = problem_prepare(problem);
    session->prepare_seconds = problem->instance->prepare_seconds;
    /* Only now, because a planner may have used the outputs. */
    if (!prepared || !poison_outputs(problem)) {
        state_watch_end(&state, problem, is_brief);
        return problem_device_failed(problem);
    }
    const bool counts_threads =
        may_leave_threads_idle(problem) && !problem->instance->compiles_in_calls;
    if (counts_threads)
        threads_settle();
    struct thread_times before = counts_threads ? thread_times_now() : (struct thread_times){0};
    const double run_start = seconds_now();
    const bool ran = is_brief || request->transfer_memory == TRANSFER_NONE
                         ? problem_run(problem) && device->wait()
                         : run_with_transfers(problem, true);
    session->first_run_seconds = seconds_now() - run_start;
    session->threads_worked = counts_threads ? own_threads_worked(problem, &before) : 0;
    session->first_call_seconds =
        was_suspended() ? NAN : session->prepare_seconds + session->first_run_seconds;
    session->has_changed_statics = state_watch_end(&state, problem, is_brief);
    session->warm_start |= problem->c.warm_start || (watches_driver && driver_cache_was_read());
    return ran || problem_device_failed(problem);
}

void session_free(struct session *session)
{
    stopwatch_free(&session->watch);
    problem_free(session->problem);
    strings_free(&session->warmed);
}

void session_drop_other_problem(struct session *session, const struct case_request *request)
{
    const struct problem_spec wanted = problem_spec_of(request);
    if (!problem_matches(session->problem, &wanted)) {
        problem_free(session->problem);
        session->problem = NULL;
    }
}

static bool consult_reference(struct session *session, const struct case_request *request)
{
    struct reference_run run = {session->problem, .gpu = request->gpu};
    const bool fine = reference_provide(&run) &&
                      (!(request->studies & STUDY_SENSITIVITY) || sensitivity_provide(&run)) &&
                      (!(request->studies & STUDY_TERMS) || terms_provide(&run));
    if (run.has_run) {
        /* An INI variant's own code is loaded anew for every case. */
        if (session->loaded->reference->library)
            note_use(session, session->loaded->reference);
        session->has_run_reference = true;
        session->has_started_gpu |= session->problem->mirrored;
    }
    return fine;
}

bool session_enter(struct session *session, const struct case_request *request)
{
    session_drop_other_problem(session, request);
    if (!session->problem) {
        const struct problem_spec wanted = problem_spec_of(request);
        session->problem = problem_new(session->loaded, &wanted);
    }
    struct problem *problem = session->problem;
    session->monitor = (struct output_monitor){0};
    session->has_changed_statics = false;
    for (size_t i = 0; i < problem->buffer_count; i++)
        problem->buffers[i]->worst_verdict = (perflab_verdict){0};
    problem_clear_result(problem);
    const perflab_variant *variant = loaded_variant(session->loaded, request->variant);
    if (!variant)
        return problem_stop(problem, STATUS_ERROR, "the workload no longer has this variant");
    const struct device *device = device_for(variant, request->gpu);
    /* The supervisor asks only for a GPU that it has seen work. */
    if (!device)
        return problem_device_failed(problem);
    session->has_started_gpu |= device->gpu != NULL;
    if (device->gpu && device->gpu->forget_cache_hints)
        device->gpu->forget_cache_hints();
    if (libraries_are_many())
        return problem_needs_fresh_worker(problem, "too much code has been loaded");
    problem->wants_pageable = request->transfer_memory != TRANSFER_PINNED;
    problem->can_be_moved = session->has_run_variant || session->has_run_reference;
    return problem_enter(problem, device) && consult_reference(session, request) &&
           verify_rearm(problem, GUARD_HUGE);
}

bool session_choose(struct session *session, const struct case_request *request, int fill_pattern)
{
    struct variant_choice choice = variant_choice_of(
        session->loaded, loaded_variant(session->loaded, request->variant), request);
    choice.fill_pattern = fill_pattern;
    choice.may_keep_state = !session->needs_new_state;
    if (choice.oracle)
        note_use(session, choice.oracle);
    return problem_choose(session->problem, &choice);
}

bool session_prepare(struct session *session, const struct case_request *request, int fill_pattern)
{
    struct problem *problem = session->problem;
    if (!session_choose(session, request, fill_pattern))
        return false;
    note_use(session, problem->c.variant);
    const size_t library_count = libraries_loaded_count();
    const bool is_prepared = problem_prepare(problem) && problem_finish_call(problem);
    note_new_libraries(problem, library_count);
    return is_prepared;
}

bool session_open(struct session *session, const struct case_request *request)
{
    const double start = seconds_now();
    if (!session_enter(session, request) || !session_choose(session, request, 0))
        return false;
    const double allowance =
        request->timing.is_brief ? 0 : VERIFYING_SHARE * request->timing.max_time;
    const bool fine = make_first_call(session, request) &&
                      monitor_first_call(&session->monitor, session->problem, allowance,
                                         request->timing.verified_answer);
    if (fine) {
        const double seconds = seconds_now() - start - session->first_call_seconds;
        session->problem->setup_seconds = fmax(session->problem->setup_seconds, seconds);
        session->longest_setup_seconds = fmax(session->longest_setup_seconds, seconds);
    }
    return fine;
}

bool session_count_threads(struct session *session)
{
    struct problem *problem = session->problem;
    if (!may_leave_threads_idle(problem) || !problem->instance->compiles_in_calls)
        return true;
    if (!poison_outputs(problem))
        return false;
    threads_settle();
    struct thread_times before = thread_times_now();
    const bool ran = problem_run(problem);
    session->threads_worked = own_threads_worked(problem, &before);
    return ran;
}

bool session_verify_again(struct session *session)
{
    struct problem *problem = session->problem;
    return verify_rearm(problem, GUARD_TINY) && poison_outputs(problem) && problem_run(problem) &&
           monitor_last_call(&session->monitor);
}
