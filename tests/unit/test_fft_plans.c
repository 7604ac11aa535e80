/* That gpu/tuned has a plan for every size, and that it is one which a GPU can run. */
#include "unit.h"

#include "../../plugins/fft/pass_plan.h"

enum {
    TURING_BYTES = 64 << 10,
    HOPPER_BYTES = 227 << 10
};

static struct problem shape_of(int rank, uint64_t n, uint64_t batch, bool is_real,
                               perflab_type type)
{
    return (struct problem){.type = type,
                            .real_input = is_real,
                            .rank = rank,
                            .n = n,
                            .batch = batch,
                            .lines = rank == 1   ? 1
                                     : rank == 2 ? n
                                                 : n * n,
                            .bins = is_real ? n / 2 + 1 : n};
}

static void check_plan(struct problem shape, number shared_bytes)
{
    static struct plan plan;
    if (!plan_passes(&shape, shared_bytes, &plan))
        fail_msg("no plan for n = %llu, rank = %d", (number)shape.n, shape.rank);
    assert_int_equal(plan.sources[plan.filter_passes], ARRAY_INPUT);
    assert_int_equal(plan.targets[plan.pass_count - 1], ARRAY_OUTPUT);
    assert_int_equal(plan.elements[ARRAY_OUTPUT], shape.batch * shape.lines * shape.bins);
    for (int i = 0; i < plan.pass_count; i++) {
        const struct pass *pass = &plan.passes[i];
        assert_in_range(pass->tile.threads * pass->tile.resident_blocks, 32, 1024);
        assert_in_range(pass->tile.shared_bytes, 0, shared_bytes);
        /* In place, a block must write just where it has read. */
        if (plan.sources[i] == plan.targets[i])
            assert_true(pass->target_done == pass->across &&
                        pass->source_length == pass->target_length && !pass->mirrors);
    }
}

static void every_size_has_a_plan(void **state)
{
    (void)state;
    static const uint64_t largest[] = {4000000000, 100000, 2500};
    for (int rank = 1; rank <= 3; rank++)
        for (uint64_t n = 1; n <= largest[rank - 1]; n += 1 + n / 100)
            for (int kind = 0; kind < 8; kind++)
                check_plan(shape_of(rank, n, n < 100 ? 77 : 1, kind & 1,
                                    kind & 2 ? PERFLAB_F64 : PERFLAB_F32),
                           kind & 4 ? TURING_BYTES : HOPPER_BYTES);
    static const uint64_t powers[] = {1ULL << 32, 3486784401, 1220703125, 887503681, 815730721};
    for (size_t i = 0; i < 2 * sizeof powers / sizeof *powers; i++)
        check_plan(shape_of(1, powers[i / 2], 1, false, i % 2 ? PERFLAB_F64 : PERFLAB_F32),
                   TURING_BYTES);
}

static int timed_passes(int rank, uint64_t n, uint64_t batch)
{
    static struct plan plan;
    const struct problem shape = shape_of(rank, n, batch, false, PERFLAB_F32);
    return plan_passes(&shape, HOPPER_BYTES, &plan) ? plan.pass_count - plan.filter_passes : 0;
}

static void what_fits_shared_memory_takes_one_pass(void **state)
{
    (void)state;
    assert_int_equal(timed_passes(1, 16384, 1024), 1);
    assert_int_equal(timed_passes(1, 4099, 4096), 1);
    assert_int_equal(timed_passes(2, 128, 1024), 1);
    assert_int_equal(timed_passes(3, 64, 64), 2);
    assert_int_equal(timed_passes(1, 1 << 24, 1), 2);
    assert_int_equal(timed_passes(1, 1000003, 1), 3);
    assert_int_equal(timed_passes(3, 1ULL << 22, 1), 0);
}

static number generator_for(int rank, uint64_t n, uint64_t batch, perflab_type type)
{
    static struct plan plan;
    const struct problem shape = shape_of(rank, n, batch, false, type);
    assert_true(plan_passes(&shape, HOPPER_BYTES, &plan));
    assert_true(!plan.generator || plan.convolution_length == n - 1);
    return plan.generator;
}

static void rader_takes_primes_after_smooth_numbers_that_fit_a_tile(void **state)
{
    (void)state;
    assert_int_equal(generator_for(1, 1009, 3, PERFLAB_F32), 11);
    assert_int_equal(generator_for(1, 4001, 2, PERFLAB_F32), 3);
    assert_int_equal(generator_for(1, 7681, 2048, PERFLAB_F32), 17);
    assert_int_equal(generator_for(2, 41, 3, PERFLAB_F32), 6);
    assert_int_equal(generator_for(1, 17, 5, PERFLAB_F64), 3);
    assert_int_equal(generator_for(3, 19, 1, PERFLAB_F64), 2);
    assert_int_equal(generator_for(1, 17, 5, PERFLAB_F32), 0);      /* one butterfly */
    assert_int_equal(generator_for(1, 4099, 4096, PERFLAB_F32), 0); /* 4098 = 6 x 683 */
    assert_int_equal(generator_for(1, 4097, 4096, PERFLAB_F32), 0); /* 17 x 241 */
    assert_int_equal(generator_for(1, 40961, 256, PERFLAB_F32), 0); /* too long */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_has_a_plan),
        cmocka_unit_test(what_fits_shared_memory_takes_one_pass),
        cmocka_unit_test(rader_takes_primes_after_smooth_numbers_that_fit_a_tile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
