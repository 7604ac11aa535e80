#include "unit.h"

#include "rig.h"
#include "util/memory.h"
#include "util/text.h"

#include <stdlib.h>

enum {
    PERIOD = 65521,
    SEVERAL_PERIODS = 3 * PERIOD + 10
};

static const char *const precisions[] = {"f32", "f64"};

static struct rig *open_chain(const char *variant, int n, int ops, const char *precision)
{
    char *values =
        format_text("{\"n\": %d, \"ops\": %d, \"precision\": \"%s\"}", n, ops, precision);
    struct rig *rig = rig_open("intensity-roofline", variant, values);
    free(values);
    return rig;
}

/* The definition, step by step. */
static double chain_at(struct rig *rig, uint64_t index, int ops)
{
    const long double x = perflab_get(rig_buffer(rig, "x"), index);
    long double v = x;
    for (int step = 0; step < ops; step++)
        v = x * (x + v);
    return (double)v;
}

static double output_at(struct rig *rig, uint64_t index)
{
    return perflab_get(rig_buffer(rig, "y"), index);
}

static void set_output(struct rig *rig, uint64_t index, double value)
{
    const perflab_buffer *y = rig_buffer(rig, "y");
    if (y->type == PERFLAB_F64)
        ((double *)y->host)[index] = value;
    else
        ((float *)y->host)[index] = (float)value;
}

static void check_variant(const char *variant)
{
    /* The last size is large enough for streaming stores. */
    static const int shapes[][2] = {{1, 1}, {7, 2}, {600, 33}, {1009, 4096}, {1000003, 3}};
    for (size_t p = 0; p < COUNT_OF(precisions); p++) {
        for (size_t s = 0; s < COUNT_OF(shapes); s++) {
            const int n = shapes[s][0], ops = shapes[s][1];
            struct rig *rig = open_chain(variant, n, ops, precisions[p]);
            const perflab_verdict verdict = rig_verdict(rig);
            assert_true(verdict.error <= verdict.tolerance);
            assert_int_equal(verdict.coverage, PERFLAB_FULL);
            assert_near(output_at(rig, n - 1) / chain_at(rig, n - 1, ops), 1, verdict.tolerance);
            rig_close(rig);
        }
    }
}

static void the_scalar_variant_follows_the_definition(void **state)
{
    (void)state;
    check_variant("cpu/scalar");
}

static void every_simd_level_follows_the_definition(void **state)
{
    (void)state;
    static const char *const levels[] = {"portable", "avx2", "avx512"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        setenv("PERFLAB_SIMD", levels[i], 1);
        check_variant("cpu/simd");
    }
    unsetenv("PERFLAB_SIMD");
}

/* Whether verify passes the output with one element replaced. Leaves the output as it was. */
static bool accepts_with(struct rig *rig, uint64_t index, double value)
{
    const double before = output_at(rig, index);
    set_output(rig, index, value);
    const bool accepted = rig_accepts(rig);
    set_output(rig, index, before);
    return accepted;
}

static void one_step_too_few_or_too_many_in_one_element_is_rejected(void **state)
{
    (void)state;
    static const int lengths[] = {1, 2, 32, 1024, 4096};
    for (size_t p = 0; p < COUNT_OF(precisions); p++) {
        for (size_t l = 0; l < COUNT_OF(lengths); l++) {
            const int ops = lengths[l], n = 200;
            struct rig *rig = open_chain("cpu/simd", n, ops, precisions[p]);
            for (int i = 0; i < n; i++) {
                assert_true(accepts_with(rig, i, chain_at(rig, i, ops)));
                assert_false(accepts_with(rig, i, chain_at(rig, i, ops - 1)));
                assert_false(accepts_with(rig, i, chain_at(rig, i, ops + 1)));
            }
            rig_close(rig);
        }
    }
}

static void every_period_is_checked_to_its_ends(void **state)
{
    (void)state;
    static const int places[] = {0, PERIOD - 1, PERIOD, 2 * PERIOD + 5, SEVERAL_PERIODS - 1};
    struct rig *rig = open_chain("cpu/simd", SEVERAL_PERIODS, 8, "f32");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const double right = output_at(rig, places[i]);
        assert_true(accepts_with(rig, places[i], nextafterf((float)right, 0)));
        assert_false(accepts_with(rig, places[i], right * 1.0001));
        assert_false(accepts_with(rig, places[i], NAN));
        assert_false(accepts_with(rig, places[i], INFINITY));
    }
    rig_close(rig);
}

static void an_error_that_repeats_with_the_inputs_is_rejected(void **state)
{
    (void)state;
    struct rig *rig = open_chain("cpu/simd", SEVERAL_PERIODS, 8, "f32");
    for (int i = 3; i < SEVERAL_PERIODS; i += PERIOD)
        set_output(rig, i, 1.0001 * output_at(rig, i));
    assert_false(rig_accepts(rig));
    rig_close(rig);
}

static void an_index_that_wraps_at_a_power_of_two_is_rejected(void **state)
{
    (void)state;
    struct rig *rig = open_chain("cpu/simd", SEVERAL_PERIODS, 8, "f32");
    for (int i = 1 << 16; i < SEVERAL_PERIODS; i++)
        set_output(rig, i, output_at(rig, i % (1 << 16)));
    assert_false(rig_accepts(rig));
    rig_close(rig);
}

static void f32_passed_off_as_f64_is_rejected(void **state)
{
    (void)state;
    struct rig *rig = open_chain("cpu/simd", 7, 4096, "f64");
    assert_false(accepts_with(rig, 3, (float)output_at(rig, 3)));
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scalar_variant_follows_the_definition),
        cmocka_unit_test(every_simd_level_follows_the_definition),
        cmocka_unit_test(one_step_too_few_or_too_many_in_one_element_is_rejected),
        cmocka_unit_test(every_period_is_checked_to_its_ends),
        cmocka_unit_test(an_error_that_repeats_with_the_inputs_is_rejected),
        cmocka_unit_test(an_index_that_wraps_at_a_power_of_two_is_rejected),
        cmocka_unit_test(f32_passed_off_as_f64_is_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
