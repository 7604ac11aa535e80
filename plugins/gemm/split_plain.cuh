/* gpu/split's last resort: f32 multiply-adds. It is slow, and serves for infinities, for NaN, and
 * for values near the least f32 among much larger ones. */

enum {
    PLAIN_ROWS = 16
};

/* A warp's share of C from (top, left) on, over the steps from `first` to `end`. */
static __device__ void multiply_plainly(const product &p, long long top, long long left, int width,
                                        long long first, long long end, float *c)
{
    const int height = min(p.m - top, (long long)PLAIN_ROWS);
    const float *a = (const float *)p.a + top * p.k, *b = (const float *)p.b;
    const long long right = height > 0 ? min(left + width, p.n) : 0;
#pragma unroll 1
    for (long long column = left + threadIdx.x % 32; column < right; column += 32) {
        float sums[PLAIN_ROWS] = {};
#pragma unroll 2
        for (long long step = first; step < end; step++)
#pragma unroll
            for (int row = 0; row < PLAIN_ROWS; row++)
                sums[row] = fmaf(__ldg(a + min(row, height - 1) * p.k + step),
                                 __ldg(b + step * p.n + column), sums[row]);
#pragma unroll
        for (int row = 0; row < PLAIN_ROWS; row++)
            if (row < height)
                c[(top + row) * p.n + column] = sums[row];
    }
}
