/* What the files of the CUDA device share. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_CUDA_PRIVATE_H
#define PERFLAB_WORKER_DEVICE_CUDA_CUDA_PRIVATE_H

#include "worker/device/device.h"

#include <cuda_runtime_api.h>

/* False, with the cause in device_error, unless `status` is success. */
bool cuda_ok(cudaError_t status, const char *doing);
/* Until the whole device is idle. */
bool cuda_wait(void);

/* A function of the driver's; NULL if it is too old to have it. */
void *driver_function(const char *name);

bool modules_start(int capability);
struct module *module_load(const void *image);
void module_unload(struct module *module);
/* From now on they stay loaded, since CUPTI takes code that is loaded where other code was for
 * that. Dependent launches start in turn, or a kernel's time would include its wait. */
void modules_serve_profilers(void);
enum launch_result module_launch(struct module *module, const char *name, const perflab_grid *grid,
                                 const void *arguments, cudaStream_t stream);
enum launch_result module_launch_call(struct module *module, const char *linked_name,
                                      const perflab_kernel_call *call, int spills_below,
                                      cudaStream_t stream);
bool module_find_symbol(struct module *module, const char *linked_name, struct span *found);

bool cache_start(const struct gpu_extension *gpu, struct module *kernels);
bool cache_flush(double written_share);
bool cache_is_filler(const void *allocation);
void cache_forget_hints(void);
bool cache_fill_shared_memory(int byte);

/* Adds the possible occupancy, its limit and the waves to what is known of a launch. */
void add_occupancy(struct kernel_facts *launch, const struct cudaDeviceProp *chip);

enum trace_result trace_call(cudaStream_t stream, const struct cudaDeviceProp *chip,
                             const struct timed_work *work, size_t *operations,
                             struct kernel_tally *kernels);

/* Leaves the data and the caches as a timed call finds them, and the GPU idle. */
bool ready_for_profiler(const struct timed_work *work);
bool call_and_wait(const struct timed_work *work);
/* NULL, with the cause in device_error, if the thread has none. */
struct CUctx_st *current_context(void);
void profilers_start(const struct cudaDeviceProp *chip, int device_index);
extern const struct profiler cuda_profilers[PROFILER_KINDS];

bool timeline_open(const struct cudaDeviceProp *chip);
bool timeline_take(const struct timed_work *work, struct kernel_tally *kernels);
bool counters_open(int device_index, bool may_patch);
bool counters_take(const struct timed_work *work, json_t *reply);
bool lines_take(const struct timed_work *work, bool may_sample, bool may_patch, int multiprocessors,
                json_t *reply);

bool timing_start(const struct gpu_extension *gpu);
bool timing_time(const struct timed_work *work, struct timing *timing);
bool timing_checksum(const void *memory, size_t bytes, uint64_t *sum);
double timing_lost_share(void);
bool timing_finds_off_stream_work(const struct timed_work *work, const struct span *outputs,
                                  size_t output_count, bool *found);

#endif
