#include "planning.h"
#include "seeded.h"

#include "util/quantity.h"

#include <inttypes.h>

static void whole_numbers_are_exact(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t value;
    } rows[] = {{"400000", 400000},
                {"400_000", 400000},
                {"4e5", 400000},
                {"400k", 400000},
                {"0.4M", 400000},
                {"64Mi", 64 << 20},
                {"1.5 Ki", 1536},
                {"2^20", 1 << 20},
                {"-3", -3},
                {"+3", 3},
                {"0", 0},
                {"0.0e9999", 0},
                {"1200e-2", 12},
                {"-2^2", -4},
                {"9007199254740993", 9007199254740993},
                {"3^39", 4052555153018976267},
                {"9223372036854775807", INT64_MAX}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        int64_t value = -1;
        assert_null(parse_integer(rows[i].text, &value));
        assert_int_equal(value, rows[i].value);
    }
    static const char *const refused[] = {"",     "1.5",  "1e-1",  "2^63", "9223372036854775808",
                                          "1e19", "0x10", "010",   "1_",   "_1",
                                          "1__0", "4m",   "1 024", "nan",  "inf",
                                          "2^",   "2^-1", "2^1.5", "1kk",  "0.1Ki",
                                          "--1",  "1e",   "."};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (!parse_integer(refused[i], &(int64_t){0}))
            fail_msg("'%s' was read", refused[i]);
}

static void other_quantities_have_their_units(void **state)
{
    (void)state;
    double value = 0;
    int64_t bytes = 0;
    assert_true(!parse_real("1.1k", &value) && value == 1100);
    assert_true(!parse_real("2^-3", &value) && value == 0.125);
    assert_true(!parse_real("-0", &value) && !signbit(value));
    assert_true(parse_real("1e999", &value) && parse_real("1e-999", &value));
    assert_true(!parse_duration("300 ms", &value) && value == 0.3);
    assert_true(!parse_duration("1.5MIN", &value) && value == 90);
    assert_true(parse_duration("5m", &value) && parse_duration("-1s", &value));
    assert_true(!parse_share("7%", &value) && value == 0.07);
    assert_true(!parse_share("0.02", &value) && value == 0.02);
    assert_true(parse_share("5", &value) && parse_share("0.5", &value));
    assert_true(!parse_bytes("500 MB", &bytes) && bytes == 500000000);
}

static void ranges_of_every_kind(void **state)
{
    (void)state;
    assert_cases(ONE "n = 1..3, 10 .. 20 STEP 4, -2..-1", "n", "1; 2; 3; 10; 14; 18; -2; -1");
    assert_cases(ONE "n = 128..1Ki times 2", "n", "128; 256; 512; 1024");
    assert_cases(ONE "n = 1..1000 times 10, 2..8 times 1.5", "n", "1; 10; 100; 1000; 2; 3; 5; 7");
    assert_cases(ONE "n = 10..50000 log 10", "n",
                 "10; 26; 66; 171; 441; 1135; 2924; 7533; 19408; 50000");
    assert_cases(ONE "n = 1..3 log 9", "n", "1; 2; 3");
    assert_cases(ONE "n = 2^61..9223372036854775807 times 2", "n",
                 "2305843009213693952; 4611686018427387904");
    assert_cases(ONE "alpha = -0.3..0.3 step 0.1", "alpha", "-0.3; -0.2; -0.1; 0; 0.1; 0.2; 0.3");
    assert_cases(ONE "alpha = 1e-3..1 log 4, 0.1..0.9 times 3", "alpha",
                 "0.001; 0.01; 0.1; 1; 0.3; 0.9");
    assert_cases(ONE "threads = 1..4 times 2, ALL", "threads", "1; 2; 4; all");
}

static void bad_ranges_name_their_cause(void **state)
{
    (void)state;
    assert_refused(ONE "n = 8..4", "empty sweep");
    assert_refused(ONE "n = 1..8 step 0", "must be above 0");
    assert_refused(ONE "n = 1..8 step 0.5", "not a whole number");
    assert_refused(ONE "n = 1..8 times 1", "must be above 1");
    assert_refused(ONE "n = 0..8 times 2", "must start above 0");
    assert_refused(ONE "n = 1..8 log 1", "at least 2");
    assert_refused(ONE "n = 1..8 by 2", "not a range");
    assert_refused(ONE "n = 1...8", "not a range");
    assert_refused(ONE "n = 1..", "not a range");
}

static void a_value_that_is_listed_twice_runs_once(void **state)
{
    (void)state;
    assert_cases(ONE "n = 1k, 4, 1000, 2..4", "n", "1000; 4; 2; 3");
    assert_cases(MM "variants = gpu/lib, GPU/LIB\nprecision = f32, F32", "variant", "gpu/lib");
}

/* Frees `text`. */
static struct plan *plan_of_formatted(char *text)
{
    struct plan *plan = plan_of(text);
    free(text);
    return plan;
}

static void any_step_or_factor_gives_what_a_loop_does(void **state)
{
    (void)state;
    for (int trial = 0; trial < 500; trial++) {
        const bool times = draw(0, 1);
        const int64_t first = times ? draw(1, 1000) : draw(-1000, 1000);
        const int64_t by = times ? draw(2, 12) : draw(1, 300);
        const int64_t last = first + (times ? draw(0, INT64_C(1) << draw(0, 58)) : draw(0, 2000));
        struct plan *plan =
            plan_of_formatted(format_text(ONE "n = %" PRId64 "..%" PRId64 " %s %" PRId64, first,
                                          last, times ? "times" : "step", by));
        size_t count = 0;
        for (int64_t n = first; n <= last; n = times ? n * by : n + by, count++)
            assert_true(count < plan->case_count && plan->cases[count].values[0].integer == n);
        assert_int_equal(plan->case_count, count);
        plan_free(plan);
    }
}

static void any_log_range_rises_evenly_from_end_to_end(void **state)
{
    (void)state;
    for (int trial = 0; trial < 300; trial++) {
        const int64_t first = draw(1, 100), last = first + draw(1, INT64_C(1) << draw(1, 32));
        const int64_t count = draw(2, 40);
        struct plan *plan = plan_of_formatted(
            format_text(ONE "n = %" PRId64 "..%" PRId64 " log %" PRId64, first, last, count));
        size_t at = 0;
        for (int64_t i = 0; i < count; i++) {
            const double exact = (double)first * exp(log((double)last / (double)first) * (double)i /
                                                     (double)(count - 1));
            at += fabs((double)plan->cases[at].values[0].integer - exact) > 0.5;
            assert_true(at < plan->case_count);
            assert_near((double)plan->cases[at].values[0].integer, exact, 0.5001);
        }
        assert_int_equal(at, plan->case_count - 1);
        plan_free(plan);
    }
}

static void any_decimal_step_gives_the_numbers_that_one_would_type(void **state)
{
    (void)state;
    for (int trial = 0; trial < 300; trial++) {
        const int first = (int)draw(-999, 999), step = (int)draw(1, 99), steps = (int)draw(0, 50);
        const int tens = (int)draw(-9, 3);
        struct plan *plan =
            plan_of_formatted(format_text(ONE "alpha = %de%d..%de%d step %de%d", first, tens,
                                          first + steps * step, tens, step, tens));
        assert_int_equal(plan->case_count, steps + 1);
        for (int i = 0; i <= steps; i++) {
            char typed[32];
            snprintf(typed, sizeof typed, "%de%d", first + i * step, tens);
            assert_near(plan->cases[i].values[1].real, strtod(typed, NULL), 0);
        }
        plan_free(plan);
    }
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void any_product_holds_each_case_once(void **state)
{
    (void)state;
    for (int trial = 0; trial < 100; trial++) {
        const int n = (int)draw(1, 6), m = (int)draw(1, 4), blocks = (int)draw(1, 3);
        const int threads = (int)draw(1, 3), bound = (int)draw(1, 24);
        struct plan *plan = plan_of_formatted(
            format_text(MM "threads = 1..%d\nn = 1..%d\nblock = 32..%d step 32\nm = 1..%d\n"
                           "where = n * m <= %d",
                        threads, n, 32 * blocks, m, bound));
        size_t problems = 0;
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= m; j++)
                problems += i * j <= bound;
        const size_t each = 1 + (size_t)threads + (size_t)blocks + 1;
        assert_int_equal(plan->case_count, problems * each);
        for (size_t i = 0; i < plan->case_count; i++) {
            assert_int_equal(plan->cases[i].problem, i / each);
            assert_memory_equal(plan->cases[i].values, plan->cases[i - i % each].values,
                                3 * sizeof(union value));
        }
        char *text = list_cases(plan, "variant n m block threads");
        char *spaced = format_text(" %s", text);
        struct strings cases = strings_split(spaced, ";");
        free(spaced);
        qsort(cases.items, cases.count, sizeof *cases.items, compare_texts);
        for (size_t i = 1; i < cases.count; i++)
            assert_string_not_equal(cases.items[i - 1], cases.items[i]);
        strings_free(&cases);
        free(text);
        plan_free(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_numbers_are_exact),
        cmocka_unit_test(other_quantities_have_their_units),
        cmocka_unit_test(ranges_of_every_kind),
        cmocka_unit_test(bad_ranges_name_their_cause),
        cmocka_unit_test(a_value_that_is_listed_twice_runs_once),
        cmocka_unit_test(any_step_or_factor_gives_what_a_loop_does),
        cmocka_unit_test(any_log_range_rises_evenly_from_end_to_end),
        cmocka_unit_test(any_decimal_step_gives_the_numbers_that_one_would_type),
        cmocka_unit_test(any_product_holds_each_case_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
