/* What the files of the OpenCL device share. It needs no more than OpenCL 1.2. */
#ifndef PERFLAB_WORKER_DEVICE_OPENCL_OPENCL_PRIVATE_H
#define PERFLAB_WORKER_DEVICE_OPENCL_OPENCL_PRIVATE_H

#include "worker/device/backends.h"

#include <CL/cl.h>

// clang-format off
#define OPENCL_FUNCTIONS(X) \
    X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) \
    X(clCreateKernel) X(clCreateProgramWithBinary) X(clCreateProgramWithSource) \
    X(clCreateSubBuffer) X(clCreateUserEvent) X(clEnqueueBarrierWithWaitList) \
    X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer) X(clEnqueueMapBuffer) X(clEnqueueNDRangeKernel) \
    X(clEnqueueReadBuffer) X(clEnqueueUnmapMemObject) X(clEnqueueWriteBuffer) X(clFinish) \
    X(clGetDeviceIDs) X(clGetDeviceInfo) X(clGetEventProfilingInfo) X(clGetKernelArgInfo) \
    X(clGetKernelInfo) X(clGetKernelWorkGroupInfo) X(clGetPlatformIDs) X(clGetPlatformInfo) \
    X(clGetProgramBuildInfo) X(clGetProgramInfo) X(clReleaseEvent) X(clReleaseKernel) \
    X(clReleaseMemObject) X(clReleaseProgram) X(clSetKernelArg) X(clSetUserEventStatus)
// clang-format on

/* The loader's functions, and the device once it is open. */
extern struct opencl {
    OPENCL_FUNCTIONS(SYMBOL_MEMBER)
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    const struct gpu_extension *gpu;
    char *identity; /* of the device and its driver */
    bool shares_host_memory, can_gate;
    uint64_t memory_bytes, largest_allocation, largest_constant, alignment;
} opencl;

bool opencl_load(void);
/* False, with the cause in device_error, unless `status` is success. */
bool opencl_ok(cl_int status, const char *doing);

uint64_t memory_free_bytes(void);
void *memory_allocate(size_t bytes);
void memory_release(void *memory, size_t bytes);
void *memory_allocate_pinned(size_t bytes);
void memory_release_pinned(void *memory);
bool memory_fill(void *memory, int byte, size_t bytes);
bool memory_copy(void *to, const void *from, size_t bytes);
bool memory_wait(void);
/* A cl_mem from `address` to the end of its allocation. */
bool memory_find_handle(const void *address, void **handle);
/* The same, but of no more than `most_bytes`. */
bool memory_find_view(const void *address, size_t most_bytes, void **handle);

struct module *program_load(const void *image);
void program_unload(struct module *module);
enum launch_result program_launch_call(struct module *module, const char *linked_name,
                                       const perflab_kernel_call *call, int spills_below);
/* Waits for `after` and gives `done`, where those are not NULL. */
enum launch_result program_launch(struct module *module, const perflab_kernel_call *call,
                                  cl_event after, cl_event *done);

bool support_start(void);
bool support_checksum(const void *memory, size_t bytes, uint64_t *sum);
bool support_flush_cache(double written_share);
bool support_fill_local_memory(int byte);
/* An empty kernel, for its event. */
bool support_mark(cl_event *done);
/* Keeps one thread busy for that many turns of a loop. */
bool support_delay(uint64_t turns, cl_event after, cl_event *done);

bool gate_start(void);
bool gate_time(const struct timed_work *work, struct timing *timing);

#endif
