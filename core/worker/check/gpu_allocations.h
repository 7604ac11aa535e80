/* Finds the memory that code has allocated on a GPU for itself. No driver lists that, so this looks
 * for its addresses in the process, as a conservative garbage collector does. */
#ifndef PERFLAB_WORKER_CHECK_GPU_ALLOCATIONS_H
#define PERFLAB_WORKER_CHECK_GPU_ALLOCATIONS_H

#include "worker/problem/problem.h"

/* What the process can write, without the host's side of the buffers. It is empty if the back end
 * cannot find allocations, or the system does not tell. The caller frees `items`. */
struct spans host_memory_beside_buffers(const struct problem *problem);

/* Appends the allocations that this memory points into, apart from buffers and scratch. */
void add_gpu_allocations(const struct problem *problem, struct spans *to);

/* Gives zeros for memory that has been unmapped. */
void host_memory_read(char *to, struct span from);

#endif
