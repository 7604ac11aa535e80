/* The host memory that some code keeps for itself: its static data, and what it allocates. A cold
 * call must find that out of the caches too. Every list here is sorted, with no overlap. */
#ifndef PERFLAB_WORKER_DEVICE_CPU_FOOTPRINT_H
#define PERFLAB_WORKER_DEVICE_CPU_FOOTPRINT_H

#include "worker/device/device.h"

struct footprint_mark {
    struct spans mappings;
    char *heap_top;
    void *plugs;
};

/* Between these two, every allocation and every library that is loaded is noted. The second adds
 * them to `footprint`, unless that is NULL. */
struct footprint_mark footprint_begin(void);
void footprint_end(struct footprint_mark *mark, struct spans *footprint);
/* Adds what has been noted so far, and goes on noting. */
void footprint_update(const struct footprint_mark *mark, struct spans *footprint);

/* Adds the data of a loaded file: all of it, or only what can be written. */
void footprint_add_file(struct spans *footprint, const char *path, bool writable_only);
void footprint_add(struct spans *footprint, const struct spans *more);
void footprint_remove(struct spans *footprint, struct span span);
/* Such as what has been unmapped, or a guard page that an allocator has put into the heap. */
void footprint_remove_unreadable(struct spans *footprint);

/* A mapping of just this size is taken for a stack, and is no part of a footprint. */
size_t thread_stack_bytes(void);

/* All that this process can write and has in memory. False where the system does not tell. */
bool footprint_of_process(struct spans *resident);
bool is_mapped(struct span span);
/* Appends to `to`, which need not be sorted, the parts that are in memory now. */
void footprint_resident(const struct spans *footprint, struct spans *to);
/* Of those parts. */
uint64_t footprint_checksum(const struct spans *footprint);

#endif
