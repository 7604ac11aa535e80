/* The stopping rules, on made-up samples and a clock that only they move. */
#include "unit.h"

#include "run/paired_rule.h"
#include "worker/timing/sampler.h"

#include <stdlib.h>

struct script {
    double typical, spread, growth;
    double clock;
    unsigned short random[3];
};

static bool take(void *context, double *seconds)
{
    struct script *script = context;
    *seconds = script->typical * (1 + script->spread * (erand48(script->random) - 0.5));
    script->typical += script->growth;
    script->clock += *seconds;
    return true;
}

static double now(void *context)
{
    return ((const struct script *)context)->clock;
}

static struct samples sample(struct script script, struct stopping_rule rule)
{
    struct samples samples = {0};
    assert_true(sample_until_settled(&(struct sample_source){take, now, &script}, &rule, &samples));
    return samples;
}

static void steady_samples_stop_at_min_samples(void **state)
{
    (void)state;
    struct samples samples =
        sample((struct script){.typical = 1e-3},
               (struct stopping_rule){.max_time = 9, .max_noise = 0.01, .min_samples = 25});
    assert_true(samples.settled);
    assert_int_equal(samples.count, 25);
    samples_free(&samples);
}

static void noisy_samples_stop_only_when_their_count_has_doubled(void **state)
{
    (void)state;
    struct samples samples =
        sample((struct script){.typical = 1e-3, .spread = 0.3, .random = {1, 2, 3}},
               (struct stopping_rule){.max_time = 99, .max_noise = 0.01, .min_samples = 10});
    assert_true(samples.settled);
    assert_true(samples.count > 10 && samples.count % 10 == 0);
    assert_int_equal(__builtin_popcountl(samples.count / 10), 1);
    assert_true(interval_noise(samples.interval) <= 0.01);
    samples_free(&samples);
}

static void max_time_wins_over_min_samples(void **state)
{
    (void)state;
    struct samples samples =
        sample((struct script){.typical = 0.4},
               (struct stopping_rule){.max_time = 1, .max_noise = 0.01, .min_samples = 10});
    assert_int_equal(samples.count, 3);
    assert_false(samples.settled);
    assert_true(isnan(samples.interval.low));
    samples_free(&samples);
}

static void a_drift_never_settles_and_is_thinned_evenly(void **state)
{
    (void)state;
    struct samples samples =
        sample((struct script){.typical = 1e-6, .growth = 1e-9},
               (struct stopping_rule){.min_time = 0.1, .max_time = 5, .max_noise = 0.01});
    assert_false(samples.settled);
    assert_true(samples.kept_count < samples.count / 8);
    assert_near(samples.interval.median, 1e-6 + 1e-9 * (double)samples.count / 2, 1e-7);
    assert_near(samples.min, 1e-6, 0);
    samples_free(&samples);
}

static bool drifts(struct script script)
{
    struct samples samples =
        sample(script, (struct stopping_rule){.max_time = 99, .max_noise = 9, .min_samples = 100});
    const bool found = samples_drift(&samples);
    samples_free(&samples);
    return found;
}

static void drift_is_told_from_noise(void **state)
{
    (void)state;
    assert_true(drifts((struct script){.typical = 1e-3, .growth = 5e-6}));
    assert_true(drifts((struct script){.typical = 1e-3, .growth = -5e-6}));
    assert_false(drifts((struct script){.typical = 1e-3, .growth = 1e-7}));
    for (unsigned short seed = 0; seed < 100; seed++)
        assert_false(drifts((struct script){.typical = 1e-3, .spread = 0.5, .random = {1, seed}}));
}

static bool drifts_with(int slow_calls, bool are_last)
{
    struct samples samples = {0};
    for (int i = 0; i < 2000; i++)
        samples_add(&samples,
                    (are_last ? i >= 2000 - slow_calls : i % (2000 / slow_calls) == 7) ? 100 : 1);
    const bool found = samples_drift(&samples);
    samples_free(&samples);
    return found;
}

static void late_slow_calls_are_drift_though_they_are_few(void **state)
{
    (void)state;
    assert_true(drifts_with(100, true));
    assert_false(drifts_with(100, false));
    assert_false(drifts_with(3, true));
}

static bool is_uneven_with_one_slow_in(int period)
{
    struct samples samples = {0};
    for (int i = 0; i < 50; i++)
        samples_add(&samples, i % period ? 1 : 100);
    samples.interval.median = 1;
    const bool found = samples_are_uneven(&samples);
    samples_free(&samples);
    return found;
}

static void one_slow_call_is_an_accident_but_several_are_uneven(void **state)
{
    (void)state;
    assert_false(is_uneven_with_one_slow_in(50));
    assert_true(is_uneven_with_one_slow_in(25));
}

static void a_clear_loser_is_given_up_after_two_samples(void **state)
{
    (void)state;
    struct samples samples =
        sample((struct script){.typical = 2},
               (struct stopping_rule){.max_time = 99, .min_samples = 10, .give_up_above = 1});
    assert_true(samples.gave_up);
    assert_int_equal(samples.count, 2);
    samples_free(&samples);
}

static bool take_while_warming(void *context, double *seconds)
{
    struct script *script = context;
    script->typical = script->clock < 2e-4 ? 20e-6 : 5e-6;
    return take(script, seconds);
}

static void short_calls_are_not_given_up_for_a_slow_start(void **state)
{
    (void)state;
    const struct stopping_rule rule = {
        .max_time = 5e-3, .min_samples = 10000, .give_up_above = 10e-6};
    struct samples samples = {0};
    assert_true(sample_until_settled(
        &(struct sample_source){take_while_warming, now, &(struct script){0}}, &rule, &samples));
    assert_false(samples.gave_up);
    assert_true(samples.interval.median == 5e-6);
    samples_free(&samples);
    samples = sample((struct script){.typical = 20e-6, .spread = 0.1}, rule);
    assert_true(samples.gave_up);
    samples_free(&samples);
}

struct two_builds {
    struct script noise;
    double slowdown;
};

/* The machine's speed swings threefold between pairs, and a little within one. */
static bool take_pair(void *context, double *old_seconds, double *new_seconds)
{
    struct two_builds *builds = context;
    builds->noise.typical = 1 + 2 * erand48(builds->noise.random);
    take(&builds->noise, old_seconds);
    take(&builds->noise, new_seconds);
    *new_seconds *= builds->slowdown;
    return true;
}

static int count_verdicts(double slowdown, double spread, enum pairs_verdict wanted, size_t pairs)
{
    struct two_builds builds = {{.spread = spread, .random = {4, 5, 6}}, slowdown};
    int count = 0;
    for (int trial = 0; trial < 100; trial++) {
        struct pairs result;
        assert_true(pairs_take(take_pair, &builds, 0.05, &result));
        count += result.verdict == wanted && (!pairs || result.count == pairs);
    }
    return count;
}

static void pairs_tell_a_slowdown_from_a_restless_machine(void **state)
{
    (void)state;
    assert_int_equal(count_verdicts(1, 0.2, PAIRS_SLOWER, 0), 0);
    assert_int_equal(count_verdicts(1.2, 0.2, PAIRS_SLOWER, 0), 100);
    assert_int_equal(count_verdicts(0.7, 0.02, PAIRS_FASTER, 10), 100);
    assert_int_equal(count_verdicts(1, 0.02, PAIRS_WITHIN, 10), 100);
    assert_in_range(count_verdicts(1.05, 0.2, PAIRS_INCONCLUSIVE, 60), 70, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_samples_stop_at_min_samples),
        cmocka_unit_test(noisy_samples_stop_only_when_their_count_has_doubled),
        cmocka_unit_test(max_time_wins_over_min_samples),
        cmocka_unit_test(a_drift_never_settles_and_is_thinned_evenly),
        cmocka_unit_test(drift_is_told_from_noise),
        cmocka_unit_test(late_slow_calls_are_drift_though_they_are_few),
        cmocka_unit_test(one_slow_call_is_an_accident_but_several_are_uneven),
        cmocka_unit_test(a_clear_loser_is_given_up_after_two_samples),
        cmocka_unit_test(short_calls_are_not_given_up_for_a_slow_start),
        cmocka_unit_test(pairs_tell_a_slowdown_from_a_restless_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
