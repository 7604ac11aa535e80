/* The machine that a run is on: asking a worker about it, and what can run on it. */
#ifndef PERFLAB_SUPERVISOR_MACHINE_H
#define PERFLAB_SUPERVISOR_MACHINE_H

#include "plan/plan.h"
#include "results/host.h"
#include "supervisor/perturbation.h"
#include "supervisor/worker_process.h"

/* Sets of back ends. */
enum {
    CUDA_BACKEND = 1 << PERFLAB_CUDA,
    OPENCL_BACKEND = 1 << PERFLAB_OPENCL,
    EITHER_BACKEND = CUDA_BACKEND | OPENCL_BACKEND
};

struct device_choice {
    bool cpu_only, gpu_only;
    unsigned backends; /* one of which must start; 0 if no GPU is named */
    int index;
};

/* `text` may be NULL. Complains and returns false if it is not a device. */
bool device_choice_read(const char *text, struct device_choice *choice);

/* Those that its GPU cases are written for. */
unsigned plan_backends(const struct plan *plan);

/* Asks a worker, and starts a GPU of a wanted back end, CUDA's first; or says why not in
 * `gpu_problem`. Complains and returns NULL if the CPU cannot be described, or a GPU that was named
 * is unusable. */
struct host *host_describe(struct device_choice choice, unsigned wanted_backends);
/* Likewise. CUDA starts slowly, so if it does, `worker` stays, with `plugin` loaded. */
struct host *host_describe_in(struct worker *worker, const struct plugin_info *plugin,
                              struct device_choice choice, unsigned wanted_backends);
void host_list_opencl_devices(struct host *host);

/* The most that it may run on, and 0 for a GPU case. */
int host_threads(const struct host *host, const struct plan_case *one);

/* Why a case cannot run here, to be freed; NULL if it can. */
char *host_obstacle(const struct host *host, const struct plan_case *one);

/* Measures the ceiling of `threads` CPU threads, or with 0 the GPU's, and keeps the better of each
 * figure if there was one. A failure is a warning. `idle` is NULL, or a worker that has run no
 * case. */
void host_measure_ceiling(struct host *host, int threads, struct worker *idle);

/* Asks `worker`, unless the case cannot run here and so is skipped. Frees the request. Only
 * measuring and auditing need a history. */
json_t *host_ask(const struct host *host, struct worker *worker, const struct plan_case *one,
                 struct request request, struct test_history *history);

#endif
