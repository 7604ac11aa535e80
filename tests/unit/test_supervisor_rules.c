/* The supervisor's policies, on made-up replies and times. */
#include "unit.h"

#include "protocol/warning_codes.h"
#include "supervisor/isolation.h"
#include "supervisor/stream_rules.h"
#include "supervisor/thread_counts.h"

static json_t *reply;

static json_t *ok_with(const char *warning)
{
    json_decref(reply);
    reply = reply_new(STATUS_OK, "");
    json_object_set_new(reply, "warnings", json_array());
    if (warning)
        reply_add_warning(reply, warning);
    return reply;
}

static json_t *timed(double seconds, double enqueue_seconds, const char *warning)
{
    json_object_update_new(ok_with(warning), json_pack("{s{sf} sf}", "seconds", "median", seconds,
                                                       "enqueue_seconds", enqueue_seconds));
    return reply;
}

static void a_worker_is_replaced_after_what_outlives_a_case(void **state)
{
    (void)state;
    assert_false(reply_taints_worker(ok_with(NULL)));
    assert_true(reply_taints_worker(ok_with(WARNING_FP_MODE)));
    reply_put_status(ok_with(NULL), STATUS_SKIPPED);
    assert_false(reply_taints_worker(reply));
    reply_put_status(reply, STATUS_WRONG);
    assert_true(reply_taints_worker(reply));
    assert_true(test_taints_worker(ok_with(WARNING_STALE_ANSWER)));
    assert_false(test_taints_worker(ok_with(WARNING_LOOSE_VERIFY)));
}

static void a_fresh_worker_is_started_where_it_is_cheap_or_needed(void **state)
{
    (void)state;
    struct experiment experiment = {.settings.max_time = 1, .first_case = 4, .case_count = 6};
    struct variant_info cpu = {0}, gpu = {.gpu = true};
    const struct plan_case first = {.experiment = &experiment, .variant = &cpu};
    const struct plan_case later = {.experiment = &experiment, .variant = &gpu, .problem = 1};
    const struct worker cheap = {.renewal_seconds = 0.04}, costly = {.renewal_seconds = 0.06};
    const struct worker with_gpu = {.renewal_seconds = NAN};
    assert_true(case_needs_fresh_worker(&cheap, &later, &first));
    assert_false(case_needs_fresh_worker(&cheap, &first, &first));
    assert_false(case_needs_fresh_worker(&costly, &later, &first));
    assert_true(case_needs_fresh_worker(&costly, NULL, &first));
    assert_false(case_needs_fresh_worker(
        &cheap, NULL, &(struct plan_case){.variant = &(struct variant_info){.gpu = true}}));
    assert_false(case_needs_fresh_worker(&with_gpu, &later, &first));

    assert_true(test_needs_fresh_worker(&cheap, &later, false, false, ok_with(NULL)));
    assert_false(test_needs_fresh_worker(&with_gpu, &later, false, false, reply));
    assert_true(test_needs_fresh_worker(&with_gpu, &first, true, false, reply));
    assert_false(test_needs_fresh_worker(&cheap, &later, true, false, reply));
    assert_true(test_needs_fresh_worker(&with_gpu, &first, false, true, reply));
    assert_false(test_needs_fresh_worker(&with_gpu, &later, false, true, reply));
    json_object_set_new(reply, "changed_statics", json_true());
    assert_true(test_needs_fresh_worker(&with_gpu, &later, false, false, reply));

    assert_true(problem_needs_cold_start(10, &later));
    assert_false(problem_needs_cold_start(8, &later));
    assert_false(problem_needs_cold_start(10, &first));
}

static void a_call_is_traced_if_it_is_short_or_the_host_is_slower(void **state)
{
    (void)state;
    assert_true(needs_trace(timed(1e-3, 1e-5, NULL)));
    assert_false(needs_trace(timed(1e-2, 1e-5, NULL)));
    assert_true(needs_trace(timed(1e-2, 2e-2, NULL)));
    assert_true(needs_trace(timed(1e-2, 1e-5, WARNING_SYNCHRONISES)));
}

static void host_time_is_work_unless_launches_or_a_shared_gpu_explain_it(void **state)
{
    (void)state;
    weigh_host_time(timed(1e-5, 1e-3, NULL), 1, false);
    assert_true(reply_warns(reply, WARNING_HOST_WORK));
    weigh_host_time(timed(1e-5, 1e-3, NULL), 100, false);
    assert_false(reply_warns(reply, WARNING_HOST_WORK));
    weigh_host_time(timed(1e-5, 1e-3, WARNING_SHARED_GPU), 1, false);
    assert_false(reply_warns(reply, WARNING_HOST_WORK));
    weigh_host_time(timed(1e-2, 1e-3, WARNING_SYNCHRONISES), 10, false);
    assert_true(reply_warns(reply, WARNING_SYNCHRONISES));
    weigh_host_time(reply, 1000, false);
    assert_false(reply_warns(reply, WARNING_SYNCHRONISES));
}

/* Work that divides evenly, a cost for each extra thread, and one for having any. */
struct machine {
    double work, each_thread, any_threads;
    unsigned tried; /* the counts, which are powers of two */
};

static double time_on(void *context, int threads)
{
    struct machine *machine = context;
    machine->tried |= (unsigned)threads;
    return machine->work / threads + machine->each_thread * (threads - 1) +
           machine->any_threads * (threads > 1);
}

static unsigned counts_tried(int start, struct machine machine)
{
    try_thread_counts(start, 16, time_on, &machine);
    return machine.tried;
}

static void thread_counts_are_tried_until_they_clearly_lose(void **state)
{
    (void)state;
    assert_int_equal(counts_tried(16, (struct machine){.work = 1}), 16 | 8);
    assert_int_equal(counts_tried(2, (struct machine){.work = 1}), 1 | 2 | 4 | 8 | 16);
    assert_int_equal(counts_tried(16, (struct machine){.work = 1, .each_thread = 0.1}),
                     16 | 8 | 4 | 2 | 1);
    /* A short call also gets one thread, though halving loses at once. */
    assert_int_equal(counts_tried(16, (struct machine){.work = 1e-4, .any_threads = 1e-5}),
                     16 | 8 | 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_is_replaced_after_what_outlives_a_case),
        cmocka_unit_test(a_fresh_worker_is_started_where_it_is_cheap_or_needed),
        cmocka_unit_test(a_call_is_traced_if_it_is_short_or_the_host_is_slower),
        cmocka_unit_test(host_time_is_work_unless_launches_or_a_shared_gpu_explain_it),
        cmocka_unit_test(thread_counts_are_tried_until_they_clearly_lose),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    json_decref(reply);
    return failed;
}
