/* What one call enqueues, found by capturing it as a graph that is never run. */
#include "worker/device/cuda/cuda_private.h"

#include "util/memory.h"

#include <cuda.h>
#include <math.h>
#include <stdlib.h>

static struct {
    __typeof__(cuGraphKernelNodeGetParams) *launch_of;
    __typeof__(cuKernelGetFunction) *function_of;
    __typeof__(cuFuncGetAttribute) *get;
    CUresult (*name_of)(const char **name, CUfunction function); /* from CUDA 12.3 */
} driver;

static bool find_functions(void)
{
    return (driver.launch_of = driver_function("cuGraphKernelNodeGetParams_v2")) &&
           (driver.function_of = driver_function("cuKernelGetFunction")) &&
           (driver.get = driver_function("cuFuncGetAttribute")) &&
           (driver.name_of = driver_function("cuFuncGetName"));
}

static double attribute_of(CUfunction function, CUfunction_attribute attribute)
{
    int value = 0;
    return driver.get(&value, attribute, function) == CUDA_SUCCESS ? (double)value : NAN;
}

static bool list_kernel(cudaGraphNode_t node, const struct cudaDeviceProp *chip,
                        struct kernel_tally *kernels)
{
    CUDA_KERNEL_NODE_PARAMS call = {0};
    if (driver.launch_of(node, &call) != CUDA_SUCCESS)
        return false;
    CUfunction function = NULL;
    if (!call.kern || driver.function_of(&function, call.kern) != CUDA_SUCCESS)
        function = call.func;
    struct kernel_facts launch = {
        .grid = {call.gridDimX, call.gridDimY, call.gridDimZ},
        .block = {call.blockDimX, call.blockDimY, call.blockDimZ},
        .registers = attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
        .spill_bytes = attribute_of(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
        .shared_bytes =
            call.sharedMemBytes + attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
    if (isnan(launch.registers + launch.shared_bytes) ||
        driver.name_of(&launch.name, function) != CUDA_SUCCESS || !launch.name)
        return false;
    add_occupancy(&launch, chip);
    kernel_tally_add(kernels, launch, NAN);
    return true;
}

/* False for what may hide launches, as a nested graph or a loop does. */
static bool list_node(cudaGraphNode_t node, const struct cudaDeviceProp *chip,
                      struct kernel_tally *kernels)
{
    enum cudaGraphNodeType type = cudaGraphNodeTypeCount;
    cudaGraphNodeGetType(node, &type);
    switch (type) {
    case cudaGraphNodeTypeKernel:
        return list_kernel(node, chip, kernels);
    case cudaGraphNodeTypeMemcpy:
    case cudaGraphNodeTypeMemset:
        kernels->other_seconds = NAN;
        return true;
    case cudaGraphNodeTypeEmpty:
    case cudaGraphNodeTypeHost:
    case cudaGraphNodeTypeEventRecord:
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeMemAlloc:
    case cudaGraphNodeTypeMemFree:
        return true;
    default:
        return false;
    }
}

static void list_graph(cudaGraph_t graph, size_t count, const struct cudaDeviceProp *chip,
                       struct kernel_tally *kernels)
{
    cudaGraphNode_t *nodes = allocate_zeroed(count + 1, sizeof(cudaGraphNode_t));
    bool is_known =
        find_functions() && (count == 0 || cudaGraphGetNodes(graph, nodes, &count) == cudaSuccess);
    for (size_t i = 0; is_known && i < count; i++)
        is_known = list_node(nodes[i], chip, kernels);
    kernels->list.is_known = is_known;
    free(nodes);
    /* A library would take a failure here for its own. */
    cudaGetLastError();
}

enum trace_result trace_call(cudaStream_t stream, const struct cudaDeviceProp *chip,
                             const struct timed_work *work, size_t *operations,
                             struct kernel_tally *kernels)
{
    if (cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed) != cudaSuccess)
        return TRACE_REFUSED;
    const bool called = work->call(work->context);
    cudaGraph_t graph = NULL;
    const cudaError_t status = cudaStreamEndCapture(stream, &graph);
    if (status != cudaSuccess)
        return called && status == cudaErrorStreamCaptureUnjoined ? TRACE_UNJOINED : TRACE_REFUSED;
    const bool counted = called && cudaGraphGetNodes(graph, NULL, operations) == cudaSuccess;
    if (counted)
        list_graph(graph, *operations, chip, kernels);
    cudaGraphDestroy(graph);
    return counted ? TRACE_COUNTED : TRACE_REFUSED;
}
