#include "unit.h"

#include "query/geomean.h"
#include "util/arena.h"
#include "util/memory.h"

static void means_are_over_the_problems_that_every_series_has(void **state)
{
    (void)state;
    /* Series 1 has no terms, series 2 lacks problem 2, and its problem 3 is not positive. */
    const struct geomean_term terms[] = {
        {0, 0, {1, 1, 4}, "w"},     {0, 1, {4, 1, 16}, "w"},    {0, 2, {100, NAN, NAN}, "w"},
        {0, 3, {5, NAN, NAN}, "w"}, {2, 0, {2, NAN, NAN}, "w"}, {2, 1, {32, NAN, NAN}, "w"},
        {2, 3, {0, NAN, NAN}, "w"},
    };
    struct arena arena = {0};
    const struct geomeans all = geomeans_of(terms, COUNT_OF(terms), 4, &arena);
    assert_int_equal(all.shared_count, 2);
    assert_true(all.is_shared[0] && all.is_shared[1] && !all.is_shared[2] && !all.is_shared[3]);
    assert_near(all.means[0].median, 2, 1e-12);
    assert_near(all.means[0].low, 1, 1e-12);
    assert_near(all.means[0].high, 8, 1e-12);
    assert_near(all.means[2].median, 8, 1e-12);
    assert_true(isnan(all.means[2].low));
    assert_int_equal(geomeans_of(NULL, 0, 4, &arena).shared_count, 0);
    arena_free(&arena);
}

static void arrays_that_grow_in_one_arena_keep_their_elements(void **state)
{
    (void)state;
    struct arena arena = {0};
    size_t *up = NULL, *down = NULL, up_count = 0, down_count = 0;
    for (size_t i = 0; i < 1000; i++) {
        *ARENA_APPEND(&arena, up, up_count) = i;
        *ARENA_APPEND(&arena, down, down_count) = 999 - i;
    }
    for (size_t i = 0; i < 1000; i++) {
        assert_int_equal(up[i], i);
        assert_int_equal(down[i], 999 - i);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(means_are_over_the_problems_that_every_series_has),
        cmocka_unit_test(arrays_that_grow_in_one_arena_keep_their_elements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
