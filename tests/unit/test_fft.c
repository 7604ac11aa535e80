/* What fft's two checks accept and reject. */
#include "rig.h"
#include "unit.h"

#include <stdio.h>

#ifdef HAVE_FFTW
struct shape {
    int n, rank, batch;
    const char *kind, *precision;
};

static const struct shape shapes[] = {
    /* Folded; the last takes several groups. */
    {1, 1, 1, "c2c", "f32"},
    {7, 1, 1, "r2c", "f64"},
    {600, 1, 3, "c2c", "f32"},
    {1009, 1, 1, "r2c", "f32"},
    {61, 2, 2, "c2c", "f64"},
    {256, 2, 1, "r2c", "f32"},
    {12, 3, 2, "r2c", "f32"},
    {19, 3, 1, "c2c", "f64"},
    {2, 1, 140000, "c2c", "f32"},
    /* By windows. */
    {1025, 1, 3, "r2c", "f32"},
    {4096, 1, 2, "r2c", "f64"},
    {10007, 1, 1, "c2c", "f64"},
    {65537, 1, 1, "c2c", "f32"},
};

static struct rig *open_shape(const struct shape *shape)
{
    char values[200];
    snprintf(values, sizeof values,
             "{\"n\": %d, \"rank\": %d, \"batch\": %d, \"kind\": \"%s\", \"precision\": \"%s\", "
             "\"plan_seconds\": 0.0, \"fftw\": \"default\", \"fftw_path\": \"\"}",
             shape->n, shape->rank, shape->batch, shape->kind, shape->precision);
    return rig_open("fft", "cpu/fftw", values);
}

/* Changes the output, and says whether that made it another one. */
typedef bool spoiler(perflab_buffer *output, uint64_t attempt);

static void expect_rejection(spoiler *add_error, int attempts)
{
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        struct rig *rig = open_shape(&shapes[i]);
        if (!rig_accepts(rig))
            fail_msg("shape %zu: the true result was rejected", i);
        for (int attempt = 0; attempt < attempts; attempt++) {
            rig_run(rig);
            if (add_error(rig_buffer(rig, "output"), attempt) && rig_accepts(rig))
                fail_msg("shape %zu: attempt %d was accepted", i, attempt);
        }
        rig_close(rig);
    }
}

/* The first and last two places, then scattered ones. */
static uint64_t place_for(uint64_t attempt, uint64_t count)
{
    return attempt < 4 ? (2 * count + attempt - 2) % count : attempt * 2654435761U % count;
}

static bool nudge_one(perflab_buffer *output, uint64_t attempt)
{
    const uint64_t place = place_for(attempt, output->count);
    double energy = 0;
    for (uint64_t i = 0; i < output->count; i++)
        energy += perflab_get(output, i) * perflab_get(output, i);
    perflab_set(output, place, perflab_get(output, place) + 0.01 * sqrt(energy / output->count));
    return true;
}

static bool plant_nan(perflab_buffer *output, uint64_t attempt)
{
    perflab_set(output, place_for(attempt, output->count), NAN);
    return true;
}

static bool conjugate(perflab_buffer *output, uint64_t attempt)
{
    (void)attempt;
    for (uint64_t i = 1; i < output->count; i += 2)
        perflab_set(output, i, -perflab_get(output, i));
    return true;
}

static bool scale(perflab_buffer *output, uint64_t attempt)
{
    static const double factors[] = {1.0001, -1, 0};
    for (uint64_t i = 0; i < output->count; i++)
        perflab_set(output, i, factors[attempt] * perflab_get(output, i));
    return true;
}

static void swap_bins(perflab_buffer *output, uint64_t first, uint64_t second)
{
    for (int part = 0; part < 2; part++) {
        const double kept = perflab_get(output, 2 * first + part);
        perflab_set(output, 2 * first + part, perflab_get(output, 2 * second + part));
        perflab_set(output, 2 * second + part, kept);
    }
}

static bool swap_neighbours(perflab_buffer *output, uint64_t attempt)
{
    const uint64_t bins = output->count / 2, place = place_for(attempt, bins);
    swap_bins(output, place, (place + 1) % bins);
    return bins > 1;
}

static bool swap_halves(perflab_buffer *output, uint64_t attempt)
{
    (void)attempt;
    const uint64_t half = output->count / 4;
    for (uint64_t i = 0; i < half; i++)
        swap_bins(output, i, half + i);
    return half > 0;
}

/* To f32 from f64, and to TF32 from f32. */
static bool round_down_a_precision(perflab_buffer *output, uint64_t attempt)
{
    (void)attempt;
    const int bits = output->type == PERFLAB_F64 ? 24 : 11;
    for (uint64_t i = 0; i < output->count; i++) {
        int exponent = 0;
        const double fraction = frexp(perflab_get(output, i), &exponent);
        perflab_set(output, i, ldexp(rint(ldexp(fraction, bits)), exponent - bits));
    }
    return true;
}

static void rejects_one_element_off_by_a_hundredth(void **state)
{
    (void)state;
    expect_rejection(nudge_one, 12);
}

static void rejects_a_nan(void **state)
{
    (void)state;
    expect_rejection(plant_nan, 2);
}

static void rejects_the_conjugate(void **state)
{
    (void)state;
    expect_rejection(conjugate, 1);
}

static void rejects_a_scaled_spectrum(void **state)
{
    (void)state;
    expect_rejection(scale, 3);
}

static void rejects_a_permuted_spectrum(void **state)
{
    (void)state;
    expect_rejection(swap_neighbours, 6);
    expect_rejection(swap_halves, 1);
}

static void rejects_the_next_lower_precision(void **state)
{
    (void)state;
    expect_rejection(round_down_a_precision, 1);
}

static void rejects_a_transposed_spectrum(void **state)
{
    (void)state;
    const struct shape square = {30, 2, 1, "c2c", "f32"};
    struct rig *rig = open_shape(&square);
    assert_true(rig_accepts(rig));
    for (int row = 0; row < square.n; row++)
        for (int column = 0; column < row; column++)
            swap_bins(rig_buffer(rig, "output"), row * square.n + column, column * square.n + row);
    assert_false(rig_accepts(rig));
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rejects_one_element_off_by_a_hundredth),
        cmocka_unit_test(rejects_a_nan),
        cmocka_unit_test(rejects_the_conjugate),
        cmocka_unit_test(rejects_a_scaled_spectrum),
        cmocka_unit_test(rejects_a_permuted_spectrum),
        cmocka_unit_test(rejects_the_next_lower_precision),
        cmocka_unit_test(rejects_a_transposed_spectrum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
static void needs_fftw(void **state)
{
    (void)state;
    skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(needs_fftw)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
