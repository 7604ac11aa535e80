// Launchers that lose their time outside the kernel.
#include "gpu.cu"

#include <chrono>

void in_pieces(int pieces, int n, const float *x, float *y, cudaStream_t on)
{
    for (int at = 0; at < n; at += n / pieces)
        scale_and_add<<<n / pieces / 1024, 256, 0, on>>>(2, 1, (const float4 *)(x + at),
                                                         (float4 *)(y + at));
}

// As a launcher does that makes a plan in every call.
void after_planning(int microseconds, int n, const float *x, float *y, cudaStream_t on)
{
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);
    while (std::chrono::steady_clock::now() < end)
        continue;
    in_pieces(1, n, x, y, on);
}
