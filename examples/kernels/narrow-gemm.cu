#include <cuda_bf16.h>
#include <cuda_fp8.h>

// C = A B', with one thread for each element and no tensor cores.
template <class Sum, class In, class Out>
__global__ void multiply(int n, const In *a, const In *b, Out *c)
{
    constexpr int tile = 16;
    __shared__ Sum rows[tile][tile], columns[tile][tile + 1];
    const int x = threadIdx.x, y = threadIdx.y;
    const size_t row = blockIdx.y * tile, column = blockIdx.x * tile;
    Sum sum = 0;
    for (int first = 0; first < n; first += tile) {
        rows[y][x] = Sum(a[(row + y) * n + first + x]);
        columns[y][x] = Sum(b[(column + y) * n + first + x]);
        __syncthreads();
        for (int k = 0; k < tile; k++)
            sum += rows[y][k] * columns[x][k];
        __syncthreads();
    }
    c[(row + y) * n + column + x] = Out(sum);
}
