/* The order in which threads are given processors. */
#ifndef PERFLAB_WORKER_DEVICE_CPU_CORE_ORDER_H
#define PERFLAB_WORKER_DEVICE_CPU_CORE_ORDER_H

#include <hwloc.h>

/* One hardware thread of each core, the fastest kind of core first; then a second, and so on. */
struct core_order {
    int *cpus; /* the caller's to free */
    size_t count, cores, fast_cores;
};

struct core_order core_order_of(hwloc_topology_t topology, hwloc_const_bitmap_t allowed);

#endif
