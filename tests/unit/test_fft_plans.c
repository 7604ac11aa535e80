/* That gpu/tuned has a plan for every size, and that it is one which a GPU can run. */
#include "unit.h"

#include "../../plugins/fft/pass_plan.h"

static const struct chip TURING = {64 << 10, 0}, HOPPER = {227 << 10, 16};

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

static void check_joined(const struct pass *first, const struct pass *second)
{
    assert_int_equal(first->tile.threads, second->tile.threads);
    assert_int_equal(first->tile.shared_bytes, second->tile.shared_bytes);
    if (first->cluster) {
        assert_int_equal(first->cluster * first->tile.lines, first->group_lines);
        assert_int_equal(first->cluster * second->tile.lines, second->group_lines);
    } else {
        /* Otherwise a block would wait for one that may have no room to start. */
        assert_true(first->head_start * lines_in_tile(first) > first->group_lines);
    }
}

static void check_plan(struct problem shape, struct chip chip)
{
    static struct plan plan;
    if (!plan_passes(&shape, chip, &plan))
        fail_msg("no plan for n = %llu, rank = %d", (number)shape.n, shape.rank);
    assert_int_equal(plan.sources[plan.filter_passes], ARRAY_INPUT);
    assert_int_equal(plan.targets[plan.pass_count - 1], ARRAY_OUTPUT);
    assert_int_equal(plan.elements[ARRAY_OUTPUT], shape.batch * shape.lines * shape.bins);
    for (int i = 0; i < plan.pass_count; i++) {
        const struct pass *pass = &plan.passes[i];
        assert_in_range(pass->tile.threads * pass->tile.resident_blocks, 32, 1024);
        assert_in_range(pass->tile.shared_bytes, 0, chip.shared_bytes);
        assert_in_range(pass->cluster, 0, chip.largest_cluster);
        if (pass->leads)
            check_joined(pass, pass + 1);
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
                           kind & 4 ? TURING : HOPPER);
    static const uint64_t powers[] = {1ULL << 32, 3486784401, 1220703125, 887503681, 815730721};
    for (size_t i = 0; i < 2 * sizeof powers / sizeof *powers; i++)
        check_plan(shape_of(1, powers[i / 2], 1, false, i % 2 ? PERFLAB_F64 : PERFLAB_F32), TURING);
}

/* A letter for each timed pass: r for rows, c for columns, and capitals for real lines in pairs.
 * Two passes in one kernel are joined by + through the cache, and by & in a cluster. */
static const char *route(struct problem shape, struct chip chip)
{
    static struct plan plan;
    static char text[2 * MAX_PASSES + 1];
    char *end = text;
    const int count = plan_passes(&shape, chip, &plan) ? plan.pass_count : 0;
    for (const struct pass *pass = plan.passes + plan.filter_passes; pass < plan.passes + count;
         pass++) {
        *end++ = pass->tile.in_columns ? 'c' : pass->pairs ? 'R' : 'r';
        if (pass->leads)
            *end++ = pass->cluster ? '&' : '+';
    }
    *end = '\0';
    return text;
}

static const char *complex_route(int rank, uint64_t n, uint64_t batch, struct chip chip)
{
    return route(shape_of(rank, n, batch, false, PERFLAB_F32), chip);
}

static const char *real_route(int rank, uint64_t n, uint64_t batch)
{
    return route(shape_of(rank, n, batch, true, PERFLAB_F32), HOPPER);
}

static void what_fits_shared_memory_takes_one_pass(void **state)
{
    (void)state;
    assert_string_equal(complex_route(1, 10000, 1024, HOPPER), "r");
    assert_string_equal(complex_route(1, 4099, 4096, HOPPER), "r");
    assert_string_equal(complex_route(3, 24, 1024, HOPPER), "r");
    assert_string_equal(complex_route(1, 1 << 24, 1, HOPPER), "cc");
    assert_string_equal(complex_route(1, 1000003, 1, HOPPER), "ccc");
    assert_string_equal(complex_route(3, 1ULL << 22, 1, HOPPER), "");
}

static void passes_share_a_kernel_in_a_cluster_or_through_the_cache(void **state)
{
    (void)state;
    const struct chip portable = {HOPPER.shared_bytes, 8}, without = {HOPPER.shared_bytes, 0};
    assert_string_equal(complex_route(2, 128, 1024, HOPPER), "r&c");
    assert_string_equal(complex_route(2, 128, 1024, without), "r");
    assert_string_equal(complex_route(1, 131072, 128, HOPPER), "c&c");
    assert_string_equal(complex_route(1, 131072, 128, portable), "c+c");
    assert_string_equal(complex_route(3, 256, 1, HOPPER), "r&cc");
    assert_string_equal(complex_route(3, 64, 64, HOPPER), "r+c");
    assert_string_equal(complex_route(3, 64, 1, HOPPER), "rc"); /* it stays in the cache anyway */
    assert_string_equal(complex_route(2, 430, 90, HOPPER), "r+c");
    assert_string_equal(complex_route(3, 47, 161, HOPPER), "rc"); /* too much code for one kernel */
    assert_string_equal(real_route(1, 65536, 256), "c&c");
    assert_string_equal(real_route(2, 768, 28), "r+c");
}

static void real_lines_of_odd_length_go_in_pairs(void **state)
{
    (void)state;
    assert_string_equal(real_route(1, 2187, 100), "R");
    assert_string_equal(real_route(1, 3001, 100), "R");
    assert_string_equal(real_route(1, 4099, 100), "R");
    assert_string_equal(real_route(3, 15, 100), "R");
    assert_string_equal(real_route(2, 257, 254), "R+c");
}

static number generator_for(int rank, uint64_t n, uint64_t batch, perflab_type type)
{
    static struct plan plan;
    const struct problem shape = shape_of(rank, n, batch, false, type);
    assert_true(plan_passes(&shape, HOPPER, &plan));
    assert_true(!plan.convolution.generator || plan.convolution.length == n - 1);
    return plan.convolution.generator;
}

static void rader_takes_primes_after_smooth_numbers_that_fit_a_tile(void **state)
{
    (void)state;
    assert_int_equal(generator_for(1, 1009, 3, PERFLAB_F32), 11);
    assert_int_equal(generator_for(1, 4001, 2, PERFLAB_F32), 3);
    assert_int_equal(generator_for(1, 7681, 2048, PERFLAB_F32), 17);
    assert_int_equal(generator_for(2, 73, 3, PERFLAB_F32), 5);
    assert_int_equal(generator_for(3, 37, 1, PERFLAB_F64), 2);
    assert_int_equal(generator_for(1, 61, 5, PERFLAB_F32), 0);      /* one butterfly */
    assert_int_equal(generator_for(1, 107, 5, PERFLAB_F32), 0);     /* 106 = 2 x 53 */
    assert_int_equal(generator_for(1, 4099, 4096, PERFLAB_F32), 0); /* 4098 = 6 x 683 */
    assert_int_equal(generator_for(1, 4097, 4096, PERFLAB_F32), 0); /* 17 x 241 */
    assert_int_equal(generator_for(1, 40961, 256, PERFLAB_F32), 0); /* too long */
}

static bool convolves(uint64_t n, perflab_type type)
{
    static struct plan plan;
    const struct problem shape = shape_of(1, n, 100, false, type);
    assert_true(plan_passes(&shape, HOPPER, &plan));
    return plan.convolution.length > 0;
}

static void a_prime_up_to_twice_the_usual_radix_is_one_butterfly(void **state)
{
    (void)state;
    assert_false(convolves(777, PERFLAB_F32)); /* 21 x 37 */
    assert_false(convolves(92, PERFLAB_F64));  /* 4 x 23 */
    assert_true(convolves(777, PERFLAB_F64));
    assert_true(convolves(58, PERFLAB_F64)); /* 2 x 29 */
}

/* 1008 = 7 x 9 x 16, and each of those is one butterfly. */
static void rader_needs_no_twiddles_between_coprime_factors(void **state)
{
    (void)state;
    static struct plan plan;
    const struct problem shape = shape_of(1, 1009, 100, false, PERFLAB_F32);
    assert_true(plan_passes(&shape, HOPPER, &plan));
    const struct tile *tile = &plan.passes[plan.filter_passes].tile;
    assert_int_equal(tile->stage_count, 7);
    for (number i = 1; i + 1 < tile->stage_count; i++)
        assert_int_equal(tile->stages[i].done, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_has_a_plan),
        cmocka_unit_test(what_fits_shared_memory_takes_one_pass),
        cmocka_unit_test(passes_share_a_kernel_in_a_cluster_or_through_the_cache),
        cmocka_unit_test(real_lines_of_odd_length_go_in_pairs),
        cmocka_unit_test(a_prime_up_to_twice_the_usual_radix_is_one_butterfly),
        cmocka_unit_test(rader_needs_no_twiddles_between_coprime_factors),
        cmocka_unit_test(rader_takes_primes_after_smooth_numbers_that_fit_a_tile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
