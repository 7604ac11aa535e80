/* How gemm judges TF32 and bf16 results. Only GPU variants give those, so this test makes them
 * itself and calls the verifier through a few services of its own. */
#include "../../plugins/gemm/verify.h"
#include "unit.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    M = 260,
    N = 301,
    K = 40
};

static void *kept[16];
static size_t kept_count;

static void *keep(perflab_case *c, size_t bytes)
{
    (void)c;
    assert_true(kept_count < sizeof kept / sizeof *kept);
    return kept[kept_count++] = calloc(1, bytes);
}

static perflab_buffer *declare(perflab_case *c, const char *name, perflab_type type, uint64_t count,
                               uint32_t role)
{
    (void)name, (void)role;
    perflab_buffer *buffer = keep(c, sizeof *buffer);
    const uint64_t bytes = count * (type == PERFLAB_U8 ? 1 : element_bytes(type));
    *buffer = (perflab_buffer){.host = keep(c, bytes), .count = count, .type = type};
    return buffer;
}

static double draw(const perflab_case *c, uint32_t sequence, uint64_t index)
{
    (void)c, (void)sequence, (void)index;
    return drand48();
}

static const perflab_services services = {.declare = declare, .random = draw, .keep = keep};
static perflab_case the_case = {.core = &services};
static struct problem problem = {M, N, K, PERFLAB_F32, .inputs = INPUTS_SIGNED};

static perflab_buffer *random_matrix(uint64_t count)
{
    perflab_buffer *matrix = declare(&the_case, "", PERFLAB_F32, count, 0);
    for (uint64_t i = 0; i < count; i++)
        ((float *)matrix->host)[i] = (float)(2 * drand48() - 1);
    return matrix;
}

static int set_up(void **state)
{
    (void)state;
    srand48(1);
    problem.a = random_matrix(M * K);
    problem.b = random_matrix(K * N);
    problem.c = random_matrix(M * N);
    problem.verifier = declare_verifier(&the_case, &problem);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    while (kept_count > 0)
        free(kept[--kept_count]);
    return 0;
}

static double shorten(double value, int bits, double (*to_whole)(double))
{
    int exponent;
    const double fraction = frexp(value, &exponent);
    return ldexp(to_whole(ldexp(fraction, bits)), exponent - bits);
}

static void multiply(int bits, double (*round_a)(double), double (*round_b)(double))
{
    static double a[M * K], b[K * N];
    for (int i = 0; i < M * K; i++)
        a[i] = shorten(perflab_get(problem.a, i), bits, round_a);
    for (int i = 0; i < K * N; i++)
        b[i] = shorten(perflab_get(problem.b, i), bits, round_b);
    for (int i = 0; i < M * N; i++) {
        double sum = 0;
        for (int l = 0; l < K; l++)
            sum += a[i / N * K + l] * b[l * N + i % N];
        ((float *)problem.c->host)[i] = (float)sum;
    }
}

static perflab_verdict judge(enum operands operands)
{
    perflab_verdict verdict;
    assert_int_equal(judge_product(&the_case, &problem, operands, &verdict), PERFLAB_OK);
    return verdict;
}

static bool accepts(enum operands operands)
{
    const perflab_verdict verdict = judge(operands);
    return verdict.error <= verdict.tolerance;
}

static void accepts_each_way_of_making_tf32(void **state)
{
    (void)state;
    for (int way = 0; way < 4; way++) {
        multiply(11, way % 2 ? trunc : round, way / 2 ? trunc : round);
        assert_true(accepts(OPERANDS_TF32));
        assert_false(accepts(OPERANDS_AS_GIVEN));
    }
    multiply(24, round, round);
    assert_true(accepts(OPERANDS_TF32));
}

static void rejects_the_next_lower_precision(void **state)
{
    (void)state;
    multiply(8, round, round);
    assert_false(accepts(OPERANDS_TF32));
    multiply(7, round, round);
    assert_false(accepts(OPERANDS_BF16));
}

static void error_is_against_the_exact_product(void **state)
{
    (void)state;
    multiply(11, round, round);
    assert_near(judge(OPERANDS_TF32).error, 2.6e-4, 0.2e-4);
    multiply(8, round, round);
    assert_near(judge(OPERANDS_BF16).error, 8 * 2.6e-4, 8 * 0.2e-4);
}

static void finds_one_fault_under_the_noise(void **state)
{
    (void)state;
    const double rms = sqrt(K) / 3;
    for (enum operands operands = OPERANDS_TF32; operands <= OPERANDS_BF16; operands++) {
        multiply(operands == OPERANDS_TF32 ? 11 : 8, round, round);
        assert_true(accepts(operands));
        assert_int_equal(judge(operands).coverage, PERFLAB_IDENTITY);
        ((float *)problem.c->host)[M * N / 3] += (float)(0.01 * rms);
        assert_false(accepts(operands));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_each_way_of_making_tf32),
        cmocka_unit_test(rejects_the_next_lower_precision),
        cmocka_unit_test(error_is_against_the_exact_product),
        cmocka_unit_test(finds_one_fault_under_the_noise),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
