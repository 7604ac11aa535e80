/* That the bundled plugins' work sharing hands out every item once. */
#include "unit.h"

#include "../../plugins/common/shares.h"
#include "util/memory.h"

enum {
    HELPING_ITEMS = 7,
    MOST_ITEMS = 5000
};

static void divide(struct shares *shares, int threads, uint64_t items)
{
    omp_set_num_threads(threads);
    shares_divide(shares, items, HELPING_BYTES / HELPING_ITEMS);
}

static void check_team(int planned, int present, uint64_t items)
{
    _Atomic int taken[MOST_ITEMS + HELPING_ITEMS] = {0};
    struct shares shares;
    divide(&shares, planned, items);
#pragma omp parallel num_threads(present)
    for (struct helping helping = {0}; shares_take(&shares, &helping);)
        for (uint64_t i = helping.first; i < helping.end; i++)
            taken[i]++;
    for (uint64_t i = 0; i < MOST_ITEMS + HELPING_ITEMS; i++)
        assert_int_equal(taken[i], i < items);
}

static void every_item_is_taken_once_by_any_team(void **state)
{
    (void)state;
    static const int teams[][2] = {{1, 1}, {3, 3}, {8, 1}, {2, 5}, {MOST_SHARES + 9, 4}};
    static const uint64_t counts[] = {0, 1, HELPING_ITEMS, 43, MOST_ITEMS};
    for (size_t t = 0; t < COUNT_OF(teams); t++)
        for (size_t c = 0; c < COUNT_OF(counts); c++)
            check_team(teams[t][0], teams[t][1], counts[c]);
}

static void each_thread_starts_on_its_own_share(void **state)
{
    (void)state;
    struct helping helpings[3] = {0};
    struct shares shares;
    divide(&shares, 3, 300);
#pragma omp parallel num_threads(3)
    shares_take(&shares, &helpings[omp_get_thread_num()]);
    for (int thread = 0; thread < 3; thread++) {
        assert_int_equal(helpings[thread].first, 100 * thread);
        assert_int_equal(helpings[thread].end, 100 * thread + HELPING_ITEMS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_is_taken_once_by_any_team),
        cmocka_unit_test(each_thread_starts_on_its_own_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
