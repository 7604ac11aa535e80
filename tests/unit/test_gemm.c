/* What gemm's verify accepts and rejects. */
#include "rig.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct shape {
    int m, n, k;
};

static const char *const precisions[] = {"f32", "f64"};
static const char *const input_kinds[] = {"signed",  "positive", "scaled", "wide",
                                          "crossed", "tiny",     "huge",   "apart"};

static struct rig *open_product(struct shape shape, const char *precision, const char *inputs)
{
    char values[200];
    snprintf(values, sizeof values,
             "{\"m\": %d, \"n\": %d, \"k\": %d, \"precision\": \"%s\", \"inputs\": \"%s\"}",
             shape.m, shape.n, shape.k, precision, inputs);
    return rig_open("gemm", "cpu/naive", values);
}

static void for_each_kind(struct shape shape, void (*check)(struct rig *, struct shape))
{
    for (size_t i = 0; i < COUNT(precisions) * COUNT(input_kinds); i++) {
        struct rig *rig = open_product(shape, precisions[i % 2], input_kinds[i / 2]);
        check(rig, shape);
        rig_close(rig);
    }
}

static void swap(perflab_buffer *buffer, uint64_t i, uint64_t j)
{
    const double first = perflab_get(buffer, i);
    perflab_set(buffer, i, perflab_get(buffer, j));
    perflab_set(buffer, j, first);
}

static double rms_of(const perflab_buffer *buffer)
{
    double squares = 0;
    for (uint64_t i = 0; i < buffer->count; i++)
        squares += perflab_get(buffer, i) * perflab_get(buffer, i);
    return sqrt(squares / (double)buffer->count);
}

static void check_accepted(struct rig *rig, struct shape shape)
{
    const perflab_verdict verdict = rig_verdict(rig);
    if (!(verdict.error <= verdict.tolerance))
        fail_msg("%d x %d x %d: error %g, tolerance %g", shape.m, shape.n, shape.k, verdict.error,
                 verdict.tolerance);
}

/* A running sum, as cpu/naive takes, is the least accurate of the usual orders. */
static void accepts_right_results_of_any_shape(void **state)
{
    (void)state;
    static const struct shape shapes[] = {
        {1, 1, 1},     {7, 7, 7},    {1, 1, 300000}, {70001, 1, 1}, {1, 70001, 1},
        {2, 3, 20011}, {9000, 5, 2}, {3, 9001, 17},  {401, 397, 1}, {130, 259, 67}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        for_each_kind(shapes[i], check_accepted);
}

static void check_single_faults(struct rig *rig, struct shape shape)
{
    perflab_buffer *c = rig_buffer(rig, "c");
    const double fault = 0.01 * rms_of(c);
    const uint64_t places[] = {0, shape.n - 1, c->count / 3, c->count - shape.n, c->count - 1};
    assert_int_not_equal(rig_verdict(rig).coverage, PERFLAB_SAMPLED);
    for (size_t i = 0; i < COUNT(places); i++) {
        const double right = perflab_get(c, places[i]);
        const double wrong[] = {right + fault, right - fault, NAN, INFINITY};
        for (size_t j = 0; j < COUNT(wrong); j++) {
            perflab_set(c, places[i], wrong[j]);
            assert_false(rig_accepts(rig));
        }
        perflab_set(c, places[i], right);
    }
    assert_true(rig_accepts(rig));
}

static void rejects_one_element_off_by_a_hundredth(void **state)
{
    (void)state;
    static const struct shape shapes[] = {{1, 1, 1}, {7, 7, 7}, {4, 5, 8192}, {601, 1009, 9}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        for_each_kind(shapes[i], check_single_faults);
}

static void check_moved_elements(struct rig *rig, struct shape shape)
{
    perflab_buffer *c = rig_buffer(rig, "c");
    /* The first row is the smallest of a scaled product. */
    for (int j = 1; j < 9; j++) {
        swap(c, 0, j);
        assert_false(rig_accepts(rig));
        swap(c, 0, j);
    }
    for (int i = 0; i < shape.m; i++)
        for (int j = 0; j < i; j++)
            swap(c, i * shape.n + j, j * shape.n + i);
    assert_false(rig_accepts(rig));
}

static void rejects_swapped_and_transposed_results(void **state)
{
    (void)state;
    for_each_kind((struct shape){600, 600, 16}, check_moved_elements);
}

/* To nearest, keeping `bits` significant bits. */
static double shorten(double value, int bits)
{
    int exponent;
    const double fraction = frexp(value, &exponent);
    return ldexp(rint(ldexp(fraction, bits)), exponent - bits);
}

/* Multiplies shortened operands, then puts the real ones back. */
static void run_with_bits(struct rig *rig, int bits)
{
    perflab_buffer *operands[] = {rig_buffer(rig, "a"), rig_buffer(rig, "b")};
    void *saved[2];
    for (size_t i = 0; i < 2; i++) {
        saved[i] = malloc(operands[i]->bytes);
        assert_non_null(saved[i]);
        memcpy(saved[i], operands[i]->host, operands[i]->bytes);
        for (uint64_t j = 0; j < operands[i]->count; j++)
            perflab_set(operands[i], j, shorten(perflab_get(operands[i], j), bits));
    }
    rig_run(rig);
    for (size_t i = 0; i < 2; i++) {
        memcpy(operands[i]->host, saved[i], operands[i]->bytes);
        free(saved[i]);
    }
}

static void check_lower_precision(struct rig *rig, struct shape shape)
{
    check_accepted(rig, shape);
    run_with_bits(rig, rig_buffer(rig, "c")->type == PERFLAB_F32 ? 11 : 24);
    assert_false(rig_accepts(rig));
}

static void rejects_tf32_as_f32_and_f32_as_f64(void **state)
{
    (void)state;
    static const struct shape shapes[] = {{7, 7, 7}, {300, 300, 60}, {64, 64, 4096}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        for_each_kind(shapes[i], check_lower_precision);
}

static void check_error_estimate(struct rig *rig, struct shape shape)
{
    const perflab_buffer *a = rig_buffer(rig, "a"), *b = rig_buffer(rig, "b");
    const perflab_buffer *c = rig_buffer(rig, "c");
    double mean_square = 0;
    for (int i = 0; i < shape.m; i++) {
        long double errors = 0, squares = 0;
        for (int j = 0; j < shape.n; j++) {
            long double exact = 0;
            for (int l = 0; l < shape.k; l++)
                exact +=
                    (long double)perflab_get(a, i * shape.k + l) * perflab_get(b, l * shape.n + j);
            const long double error = perflab_get(c, i * shape.n + j) - exact;
            errors += error * error;
            squares += exact * exact;
        }
        mean_square += (double)(errors / squares) / shape.m;
    }
    const perflab_verdict verdict = rig_verdict(rig);
    assert_int_equal(verdict.coverage, PERFLAB_IDENTITY);
    assert_near(verdict.error / sqrt(mean_square), 1, 0.05);
}

static void error_is_the_relative_rms_error(void **state)
{
    (void)state;
    for_each_kind((struct shape){300, 701, 24}, check_error_estimate);
}

/* What gpu/split keeps of `count` values: two f16, once the largest is in [2^14, 2^15). */
static void split_line(perflab_buffer *operand, int first, int count, int step)
{
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(perflab_get(operand, first + i * step)));
    const double scale = ldexp(1, 14 - ilogb(largest));
    for (int i = 0; i < count; i++) {
        const double value = perflab_get(operand, first + i * step) * scale;
        const double high = perflab_widen(PERFLAB_F16, perflab_narrow(PERFLAB_F16, value));
        const double low = perflab_widen(PERFLAB_F16, perflab_narrow(PERFLAB_F16, value - high));
        perflab_set(operand, first + i * step, (high + low) / scale);
    }
}

static double error_of_split_operands(const char *inputs,
                                      void (*prepare)(struct rig *, struct shape))
{
    const struct shape shape = {64, 64, 1024};
    struct rig *rig = open_product(shape, "f32", inputs);
    check_accepted(rig, shape); /* which fixes the reference */
    if (prepare)
        prepare(rig, shape);
    for (int i = 0; i < shape.m; i++)
        split_line(rig_buffer(rig, "a"), i * shape.k, shape.k, 1);
    for (int j = 0; j < shape.n; j++)
        split_line(rig_buffer(rig, "b"), j, shape.k, shape.n);
    rig_run(rig);
    const double error = rig_verdict(rig).error;
    rig_close(rig);
    return error;
}

static void spread_exponents_show_what_two_f16_lose(void **state)
{
    (void)state;
    assert_true(error_of_split_operands("signed", NULL) < 1e-6);
    assert_true(error_of_split_operands("scaled", NULL) < 1e-6);
    assert_near(error_of_split_operands("wide", NULL), 0.25, 0.05);
}

static void wide_inputs_have_the_product_of_signed_ones(void **state)
{
    (void)state;
    const struct shape shape = {5, 7, 50};
    float row[50], product[5 * 7];
    struct rig *rig = open_product(shape, "f32", "signed");
    memcpy(row, rig_buffer(rig, "a")->host, sizeof row);
    memcpy(product, rig_buffer(rig, "c")->host, sizeof product);
    const double error = rig_verdict(rig).error;
    rig_close(rig);

    rig = open_product(shape, "f32", "wide");
    double least = INFINITY, most = 0;
    for (int i = 0; i < shape.k; i++) {
        least = fmin(least, perflab_get(rig_buffer(rig, "a"), i) / row[i]);
        most = fmax(most, perflab_get(rig_buffer(rig, "a"), i) / row[i]);
    }
    assert_true(least == 0x1p-20 && most == 0x1p20);
    assert_memory_equal(rig_buffer(rig, "c")->host, product, sizeof product);
    assert_near(rig_verdict(rig).error / error, 1, 1e-9);
    rig_close(rig);
}

/* Moves powers of two between A's columns and B's rows, until their largest elements are alike. */
static void balance(struct rig *rig, struct shape shape)
{
    perflab_buffer *a = rig_buffer(rig, "a"), *b = rig_buffer(rig, "b");
    for (int step = 0; step < shape.k; step++) {
        double in_a = 0, in_b = 0;
        for (int i = 0; i < shape.m; i++)
            in_a = fmax(in_a, fabs(perflab_get(a, i * shape.k + step)));
        for (int j = 0; j < shape.n; j++)
            in_b = fmax(in_b, fabs(perflab_get(b, step * shape.n + j)));
        const double scale = ldexp(1, (ilogb(in_b) - ilogb(in_a)) / 2);
        for (int i = 0; i < shape.m; i++)
            perflab_set(a, i * shape.k + step, perflab_get(a, i * shape.k + step) * scale);
        for (int j = 0; j < shape.n; j++)
            perflab_set(b, step * shape.n + j, perflab_get(b, step * shape.n + j) / scale);
    }
}

static void balancing_mends_wide_inputs_but_not_crossed_ones(void **state)
{
    (void)state;
    assert_true(error_of_split_operands("wide", balance) < 1e-6);
    assert_true(error_of_split_operands("crossed", balance) > 0.01);
}

static int largest_exponent(const perflab_buffer *buffer)
{
    double largest = 0;
    for (uint64_t i = 0; i < buffer->count; i++)
        largest = fmax(largest, fabs(perflab_get(buffer, i)));
    return ilogb(largest);
}

static void three_inputs_reach_the_ends_of_the_range(void **state)
{
    (void)state;
    static const struct {
        const char *inputs;
        int a, b, c;
    } kinds[] = {{"tiny", -63, -63, -125}, {"huge", 125, -1, 125}, {"apart", 123, -125, -1}};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        struct rig *rig = open_product((struct shape){64, 64, 1}, "f32", kinds[i].inputs);
        assert_int_equal(largest_exponent(rig_buffer(rig, "a")), kinds[i].a);
        assert_int_equal(largest_exponent(rig_buffer(rig, "b")), kinds[i].b);
        assert_int_equal(largest_exponent(rig_buffer(rig, "c")), kinds[i].c);
        rig_close(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_right_results_of_any_shape),
        cmocka_unit_test(rejects_one_element_off_by_a_hundredth),
        cmocka_unit_test(rejects_swapped_and_transposed_results),
        cmocka_unit_test(rejects_tf32_as_f32_and_f32_as_f64),
        cmocka_unit_test(error_is_the_relative_rms_error),
        cmocka_unit_test(spread_exponents_show_what_two_f16_lose),
        cmocka_unit_test(wide_inputs_have_the_product_of_signed_ones),
        cmocka_unit_test(balancing_mends_wide_inputs_but_not_crossed_ones),
        cmocka_unit_test(three_inputs_reach_the_ends_of_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
