#include "rig.h"
#include "unit.h"

#include "util/files.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct shape {
    int stations, times, sources, channels, elements;
    const char *sky;
};

static const struct shape small = {3, 2, 9, 4, 100, "all"};
static const struct shape large = {7, 10, 100, 10, 500, "field"};

static struct rig *open_rig(const char *variant, struct shape s, const char *observation)
{
    char *values = format_text(
        "{\"stations\": %d, \"times\": %d, \"sources\": %d, \"channels\": %d, \"elements\": %d, "
        "\"sky\": \"%s\", \"spacing\": \"even\", \"observation\": \"%s\"}",
        s.stations, s.times, s.sources, s.channels, s.elements, s.sky, observation);
    struct rig *rig = rig_open("array-beam", variant, values);
    free(values);
    return rig;
}

static struct rig *open_shape(const char *variant, struct shape shape)
{
    return open_rig(variant, shape, "");
}

static struct rig *open_text(const char *text)
{
    char path[] = "/tmp/perflab-beam-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    struct rig *rig = open_rig("cpu/naive", small, path);
    unlink(path);
    return rig;
}

static float *gains_of(struct rig *rig)
{
    return rig_buffer(rig, "gains")->host;
}

/* With its gains cut off, a file is judged by the reference, which must arrive at those gains. */
static void check_reference_against(const char *name, uint64_t count)
{
    const char *build = getenv("PERFLAB_BUILD");
    char *path = format_text("%s/share/tests/data/array-beam/%s", build ? build : ".", name);
    char *text = read_file(path, 1 << 20, NULL);
    assert_non_null(text);
    char *cursor = strstr(text, "gains\n");
    memcpy(cursor, "end", sizeof "end");
    cursor += strlen("gains\n");

    struct rig *rig = open_text(text);
    assert_true(rig_accepts(rig));
    const perflab_buffer *expected = rig_buffer(rig, "expected");
    assert_int_equal(expected->count, count);
    for (uint64_t i = 0; i < count; i++)
        assert_near(perflab_get(expected, i), strtod(cursor, &cursor), 1e-10);
    rig_close(rig);
    free(text);
    free(path);
}

static void reference_matches_the_example_files(void **state)
{
    (void)state;
    check_reference_against("line.txt", 288);
    check_reference_against("realistic.txt", 108);
}

static void tolerances_are_tight_for_every_output(void **state)
{
    (void)state;
    const char *const variants[] = {"cpu/naive", "cpu/simd"};
    const float beyond[] = {2.5e-5F, 1.1e-4F};
    for (int v = 0; v < 2; v++) {
        struct rig *rig = open_shape(variants[v], small);
        assert_int_equal(rig_verdict(rig).coverage, PERFLAB_FULL);
        float *gains = gains_of(rig);
        for (uint64_t i = 0; i < rig_buffer(rig, "gains")->count; i++) {
            const float right = gains[i];
            gains[i] = right + beyond[v];
            assert_false(rig_accepts(rig));
            gains[i] = NAN;
            assert_false(rig_accepts(rig));
            gains[i] = right;
        }
        assert_true(rig_accepts(rig));
        rig_close(rig);
    }
}

static void a_sample_catches_a_corner_or_any_one_slice(void **state)
{
    (void)state;
    struct rig *rig = open_shape("cpu/simd", large);
    assert_int_equal(rig_verdict(rig).coverage, PERFLAB_SAMPLED);
    assert_true(rig_accepts(rig));
    float *gains = gains_of(rig);
    const int count = (int)rig_buffer(rig, "gains")->count;
    const int lengths[] = {count, large.stations, large.channels, large.sources, large.times};
    const int strides[] = {1, 1, large.stations, large.stations * large.channels,
                           count / large.times};
    for (int axis = 0; axis < 5; axis++) {
        const int spoiled = axis == 0 ? count - 1 : lengths[axis] / 2;
        for (int i = 0; i < count; i++)
            if (i / strides[axis] % lengths[axis] == spoiled)
                gains[i] += 2e-4F;
        assert_false(rig_accepts(rig));
        rig_run(rig);
    }
    rig_close(rig);
}

/* From the pole, a source on the equator is on the horizon, and one just south of it is not. */
static void on_the_horizon_either_answer_stands(void **state)
{
    (void)state;
    struct rig *rig = open_text("arraybeam 1 dims 1 1 2 1 pointing 0 1 1e8 freqs 1e8 times 2451545 "
                                "sources 1 0 1 -1e-8 stations 0 1.5707963267948966 1 "
                                "elements 0 0 0 end");
    float *gains = gains_of(rig);
    gains[0] = 0;
    assert_true(rig_accepts(rig));
    gains[0] = 1;
    assert_true(rig_accepts(rig));
    gains[0] = 0.5F;
    assert_false(rig_accepts(rig));
    gains[0] = gains[1] = 1;
    assert_false(rig_accepts(rig));
    rig_close(rig);
}

static double share_of_zeros(struct rig *rig)
{
    const perflab_buffer *gains = rig_buffer(rig, "gains");
    double zeros = 0;
    for (uint64_t i = 0; i < gains->count; i++)
        zeros += perflab_get(gains, i) == 0;
    return zeros / (double)gains->count;
}

static void generated_inputs_are_realistic(void **state)
{
    (void)state;
    struct rig *rig = open_shape("cpu/simd", (struct shape){61, 3, 40, 3, 500, "field"});
    const uint64_t *first = rig_buffer(rig, "first")->host;
    assert_int_equal(first[61], 61 * 500);
    assert_int_not_equal(first[1], 500);
    for (int n = 0; n < 61; n++)
        assert_in_range(first[n + 1] - first[n], 48, 1536);
    const double *frequencies = rig_buffer(rig, "frequencies")->host;
    assert_near(frequencies[1] - frequencies[0], 195312.5, 0);
    rig_close(rig);

    rig = open_shape("cpu/simd", (struct shape){20, 400, 200, 1, 1, "field"});
    assert_near(share_of_zeros(rig), 0, 0);
    rig_close(rig);
    rig = open_shape("cpu/simd", (struct shape){5, 5, 2000, 1, 1, "all"});
    assert_near(share_of_zeros(rig), 0.5, 0.05);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reference_matches_the_example_files),
        cmocka_unit_test(tolerances_are_tight_for_every_output),
        cmocka_unit_test(a_sample_catches_a_corner_or_any_one_slice),
        cmocka_unit_test(on_the_horizon_either_answer_stands),
        cmocka_unit_test(generated_inputs_are_realistic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
