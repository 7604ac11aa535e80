/* That gpu/split's route covers a product, and is one which a GPU can launch. */
#include "unit.h"

#include "../../plugins/gemm/arguments.h"
#include "../../plugins/gemm/split_route.h"

enum {
    MULTIPROCESSORS = 132
};

static void assert_just_covers(int64_t count, int64_t size, int64_t whole)
{
    assert_in_range(whole, (count - 1) * size + 1, count * size);
}

static void check_route(int64_t m, int64_t n, int64_t k, int multiprocessors)
{
    const struct route route = choose_route(m, n, k, multiprocessors);
    assert_just_covers(route.down, route.rows, m);
    assert_just_covers(route.across, route.columns, n);
    assert_just_covers(route.stages, route.small_warps ? SPLIT_SMALL_EDGE : SPLIT_DEPTH, k);
    assert_just_covers(route.slices, route.slice_stages, route.stages);
    assert_true(route.kernel != ROUTE_WGMMA || k >= SPLIT_DEPTH / 2);
    if (route.kernel == ROUTE_SHALLOW) {
        assert_true(route.stages == 1 && route.down * route.across <= INT32_MAX);
        assert_int_equal(
            route.rows * route.columns % (2 * SPLIT_SHALLOW_THREADS * SPLIT_SHALLOW_UNROLL), 0);
    }
    if (is_thin(&route)) {
        assert_true(route.kernel == ROUTE_FEW_COLUMNS ? route.columns == n : route.rows == m);
        assert_true(route.rows * route.columns <= SPLIT_THIN_THREADS);
        assert_true(route.down * route.across <= INT32_MAX && route.slices <= UINT16_MAX);
    }
    assert_true(route.splits_b_ahead || !route.splits_a_ahead);
    if (route.small_warps) {
        assert_in_range(route.small_warps, 1, SPLIT_SMALL_WARPS);
        assert_true(route.down <= UINT16_MAX && route.slices <= UINT16_MAX);
        assert_true(m * k + k * n + route.slices * m * n < INT32_MAX);
    }
}

static void every_shape_has_a_route(void **state)
{
    (void)state;
    const int64_t largest = 1LL << 34;
    for (int64_t m = 1; m < largest; m = 3 * m + 1)
        for (int64_t n = 1; n < largest / m; n *= 4)
            for (int64_t k = 1; k < largest / m && k < largest / n; k = 2 * k + 3)
                check_route(m, n, k, k % 3 ? MULTIPROCESSORS : 16);
}

static void the_route_follows_the_shape(void **state)
{
    (void)state;
    assert_int_not_equal(choose_route(256, 256, 256, MULTIPROCESSORS).small_warps, 0);
    assert_true(choose_route(4096, 4096, 4096, MULTIPROCESSORS).splits_a_ahead);
    assert_int_equal(choose_route(769, 1283, 5, MULTIPROCESSORS).kernel, ROUTE_SHALLOW);
    assert_int_equal(choose_route(100000, 8, 8, MULTIPROCESSORS).columns, 8);
    assert_int_equal(choose_route(4096, 1, 4096, MULTIPROCESSORS).kernel, ROUTE_FEW_COLUMNS);
    assert_int_equal(choose_route(3, 4096, 4096, MULTIPROCESSORS).kernel, ROUTE_FEW_ROWS);
    assert_true(choose_route(1, 1, 1 << 24, MULTIPROCESSORS).slices >= MULTIPROCESSORS / 2);
    const struct route tall = choose_route(8192, 64, 8192, MULTIPROCESSORS);
    assert_true(tall.columns == 64 && tall.splits_b_ahead && !tall.splits_a_ahead);
    const struct route deep = choose_route(256, 256, 65536, MULTIPROCESSORS);
    assert_true(deep.slices > 16 && !deep.splits_b_ahead);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_has_a_route),
        cmocka_unit_test(the_route_follows_the_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
