/* Which processors threads get, on machines that hwloc makes up. */
#include "unit.h"

#include "worker/device/cpu/core_order.h"

#include <stdbool.h>
#include <stdlib.h>

static void add_kind(hwloc_topology_t topology, const char *cpus, int efficiency)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(set, cpus);
    assert_int_equal(hwloc_cpukinds_register(topology, set, efficiency, 0, NULL, 0), 0);
    hwloc_bitmap_free(set);
}

/* Four cores of two hardware threads; with `has_kinds` the last two cores are the faster. */
static void expect_order(bool has_kinds, const char *allowed_cpus, const int *cpus, size_t count,
                         size_t fast_cores)
{
    hwloc_topology_t topology = NULL;
    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(topology, "core:4 pu:2");
    assert_int_equal(hwloc_topology_load(topology), 0);
    if (has_kinds) {
        add_kind(topology, "4-7", 1);
        add_kind(topology, "0-3", 0);
    }
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(allowed, allowed_cpus);
    const struct core_order order = core_order_of(topology, allowed);
    assert_int_equal(order.count, count);
    assert_memory_equal(order.cpus, cpus, count * sizeof *cpus);
    assert_int_equal(order.fast_cores, fast_cores);
    free(order.cpus);
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(topology);
}

static void each_core_gets_a_thread_before_any_gets_two(void **state)
{
    (void)state;
    expect_order(false, "0-7", (const int[]){0, 2, 4, 6, 1, 3, 5, 7}, 8, 0);
}

static void the_fastest_allowed_kind_comes_first(void **state)
{
    (void)state;
    expect_order(true, "0-7", (const int[]){4, 6, 0, 2, 5, 7, 1, 3}, 8, 2);
    expect_order(true, "0-1,7", (const int[]){7, 0, 1}, 3, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_core_gets_a_thread_before_any_gets_two),
        cmocka_unit_test(the_fastest_allowed_kind_comes_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
