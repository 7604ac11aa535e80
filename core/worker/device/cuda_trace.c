/* What one call enqueues, found by capturing it as a graph that is never run. */
#include "worker/device/cuda_private.h"

enum trace_result trace_call(cudaStream_t stream, const struct timed_work *work, size_t *operations)
{
    if (cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed) != cudaSuccess)
        return TRACE_REFUSED;
    const bool called = work->call(work->context);
    cudaGraph_t graph = NULL;
    const cudaError_t status = cudaStreamEndCapture(stream, &graph);
    if (status != cudaSuccess)
        return called && status == cudaErrorStreamCaptureUnjoined ? TRACE_UNJOINED : TRACE_REFUSED;
    const bool counted = cudaGraphGetNodes(graph, NULL, operations) == cudaSuccess;
    cudaGraphDestroy(graph);
    return called && counted ? TRACE_COUNTED : TRACE_REFUSED;
}
