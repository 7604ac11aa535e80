#include "worker/device/cpu/core_order.h"

#include "util/memory.h"

/* Moves a hardware thread of each core that is `among` from `left` to the order. */
static void take_one_of_each(hwloc_topology_t topology, hwloc_const_bitmap_t among,
                             hwloc_bitmap_t left, hwloc_bitmap_t seen, struct core_order *order)
{
    hwloc_bitmap_t here = hwloc_bitmap_alloc();
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_by_depth(topology, depth, core));) {
        hwloc_bitmap_and(here, core->cpuset, left);
        const int cpu = hwloc_bitmap_first(here);
        if (cpu < 0 || !hwloc_bitmap_isset(among, (unsigned)cpu) ||
            hwloc_bitmap_intersects(core->cpuset, seen))
            continue;
        *APPEND(order->cpus, order->count) = cpu;
        hwloc_bitmap_clr(left, (unsigned)cpu);
        hwloc_bitmap_set(seen, (unsigned)cpu);
    }
    hwloc_bitmap_free(here);
}

struct core_order core_order_of(hwloc_topology_t topology, hwloc_const_bitmap_t allowed)
{
    struct core_order order = {0};
    hwloc_bitmap_t left = hwloc_bitmap_dup(allowed);
    hwloc_bitmap_t seen = hwloc_bitmap_alloc();
    hwloc_bitmap_t kind = hwloc_bitmap_alloc();
    for (size_t before = SIZE_MAX; order.count != before;) {
        before = order.count;
        hwloc_bitmap_zero(seen);
        /* hwloc lists the slowest first, and gives no efficiency where it cannot rank them. */
        for (int i = hwloc_cpukinds_get_nr(topology, 0); i-- > 0;) {
            int efficiency = -1;
            hwloc_cpukinds_get_info(topology, (unsigned)i, kind, &efficiency, NULL, NULL, 0);
            if (efficiency >= 0)
                take_one_of_each(topology, kind, left, seen, &order);
            if (before == 0 && order.fast_cores == 0)
                order.fast_cores = order.count;
        }
        take_one_of_each(topology, allowed, left, seen, &order);
        if (before == 0)
            order.cores = order.count;
    }
    hwloc_bitmap_free(kind);
    hwloc_bitmap_free(seen);
    hwloc_bitmap_free(left);
    return order;
}
