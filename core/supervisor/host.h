/* The machine that a run is on, as its entry of `hosts`. */
#ifndef PERFLAB_SUPERVISOR_HOST_H
#define PERFLAB_SUPERVISOR_HOST_H

#include "plan/plan.h"

struct device_choice {
    bool cpu_only, gpu_only;
    int gpu_index;
};

/* `text` may be NULL. Complains and returns false if it is not a device. */
bool device_choice_read(const char *text, struct device_choice *choice);

/* Asks a worker. With `with_gpu` it starts the GPU, or says why not in `gpu_problem`. Complains
 * and returns NULL if the CPU cannot be described, or a GPU that was insisted on is unusable. */
json_t *host_describe(struct device_choice choice, bool with_gpu);

bool host_has_gpu(const json_t *host);
/* A count for ALL_THREADS, and 0 for a GPU case. */
int host_threads(const json_t *host, const struct plan_case *one);

/* Why a case cannot run here, to be freed; NULL if it can. */
char *host_obstacle(const json_t *host, const struct plan_case *one);

/* Measures the ceiling of `threads` CPU threads, or with 0 the GPU's, and keeps the better of each
 * figure if there was one. A failure is a warning. */
void host_measure_ceiling(json_t *host, int threads);

#endif
