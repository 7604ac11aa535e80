/* Reads one kernel's rows from a cubin's DWARF line table. libdw cannot: NVIDIA numbers an inlined
 * row's caller within its own kernel, and libdw within the whole table, which gives a wrong line.
 */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_LINES_LINE_TABLE_H
#define PERFLAB_WORKER_DEVICE_CUDA_LINES_LINE_TABLE_H

#include "worker/device/cuda/lines/cubin.h"

/* Where the table sets an address within the kernel, and to which. */
struct table_anchor {
    size_t offset;
    uint64_t address;
};

/* One place, or NULL, for each of that many instructions. */
const struct source_place **line_table_read(struct span table, const struct table_anchor *anchors,
                                            size_t anchor_count, size_t instruction_count,
                                            struct arena *arena);

#endif
