#include "planning.h"

/* Each case's shard, as a digit. */
static void assert_shards(const char *text, size_t count, const char *expected)
{
    struct plan *plan = plan_of(text);
    size_t *shards = plan_shards(plan, count);
    char *digits = allocate_zeroed(plan->case_count + 1, 1);
    for (size_t i = 0; i < plan->case_count; i++)
        digits[i] = (char)('0' + shards[i]);
    assert_string_equal(digits, expected);
    free(digits);
    free(shards);
    plan_free(plan);
}

static void a_size_keeps_its_variants_threads_and_tunables(void **state)
{
    (void)state;
    assert_shards(MM "variants = cpu/blas, gpu/tiled\nn = 1..4\nthreads = 1, 2\nblock = 32, 64", 3,
                  "0000111122220000");
    assert_shards(MM "n = 1, 2", 9, "00001111");
    assert_shards(MM "n = 1, 2", 1, "00000000");
}

static void a_key_that_a_baseline_binds_does_not_divide(void **state)
{
    (void)state;
    assert_shards(MM "variants = gpu/lib\nprecision = f32, f64\nn = 1..3\n"
                     "baseline = gpu/lib precision=f64",
                  6, "012012");
    assert_shards(MM "variants = gpu/lib\nn = 1..3\nbaseline = gpu/lib n=1", 3, "000");
}

static void a_baseline_in_another_experiment_stays_with_its_cases(void **state)
{
    (void)state;
    assert_shards(ONE "n = 3, 2, 1\nbaseline = b:gpu/lib\n"
                      "[experiment b]\nplugin = mm\nvariants = gpu/lib\nn = 1..4\n"
                      "[experiment c]\nplugin = one\nn = 2\nbaseline = a:cpu/only",
                  4, "10220130");
}

static void searches_and_rounds_weigh_more(void **state)
{
    (void)state;
    assert_shards(ONE "n = 1..6\n[experiment b]\nplugin = mm\nvariants = gpu/tiled\n"
                      "tune.block = 32, 64",
                  2, "1111110");
    assert_shards(ONE "n = 1..4\n[experiment b]\nplugin = one\nrun-rounds = 2", 2, "11010");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_size_keeps_its_variants_threads_and_tunables),
        cmocka_unit_test(a_key_that_a_baseline_binds_does_not_divide),
        cmocka_unit_test(a_baseline_in_another_experiment_stays_with_its_cases),
        cmocka_unit_test(searches_and_rounds_weigh_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
