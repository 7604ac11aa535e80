#include "unit.h"

#include "results/ceiling.h"
#include "util/stats.h"

#include <stdlib.h>

static void sign_test_ranks_match_the_binomial_table(void **state)
{
    (void)state;
    double values[100];
    for (int i = 0; i < 100; i++)
        values[i] = i + 1;
    assert_true(isnan(interval_of_independent(values, 5).low));
    const int counts[] = {6, 10, 20, 100};
    const int ranks[] = {1, 2, 6, 40};
    for (int i = 0; i < 4; i++) {
        const struct interval interval = interval_of_independent(values, counts[i]);
        assert_near(interval.median, (counts[i] + 1) / 2.0, 0);
        assert_near(interval.low, ranks[i], 0);
        assert_near(interval.high, counts[i] + 1 - ranks[i], 0);
    }
}

static void a_series_needs_ten_samples(void **state)
{
    (void)state;
    const double samples[] = {3, 1, 2, 5, 4, 9, 8, 7, 6, 10};
    assert_near(interval_of_series(samples, 9).median, 5, 0);
    assert_true(isnan(interval_noise(interval_of_series(samples, 9))));
    assert_near(interval_of_series(samples, 10).low, 2, 0);
}

static void blocks_cover_a_correlated_series_where_single_samples_do_not(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    int by_blocks = 0;
    int by_samples = 0;
    for (int trial = 0; trial < 400; trial++) {
        double samples[1000];
        double level = 0;
        for (int i = 0; i < 1000; i++)
            samples[i] = level = 0.9 * level + erand48(seed) - 0.5;
        const struct interval blocks = interval_of_series(samples, 1000);
        const struct interval single = interval_of_independent(samples, 1000);
        by_blocks += blocks.low <= 0 && 0 <= blocks.high;
        by_samples += single.low <= 0 && 0 <= single.high;
    }
    assert_in_range(by_blocks, 368, 400);
    assert_in_range(by_samples, 0, 240);
}

static void a_ratio_spans_the_opposite_ends(void **state)
{
    (void)state;
    const struct interval ratio =
        interval_ratio((struct interval){10, 8, 12}, (struct interval){2, 1, 4});
    assert_near(ratio.median, 5, 0);
    assert_near(ratio.low, 2, 0);
    assert_near(ratio.high, 12, 0);
}

static void the_memory_roof_follows_the_mix_of_reads_and_writes(void **state)
{
    (void)state;
    const struct ceiling ceiling = {.bytes_per_s = 10, .peak_bytes_per_s = 20};
    const double shares[] = {1, 0, 0.5, NAN};
    const double least_seconds[] = {10, 5, 7.5, 10};
    for (int i = 0; i < 4; i++)
        assert_near(roof_of(&ceiling, (struct work){100, 0, "", shares[i]}, 1).share,
                    least_seconds[i], 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sign_test_ranks_match_the_binomial_table),
        cmocka_unit_test(a_series_needs_ten_samples),
        cmocka_unit_test(blocks_cover_a_correlated_series_where_single_samples_do_not),
        cmocka_unit_test(the_memory_roof_follows_the_mix_of_reads_and_writes),
        cmocka_unit_test(a_ratio_spans_the_opposite_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
