/* The worker's GPU path on a pretend GPU, whose memory is the host's and whose clock counts calls
 * and copied bytes. It tests the bookkeeping; the CUDA behind it needs the [gpu] tests. */
#include "unit.h"

#include "supervisor/worker_process.h"
#include "util/json.h"
#include "worker/check/poison.h"
#include "worker/device/backends.h"
#include "worker/engines/engines.h"
#include "worker/serve.h"

#define CALL_SECONDS 1e-5
#define BYTE_SECONDS 1e-9

enum {
    COUNT = 1000
};

static struct {
    double clock, lost_share;
    unsigned queue_depth; /* more calls than this behind the gate make it expire */
    bool works_off_stream, changes_mirror, forgets_fill;
    uint64_t free_bytes;
    int setups, allocations, pins;
} pretend;

static uint64_t pretend_free_bytes(void)
{
    return pretend.free_bytes;
}

static void *pretend_allocate(size_t bytes)
{
    pretend.allocations++;
    return device_cpu()->allocate(bytes);
}

static void pretend_release(void *memory, size_t bytes)
{
    pretend.allocations--;
    device_cpu()->release(memory, bytes);
}

static bool pretend_copy(void *to, const void *from, size_t bytes)
{
    pretend.clock += BYTE_SECONDS * (double)bytes;
    return device_cpu()->copy(to, from, bytes);
}

static bool pretend_time(const struct timed_work *work, struct timing *timing)
{
    pretend.clock = 0;
    for (unsigned i = 0; i < work->repeats; i++)
        if (!work->call(work->context))
            return false;
    const bool expired = work->mode == TIMING_GATED && work->repeats > pretend.queue_depth;
    *timing = (struct timing){.seconds = expired ? 1 : pretend.clock, .gate_expired = expired};
    return true;
}

static bool pretend_pin(void *memory, size_t bytes)
{
    pretend.pins++;
    return memory && bytes;
}

static void pretend_unpin(void *memory)
{
    pretend.pins -= memory != NULL;
}

static bool pretend_finds_off_stream_work(const struct timed_work *work, const struct span *outputs,
                                          size_t count, bool *found)
{
    *found = pretend.works_off_stream;
    return outputs && count && work->call(work->context) && work->restore(work->context) &&
           work->call(work->context);
}

static double pretend_lost_share(void)
{
    return pretend.lost_share;
}

static void pretend_forget_cache_hints(void)
{
}

static void *pretend_use_stream(uint32_t variant_flags)
{
    (void)variant_flags;
    return NULL;
}

static const struct device *open_pretend_gpu(int index)
{
    static const struct gpu_extension extension = {.facts = {.name = "pretend", .cache_bytes = 1},
                                                   .pin = pretend_pin,
                                                   .unpin = pretend_unpin,
                                                   .use_stream = pretend_use_stream,
                                                   .lost_share = pretend_lost_share,
                                                   .forget_cache_hints = pretend_forget_cache_hints,
                                                   .finds_off_stream_work =
                                                       pretend_finds_off_stream_work};
    static struct device gpu;
    gpu = *device_cpu();
    gpu.free_bytes = pretend_free_bytes;
    gpu.allocate = pretend_allocate;
    gpu.release = pretend_release;
    gpu.copy = pretend_copy;
    gpu.time = pretend_time;
    gpu.gpu = &extension;
    return index == 0 ? &gpu : NULL;
}

/* y = a + x + g, where a is resident and g is generated; with `adds`, y is in-out and gains it. */
struct sum {
    perflab_buffer *a, *x, *g, *y;
    bool adds;
};

static perflab_status setup(perflab_case *c)
{
    struct sum *sum = c->problem = perflab_keep(c, sizeof *sum);
    pretend.setups++;
    sum->adds = perflab_int(c, "adds");
    sum->a = perflab_declare(c, "a", PERFLAB_F64, COUNT, PERFLAB_INPUT | PERFLAB_RESIDENT);
    sum->x = perflab_declare(c, "x", PERFLAB_F64, COUNT, PERFLAB_INPUT);
    sum->g = perflab_declare(c, "g", PERFLAB_F64, COUNT, PERFLAB_GENERATED);
    sum->y =
        perflab_declare(c, "y", PERFLAB_F64, COUNT, sum->adds ? PERFLAB_IN_OUT : PERFLAB_OUTPUT);
    PERFLAB_TRY(perflab_allocate(c));
    if (pretend.forgets_fill)
        return PERFLAB_OK;
    perflab_fill(c, sum->a, 1, 2);
    perflab_fill(c, sum->x, 1, 2);
    perflab_fill(c, sum->y, 1, 2);
    return PERFLAB_OK;
}

static perflab_status run(perflab_case *c)
{
    const struct sum *sum = c->problem;
    double *a = perflab_data(c, sum->a);
    const double *x = perflab_data(c, sum->x);
    double *g = perflab_data(c, sum->g);
    double *y = perflab_data(c, sum->y);
    if (sum->adds && y[0] >= 2)
        return perflab_fail(c, "y was not restored");
    for (int i = 0; i < COUNT; i++) {
        g[i] = i;
        y[i] = (sum->adds ? y[i] : 0) + (a[i] + x[i] + g[i]);
    }
    a[0] += pretend.changes_mirror;
    pretend.clock += CALL_SECONDS;
    return PERFLAB_OK;
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const struct sum *sum = c->problem;
    double reference[COUNT];
    for (int i = 0; i < COUNT; i++)
        reference[i] = (sum->adds ? ((const double *)sum->y->initial)[i] : 0) +
                       (perflab_get(sum->a, i) + perflab_get(sum->x, i) + perflab_get(sum->g, i));
    *verdict =
        (perflab_verdict){perflab_error(c, sum->y, reference, PERFLAB_MAX_ABS), 0, PERFLAB_FULL};
    return PERFLAB_OK;
}

static perflab_variant variants[] = {{.name = "gpu/sum"}, {.name = "cpu/sum"}};
static const struct loaded_plugin loaded = {
    .plugin = {.name = "sum", .setup = setup, .run_cpu = run, .run_gpu = run, .verify = verify},
    .variants = variants,
    .variant_count = 2};
static struct session session;
static json_t *reply;

static void measure(const char *variant, bool hot, bool adds)
{
    const struct request request = {
        REQUEST_MEASURE,
        .one = {.variant = variant,
                .params = json_pack("{si}", "adds", adds),
                .threads = 1,
                .hot = hot,
                .timing = {.max_time = 0.01, .max_noise = 0.01, .min_samples = 10}}};
    json_decref(reply);
    reply = serve_measure(&session, &request);
    json_decref(request.one.params);
}

static double median(const char *key)
{
    assert_string_equal(get_text(reply, "status"), "ok");
    return get_number(json_object_get(reply, key), "median");
}

static const char *first_warning(void)
{
    return json_string_value(json_array_get(json_object_get(reply, "warnings"), 0));
}

static int begin(void **state)
{
    (void)state;
    memset(&pretend, 0, sizeof pretend);
    backends[PERFLAB_CUDA].open = open_pretend_gpu;
    pretend.queue_depth = 1000;
    pretend.free_bytes = 1 << 30;
    session = (struct session){.loaded = &loaded};
    return 0;
}

/* Fails the test if anything is still allocated or pinned. */
static int end(void **state)
{
    (void)state;
    session_free(&session);
    json_decref(reply);
    reply = NULL;
    return pretend.allocations != 0 || pretend.pins != 0;
}

static void timed_transfers_leave_out_resident_and_generated_buffers(void **state)
{
    (void)state;
    measure("gpu/sum", false, false);
    assert_near(median("seconds"), CALL_SECONDS, 1e-12);
    assert_near(get_number(reply, "transfer_bytes"), 2 * 8 * COUNT, 0);
    assert_near(median("with_transfers_seconds"), CALL_SECONDS + 2 * 8 * COUNT * BYTE_SECONDS,
                1e-12);
}

static void in_out_data_is_restored_outside_the_interval_and_never_batched(void **state)
{
    (void)state;
    measure("gpu/sum", true, true);
    assert_near(median("seconds"), CALL_SECONDS, 1e-12);
    assert_int_equal(get_integer(reply, "calls_per_sample"), 1);
    assert_near(get_number(reply, "copy_share"), 2.0 / 5, 1e-15);
    assert_near(median("with_transfers_seconds"), CALL_SECONDS + 3 * 8 * COUNT * BYTE_SECONDS,
                1e-12);
    measure("cpu/sum", true, true);
    assert_true(median("seconds") > 0);
}

static void variants_share_a_problem_and_a_repeat_is_a_warm_start(void **state)
{
    (void)state;
    measure("cpu/sum", false, false);
    measure("gpu/sum", false, false);
    assert_false(get_flag(reply, "warm_start"));
    measure("gpu/sum", true, false);
    assert_true(get_flag(reply, "warm_start"));
    assert_int_equal(pretend.setups, 1);
}

static void a_batch_shrinks_to_what_the_queue_holds(void **state)
{
    (void)state;
    pretend.queue_depth = 20;
    measure("gpu/sum", true, false);
    assert_near(median("seconds"), CALL_SECONDS, 1e-12);
    assert_in_range(get_integer(reply, "calls_per_sample"), 2, 20);
    assert_false(text_equal(first_warning(), "synchronises"));
}

static void an_expired_gate_gives_a_warning_and_no_sample(void **state)
{
    (void)state;
    pretend.queue_depth = 0;
    measure("gpu/sum", false, false);
    assert_near(median("seconds"), CALL_SECONDS, 1e-12);
    assert_string_equal(first_warning(), "synchronises");
}

static void off_stream_work_gives_a_warning(void **state)
{
    (void)state;
    pretend.works_off_stream = true;
    measure("gpu/sum", false, false);
    assert_string_equal(first_warning(), "other-stream");
}

static void a_gpu_that_another_process_uses_gives_a_warning(void **state)
{
    (void)state;
    measure("gpu/sum", false, false);
    assert_false(reply_warns(reply, "shared-gpu"));
    pretend.lost_share = 0.4;
    measure("gpu/sum", false, false);
    assert_true(reply_warns(reply, "shared-gpu"));
}

static void inputs_of_zeros_give_every_variant_a_warning(void **state)
{
    (void)state;
    pretend.forgets_fill = true;
    measure("cpu/sum", false, false);
    measure("gpu/sum", false, false);
    assert_non_null(strstr(first_warning(), "all zero"));
}

static void an_input_changed_only_on_the_device_is_wrong(void **state)
{
    (void)state;
    pretend.changes_mirror = true;
    measure("gpu/sum", false, false);
    assert_string_equal(get_text(reply, "status"), "wrong");
    assert_string_equal(get_text(reply, "message"), "changed its input a");
    assert_null(json_object_get(reply, "seconds"));
}

static void a_problem_too_large_for_the_gpu_still_serves_the_cpu(void **state)
{
    (void)state;
    pretend.free_bytes = 1000;
    for (int turn = 0; turn < 2; turn++) {
        measure("gpu/sum", false, false);
        assert_string_equal(get_text(reply, "status"), "skipped");
        assert_non_null(strstr(get_text(reply, "message"), "needs 32000 bytes"));
        assert_non_null(strstr(get_text(reply, "message"), "GPU memory; 950 "));
        assert_int_equal(pretend.allocations, 0);
        measure("cpu/sum", false, false);
        assert_true(median("seconds") > 0);
    }
}

/* An engine whose calls leave the buffers alone: the answer appears only when it is collected. */
static struct {
    int staged, ran;
} own;

static perflab_status stage_slowly(perflab_case *c)
{
    (void)c;
    own.staged = own.ran + 1;
    pretend.clock += 1;
    return PERFLAB_OK;
}

static perflab_status run_staged(perflab_case *c)
{
    pretend.clock += CALL_SECONDS;
    return ++own.ran == own.staged ? PERFLAB_OK : perflab_fail(c, "the call was not staged");
}

static void an_engine_stages_and_collects_each_call_off_the_clock(void **state)
{
    (void)state;
    struct engine engine = plugin_engine;
    engine.stage = stage_slowly;
    engine.run = run_staged;
    engine.collect = run;
    const struct case_request request = {.variant = "gpu/sum",
                                         .params = json_pack("{si}", "adds", 0),
                                         .hot = true,
                                         .timing.max_time = 1};
    assert_true(session_enter(&session, &request));
    struct problem *problem = session.problem;
    assert_true(problem_choose(problem, &(struct variant_choice){variants, .engine = &engine}));
    assert_true(problem_prepare(problem) && poison_outputs(problem) && problem_run(problem));
    assert_true(monitor_first_call(&session.monitor, problem, 1, 0));
    assert_true(stopwatch_start(&session.watch, &session.monitor, &request, 0));
    assert_near(session.watch.estimate, CALL_SECONDS, 1e-12);
    assert_int_equal(session.watch.batch, 1);
    assert_true(session_verify_again(&session));
    json_decref(session_close(&session));
    json_decref(request.params);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_engine_stages_and_collects_each_call_off_the_clock),
        TEST(timed_transfers_leave_out_resident_and_generated_buffers),
        TEST(in_out_data_is_restored_outside_the_interval_and_never_batched),
        TEST(variants_share_a_problem_and_a_repeat_is_a_warm_start),
        TEST(a_batch_shrinks_to_what_the_queue_holds),
        TEST(an_expired_gate_gives_a_warning_and_no_sample),
        TEST(off_stream_work_gives_a_warning),
        TEST(a_gpu_that_another_process_uses_gives_a_warning),
        TEST(inputs_of_zeros_give_every_variant_a_warning),
        TEST(an_input_changed_only_on_the_device_is_wrong),
        TEST(a_problem_too_large_for_the_gpu_still_serves_the_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
