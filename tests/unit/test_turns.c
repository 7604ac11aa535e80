/* When turns confirm a ranking, on made-up times. */
#include "unit.h"

#include "protocol/reply.h"
#include "results/record_turns.h"
#include "run/turns_rule.h"

#include <stdlib.h>

/* After how many turns the first times stand; 0 if they never do. */
static int turns_needed(const struct turn_times *times, size_t count)
{
    for (int turns = 0; turns <= MOST_TURNS; turns++)
        if (turns_confirm(times, count, turns))
            return turns;
    return 0;
}

static struct turn_times steady(double first, double later)
{
    return (struct turn_times){first, {later, later, later, later, later, later}};
}

static void turns_say_whether_a_case_with_few_samples_is_noisy(void **state)
{
    (void)state;
    for (int is_wide = 0; is_wide <= 1; is_wide++) {
        json_t *record = json_pack("{s[s]}", "warnings", "few-samples");
        const double times[] = {1, 1, 1, 1, 1, is_wide ? 100 : 1};
        record_put_turns(record, times, 6, &(struct turn_totals){6, 6, 1}, 0.01);
        assert_false(reply_warns(record, "few-samples"));
        assert_int_equal(reply_warns(record, "noisy"), is_wide);
        json_decref(record);
    }
}

static void a_large_gap_needs_one_turn_and_a_small_one_three(void **state)
{
    (void)state;
    assert_int_equal(turns_needed((struct turn_times[]){steady(1, 1), steady(2, 2.1)}, 2), 1);
    assert_int_equal(turns_needed((struct turn_times[]){steady(1, 1), steady(1.03, 1.03)}, 2), 3);
    assert_int_equal(turns_needed((struct turn_times[]){steady(1, 1), steady(1.001, 1.001)}, 2), 0);
}

static void a_gap_that_the_machine_made_is_not_confirmed(void **state)
{
    (void)state;
    assert_int_equal(turns_needed((struct turn_times[]){steady(1, 2), steady(2, 2)}, 2), 0);
    assert_int_equal(turns_needed((struct turn_times[]){steady(1, 2), steady(6, 6)}, 2), 0);
    assert_int_equal(
        turns_needed((struct turn_times[]){steady(1, 1), steady(2, 2), steady(2, 1)}, 3), 0);
}

static void a_slower_machine_alone_changes_nothing(void **state)
{
    (void)state;
    assert_int_equal(turns_needed((struct turn_times[]){steady(1, 2), steady(3, 6)}, 2), 1);
}

static void the_same_code_is_seldom_confirmed_as_a_winner(void **state)
{
    (void)state;
    unsigned short random[3] = {1, 2, 3};
    int confirmed = 0;
    for (int trial = 0; trial < 10000; trial++) {
        struct turn_times times[2];
        const double one = 1 + 0.1 * erand48(random), other = 1 + 0.1 * erand48(random);
        times[0].first = fmin(one, other);
        times[1].first = fmax(one, other);
        for (int i = 0; i < 2 * MOST_TURNS; i++)
            times[i % 2].turns[i / 2] = 1 + 0.1 * erand48(random);
        confirmed += turns_needed(times, 2) > 0;
    }
    assert_in_range(confirmed, 0, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_say_whether_a_case_with_few_samples_is_noisy),
        cmocka_unit_test(a_large_gap_needs_one_turn_and_a_small_one_three),
        cmocka_unit_test(a_gap_that_the_machine_made_is_not_confirmed),
        cmocka_unit_test(a_slower_machine_alone_changes_nothing),
        cmocka_unit_test(the_same_code_is_seldom_confirmed_as_a_winner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
