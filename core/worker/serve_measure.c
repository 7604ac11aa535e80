/* The requests that time a case: whole, or in bursts for a live comparison. */
#include "worker/serve.h"

#include "protocol/warning_codes.h"
#include "util/json.h"
#include "worker/check/poison.h"
#include "worker/check/verify.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/workload.h"
#include "worker/timing/probes.h"
#include "worker/timing/timing_warnings.h"

/* Long enough for clocks to have left their idle state. */
#define LEAST_SAMPLING_SECONDS 0.025
/* A CPU call that takes longer than this, and than twice max-time, may get only one sample. */
#define SLOW_CALL_SECONDS 0.5
/* Transfers are slow and steady, so they get this share of max-time. */
#define TRANSFER_SHARE 0.5
#define ONE_WAY_SHARE 0.05
/* And calls that are made only for their answers, this share. */
#define EXTRA_CALLS_SHARE 0.25

enum {
    MOST_STORED_SAMPLES = 64
};

static struct stopping_rule rule_of(const struct case_request *request)
{
    const double min_time = request->timing.is_brief ? 0 : request->timing.min_time;
    return (struct stopping_rule){.min_time = fmax(min_time, LEAST_SAMPLING_SECONDS),
                                  .max_time = fmax(min_time, request->timing.max_time),
                                  .max_noise = request->timing.max_noise,
                                  .min_samples = (size_t)request->timing.min_samples,
                                  .give_up_above = fmax(0, request->timing.give_up_above)};
}

static void put_times(json_t *figures, const char *key, const struct samples *samples)
{
    json_t *times = json_object();
    put_number(times, "median", samples->interval.median);
    put_number(times, "min", samples->min);
    put_number(times, "mean", samples->sum / (double)samples->count);
    put_number(times, "ci_low", samples->interval.low);
    put_number(times, "ci_high", samples->interval.high);
    json_object_set_new(figures, key, times);
}

static void put_samples(json_t *figures, const struct samples *samples)
{
    const size_t count =
        samples->kept_count < MOST_STORED_SAMPLES ? samples->kept_count : MOST_STORED_SAMPLES;
    json_t *stored = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(stored, json_real(samples->kept[i * samples->kept_count / count]));
    put_times(figures, "seconds", samples);
    put_integer(figures, "samples", (long long)samples->count);
    json_object_set_new(figures, "sample_seconds", stored);
    put_number(figures, "sampling_seconds", samples->wall_seconds);
}

static void put_work(json_t *figures, const struct session *session)
{
    const perflab_case *c = &session->problem->c;
    const char *item_name = session->loaded->plugin.item_name;
    put_integer(figures, "calls_per_sample", session->watch.batch);
    put_number(figures, "flops", c->flops);
    put_number(figures, "bytes", c->bytes);
    const struct workload *workload = workload_of(session->problem);
    put_flag(figures, "assumes_bytes", workload && isnan(workload->bound.bytes));
    put_number(figures, "copy_share", buffers_copy_share(session->problem));
    put_number(figures, "items", c->items);
    put_text(figures, "item_name", item_name ? item_name : "items");
    put_text(figures, "unit", c->unit);
    put_number(figures, "executed_ops", c->executed_ops);
    if (*session->problem->instance->second_unit) {
        put_text(figures, "second_unit", session->problem->instance->second_unit);
        put_number(figures, "second_ops", session->problem->instance->second_ops);
    }
    json_object_set_new(figures, "derived", json_deep_copy(session->problem->derived));
    put_number(figures, "first_call_seconds", session->first_call_seconds);
    put_number(figures, "prepare_seconds",
               isnan(session->first_call_seconds) ? NAN : session->prepare_seconds);
    if (*session->problem->instance->library)
        put_text(figures, "library", session->problem->instance->library);
    put_flag(figures, "warm_start", session->warm_start);
    if (c->gpu)
        put_number(figures, "enqueue_seconds", session->watch.enqueue_seconds);
    else
        put_number(figures, "timer_floor_seconds", timer_floor_seconds());
    const struct samples *rates = &session->watch.clock_rates;
    if (rates->count)
        put_number(figures, "clock_hz", median_of(rates->kept, rates->kept_count));
}

/* Leaves no trace unless the median is at least `least_seconds`. */
static bool time_alone(struct session *session, const struct stopping_rule *rule,
                       double least_seconds, json_t *figures)
{
    struct samples samples = {0};
    struct interference_baseline before = interference_baseline_now(session->problem);
    bool fine = stopwatch_sample(&session->watch, rule, &samples);
    if (fine && samples.interval.median >= least_seconds) {
        session->watch.estimate = samples.interval.median;
        fine = warn_of_interference(&session->watch, &samples, &before);
        put_samples(figures, &samples);
        put_work(figures, session);
    }
    interference_baseline_free(&before);
    samples_free(&samples);
    return fine;
}

static bool time_transfers(struct session *session, const struct case_request *request,
                           enum transfer transfer, const char *key, json_t *figures)
{
    struct stopping_rule rule = rule_of(request);
    rule.max_time =
        (transfer == ROUND_TRIP ? TRANSFER_SHARE : ONE_WAY_SHARE) * request->timing.max_time;
    rule.min_time = 0;
    struct samples samples = {0};
    const bool fine = stopwatch_sample_transfers(&session->watch, transfer, &rule, &samples);
    if (fine)
        put_times(figures, key, &samples);
    samples_free(&samples);
    return fine;
}

static bool time_with_transfers(struct session *session, const struct case_request *request,
                                json_t *figures)
{
    struct problem *problem = session->problem;
    put_number(figures, "transfer_bytes", (double)buffers_transfer_bytes(problem));
    if (problem->cannot_pin && request->transfer_memory == TRANSFER_PINNED)
        problem_warn(problem, WARNING_UNPINNED);
    /* An upload would repair an input that the timed calls had changed. */
    return verify_nothing_else_touched(problem) &&
           time_transfers(session, request, ROUND_TRIP, "with_transfers_seconds", figures) &&
           time_transfers(session, request, DOWNLOAD, "download_seconds", figures) &&
           time_transfers(session, request, UPLOAD, "upload_seconds", figures);
}

/* Where one call uses up max-time, the one sample is also the call that is verified again. Gives
 * no figures if only the first call was slow. */
static bool measure_slow_call(struct session *session, struct stopping_rule rule, json_t *figures)
{
    const double max_time = rule.max_time;
    rule.max_time = 0;
    return poison_outputs(session->problem) && time_alone(session, &rule, max_time, figures) &&
           monitor_last_call(&session->monitor);
}

static bool start_watch(struct session *session, const struct case_request *request)
{
    return stopwatch_start(&session->watch, &session->monitor, request, session->first_run_seconds);
}

static bool measure(struct session *session, const struct case_request *request, json_t *figures)
{
    struct problem *problem = session->problem;
    const struct stopping_rule rule = rule_of(request);
    const bool gpu = problem->device->gpu;
    if (request->timing.first_run_limit > 0 &&
        session->first_run_seconds > request->timing.first_run_limit) {
        struct samples samples = {0};
        samples_add(&samples, session->first_run_seconds);
        samples.interval = (struct interval){samples.min, NAN, NAN};
        put_samples(figures, &samples);
        put_work(figures, session);
        samples_free(&samples);
        return true;
    }
    if (!verify_rearm(problem, GUARD_TINY) || !start_watch(session, request))
        return false;
    const bool seems_slow =
        !gpu && session->first_run_seconds > fmax(2 * rule.max_time, SLOW_CALL_SECONDS);
    if (seems_slow && !measure_slow_call(session, rule, figures))
        return false;
    const bool slow = json_object_size(figures) > 0;
    if (!slow && !time_alone(session, &rule, 0, figures))
        return false;
    struct output_monitor *monitor = &session->monitor;
    const double patience = EXTRA_CALLS_SHARE * request->timing.max_time;
    if (!request->timing.is_brief &&
        (!monitor_more_calls(monitor, session->watch.estimate, patience) ||
         (gpu && request->transfer_memory != TRANSFER_NONE &&
          !time_with_transfers(session, request, figures))))
        return false;
    if (!probes_take(&session->watch, request, figures) ||
        (!slow && !request->timing.is_brief && !session_count_threads(session)))
        return false;
    return slow || (!gpu && monitor_has_seen_last_call(monitor) ? monitor_last_call(monitor)
                                                                : session_verify_again(session));
}

json_t *serve_measure(struct session *session, const struct request *request)
{
    json_t *figures = json_object();
    /* The perturbation test has as long to compile as this first call takes. */
    session->needs_new_state = !request->one.timing.is_brief;
    const bool fine =
        session_open(session, &request->one) && measure(session, &request->one, figures);
    if (session->threads_worked)
        put_integer(figures, "threads_worked", session->threads_worked);
    json_t *reply = session_close(session);
    if (fine)
        json_object_update(reply, figures);
    json_decref(figures);
    return reply;
}

/* The other worker is about to be timed on the same cores. */
static json_t *go_quiet(struct session *session, bool fine)
{
    if (!fine)
        return session_close(session);
    if (!session->problem->device->gpu)
        threads_settle();
    return problem_reply(session->problem);
}

json_t *serve_hold(struct session *session, const struct request *request)
{
    return go_quiet(session,
                    session_open(session, &request->one) && start_watch(session, &request->one));
}

json_t *serve_burst(struct session *session, const struct request *request)
{
    const double seconds = request->one.timing.max_time;
    const struct stopping_rule rule = {.min_time = seconds, .max_time = seconds};
    struct samples samples = {0};
    json_t *reply = go_quiet(session, stopwatch_sample(&session->watch, &rule, &samples));
    if (samples.count)
        put_times(reply, "seconds", &samples);
    samples_free(&samples);
    return reply;
}

json_t *serve_release(struct session *session, const struct request *request)
{
    (void)request;
    session_verify_again(session);
    return session_close(session);
}
