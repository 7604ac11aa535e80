#include <cuda.h>

constexpr int tile = 32;

// Each block has the copy engine fetch one tile, and writes it out transposed.
__global__ void transpose(const __grid_constant__ CUtensorMap map, int n, float *out)
{
    __shared__ alignas(128) float values[tile][tile];
    __shared__ alignas(8) unsigned long long arrived;
    const unsigned barrier = __cvta_generic_to_shared(&arrived);
    const unsigned to = __cvta_generic_to_shared(values);
    const int row = blockIdx.y * tile, column = blockIdx.x * tile;
    if (threadIdx.x == 0 && threadIdx.y == 0) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;"
                     "fence.proxy.async.shared::cta;"
                     "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                     "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%2], [%3, {%4, %5}], [%0];" ::"r"(barrier),
                     "n"(sizeof values), "r"(to), "l"(&map), "r"(column), "r"(row)
                     : "memory");
    }
    __syncthreads();
    for (unsigned done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0;"
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(barrier)
                     : "memory");
    for (int y = threadIdx.y; y < tile; y += blockDim.y)
        if (column + y < n && row + threadIdx.x < n)
            out[(size_t)(column + y) * n + row + threadIdx.x] = values[threadIdx.x][y];
}
