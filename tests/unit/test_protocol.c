/* What crosses between the two programs arrives as it was sent. */
#include "unit.h"

#include "protocol/metrics.h"
#include "protocol/request.h"
#include "util/json.h"

static json_t *over_the_wire(const struct request *request)
{
    json_t *sent = request_encode(request);
    char *line = json_dumps(sent, JSON_COMPACT);
    json_t *received = json_loads(line, 0, NULL);
    free(line);
    json_decref(sent);
    return received;
}

static void every_field_of_a_request_arrives(void **state)
{
    (void)state;
    json_t *params = json_pack("{si}", "n", 7), *tuning = json_pack("{sf}", "x", 0.1);
    /* By position, so that the compiler asks for a value for each new member. */
    // clang-format off
    const struct request sent = {
        REQUEST_BURST,
        {"gpu/a", params, tuning, UINT64_C(1) << 53, true, UINT64_C(1) << 62, {PERFLAB_OPENCL, 2},
         90, 132, 3, true, true, true, true, 33, STUDY_TERMS, true, true,
         {4.5, 0.1, 0.01, 11, 1e-7, 0.5, true, true, true, true, 78, true},
         {LEVEL_REAL_INPUTS, 2e-6, 77, 1.5, true, true}},
        {true, {PERFLAB_OPENCL, 4}, 5, true},
        {"matrix", "/a b/\u00e9.mtx"},
        NULL,
        12};
    // clang-format on
    json_t *message = over_the_wire(&sent);
    const struct request got = request_decode(message);
    assert_int_equal(got.kind, REQUEST_BURST);
    assert_string_equal(got.one.variant, "gpu/a");
    assert_int_equal(got.one.spills_below, 33);
    assert_true(got.one.is_signed_draw && got.one.compiles_ahead);
    assert_true(json_equal(got.one.params, params) && json_equal(got.one.tuning, tuning));
    assert_true(got.one.seed == sent.one.seed && got.one.max_memory == sent.one.max_memory);
    assert_true(got.one.gpu.index == 2 && got.one.capability == 90 && got.one.threads == 3);
    assert_int_equal(got.one.gpu.backend, PERFLAB_OPENCL);
    assert_int_equal(got.one.multiprocessors, 132);
    assert_true(got.one.hot && got.one.transfer_memory == TRANSFER_PAGEABLE && got.one.searching &&
                got.one.may_patch && got.one.may_sample);
    assert_true(got.one.studies == STUDY_TERMS && got.number == 12);
    const struct timing_request *timing = &got.one.timing;
    assert_true(timing->min_time == 4.5 && timing->max_time == 0.1 && timing->max_noise == 0.01);
    assert_true(timing->min_samples == 11 && timing->give_up_above == 1e-7);
    assert_true(timing->first_run_limit == 0.5 && timing->energy && timing->is_brief);
    assert_true(timing->is_baseline && timing->is_repeat && timing->works_off_stream);
    assert_int_equal(timing->verified_answer, 78);
    const struct perturbation_request *test = &got.one.perturbation;
    assert_true(test->level == LEVEL_REAL_INPUTS && test->call_seconds == 2e-6);
    assert_true(test->answer == 77 && test->call_limit == 1.5);
    assert_true(test->tests_verify && test->is_small_case);
    assert_true(got.device.gpu && got.device.address.index == 4 && got.device.threads == 5);
    assert_true(got.device.address.backend == PERFLAB_OPENCL && got.device.lists_opencl);
    assert_string_equal(got.file.param, "matrix");
    assert_string_equal(got.file.path, sent.file.path);
    json_decref(message);
    json_decref(params);
    json_decref(tuning);
}

static void every_ask_is_told_from_the_others(void **state)
{
    (void)state;
    for (enum request_kind kind = 0; kind < REQUEST_UNKNOWN; kind++) {
        json_t *message = over_the_wire(&(struct request){.kind = kind});
        assert_int_equal(request_decode(message).kind, kind);
        put_text(message, "kind", "later");
        assert_int_equal(request_decode(message).kind, REQUEST_UNKNOWN);
        json_decref(message);
    }
}

static void energy_keeps_its_released_place_and_other_metrics_share_one(void **state)
{
    (void)state;
    json_t *record = json_object();
    put_metric(record, METRIC_JOULES, 2);
    put_metric(record, "stalls", 3);
    put_metric(record, "unread", NAN);
    char *text = json_dumps(record, JSON_COMPACT);
    assert_string_equal(text, "{\"joules\":2.0,\"metrics\":{\"stalls\":3.0,\"unread\":null}}");
    assert_true(get_metric(record, METRIC_JOULES) == 2 && get_metric(record, "stalls") == 3);
    free(text);
    json_decref(record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_a_request_arrives),
        cmocka_unit_test(every_ask_is_told_from_the_others),
        cmocka_unit_test(energy_keeps_its_released_place_and_other_metrics_share_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
