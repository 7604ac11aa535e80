#include "unit.h"

#include "util/stats.h"

#include <stdlib.h>

enum {
    TRIALS = 4000,
    MOST_ROUNDS = 12
};

static void draw_times(double *times, size_t count, unsigned short seed[3])
{
    for (size_t i = 0; i < count; i++) {
        const double radius = sqrt(-2 * log(1 - erand48(seed)));
        times[i] = exp(0.2 * radius * cos(2 * M_PI * erand48(seed)));
    }
}

/* 93.5% is four standard errors under 95%; an interval that always holds says nothing. */
static void assert_coverage(int held)
{
    assert_in_range(held, TRIALS * 935 / 1000, TRIALS * 995 / 1000);
}

static void rounds_hold_the_true_median_19_times_in_20(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    for (size_t count = 2; count <= MOST_ROUNDS; count++) {
        int held = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double times[MOST_ROUNDS];
            draw_times(times, count, seed);
            const struct interval interval = interval_of_rounds(times, count);
            held += interval.low <= 1 && 1 <= interval.high;
        }
        assert_coverage(held);
    }
}

static void a_change_holds_the_true_ratio_19_times_in_20(void **state)
{
    (void)state;
    static const size_t counts[][2] = {{2, 2}, {2, 8}, {3, 3}, {3, 5}, {4, 4}, {5, 5}, {12, 7}};
    unsigned short seed[3] = {4, 5, 6};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        int held = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double above[MOST_ROUNDS];
            double below[MOST_ROUNDS];
            draw_times(above, counts[i][0], seed);
            draw_times(below, counts[i][1], seed);
            for (size_t k = 0; k < counts[i][0]; k++)
                above[k] *= 1.5;
            const struct interval change =
                interval_of_change(above, counts[i][0], below, counts[i][1]);
            held += change.low <= 1.5 && 1.5 <= change.high;
        }
        assert_coverage(held);
    }
}

static void one_wild_round_does_not_hide_a_change(void **state)
{
    (void)state;
    const struct interval change = interval_of_change((double[]){1.2, 1.21, 1.22, 1.2, 1.21, 1.2},
                                                      6, (double[]){1, 1, 1.01, 1, 1, 1}, 6);
    assert_near(change.median, 1.205, 1e-9);
    const struct interval wild = interval_of_change((double[]){1.2, 1.21, 1.22, 1.2, 1.21, 9}, 6,
                                                    (double[]){1, 1, 1.01, 1, 1, 1}, 6);
    assert_true(wild.low > 1.15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_hold_the_true_median_19_times_in_20),
        cmocka_unit_test(a_change_holds_the_true_ratio_19_times_in_20),
        cmocka_unit_test(one_wild_round_does_not_hide_a_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
