// The softmax of each row. A warp reads its row three times, the last two mostly from the caches.
__global__ void softmax(int rows, int columns, const float *x, float *y)
{
    const long row = (blockIdx.x * (long)blockDim.x + threadIdx.x) / 32;
    if (row >= rows)
        return;
    x += row * columns;
    y += row * columns;
    float largest = x[0], sum = 0;
    for (int i = threadIdx.x % 32; i < columns; i += 32)
        largest = fmaxf(largest, x[i]);
    for (int lanes = 16; lanes > 0; lanes /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, lanes));
    for (int i = threadIdx.x % 32; i < columns; i += 32)
        sum += expf(x[i] - largest);
    for (int lanes = 16; lanes > 0; lanes /= 2)
        sum += __shfl_xor_sync(~0U, sum, lanes);
    for (int i = threadIdx.x % 32; i < columns; i += 32)
        y[i] = expf(x[i] - largest) / sum;
}
