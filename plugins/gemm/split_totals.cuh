/* Adds up a tile's stages in f32 registers, and stores the result. */

/* A thread holds four neighbouring columns out of every 16, in each of its two rows. */
struct totals {
    float4 at[2][COLUMNS / 16];

    /* Each stage's sums start from zero and are added up here, with rounding to nearest.
     * `scales_of` gives the scales of a group's four columns. */
    template <class line, class reader>
    __device__ void add(const float (&sums)[SUMS], float2 row_scales, reader scales_of)
    {
#pragma unroll
        for (int group = 0; group < COLUMNS / 16; group++) {
            const float4 scales = scales_of(group);
#pragma unroll
            for (int half = 0; half < 2; half++) {
                const float *from = sums + 8 * group + 2 * half,
                            row_scale = half ? row_scales.y : row_scales.x;
                float4 &to = at[half][group];
                to.x = line::add(from[0], row_scale, scales.x, to.x);
                to.y = line::add(from[1], row_scale, scales.y, to.y);
                to.z = line::add(from[4], row_scale, scales.z, to.z);
                to.w = line::add(from[5], row_scale, scales.w, to.w);
            }
        }
    }

    /* Gives zero, but only once the scales have arrived: they are positive, and it is their signs.
     */
    template <class line>
    __device__ unsigned add_stage(const float (&sums)[SUMS], float2 row_scales,
                                  const float4 *column_scales, float shared_scale)
    {
        unsigned signs = __float_as_uint(row_scales.x);
        if (shared_scale > 0)
            add<line>(sums, row_scales, [&](int) {
                return float4{shared_scale, shared_scale, shared_scale, shared_scale};
            });
        else
            add<line>(sums, row_scales, [&](int group) {
                const float4 scales = column_scales[4 * group + threadIdx.x % 4];
                signs |= __float_as_uint(scales.w);
                return scales;
            });
        return signs >> 31;
    }

    /* In those of this thread's rows that are among the tile's `height`. */
    __device__ bool are_finite(long long height) const
    {
        float check[2] = {};
#pragma unroll
        for (int i = 0; i < 2 * (COLUMNS / 16); i++) {
            const float4 &four = at[i % 2][i / 2];
            check[i % 2] =
                fmaf(four.x, 0, fmaf(four.y, 0, fmaf(four.z, 0, fmaf(four.w, 0, check[i % 2]))));
        }
        return (own_row() >= height || check[0] == 0) && (own_row() + 8 >= height || check[1] == 0);
    }

    /* Each stores the warp's rows, of which `height` exist, from their start `to` on. */
    __device__ void store_aligned(float *to, long long n, int height, int width) const
    {
        const int row = threadIdx.x % 32 / 4, left = threadIdx.x % 4 * 4;
#pragma unroll
        for (int half = 0; half < 2; half++)
#pragma unroll
            for (int column = 0; column < COLUMNS; column += 16)
                if (row + 8 * half < height && left + column < width)
                    *(float4 *)(to + (row + 8 * half) * n + left + column) = at[half][column / 16];
    }

    /* Through shared memory, so that neighbouring lanes write neighbouring values. */
    __device__ void store_any(float *to, long long n, int height, int width) const
    {
        __shared__ float4 pieces[MULTIPLYING_WARPS][16][8 + 1];
        const int lane = threadIdx.x % 32;
        auto &piece = pieces[threadIdx.x / 32];
#pragma unroll
        for (int column = 0; column < COLUMNS; column += 32) {
#pragma unroll
            for (int i = 0; i < 4; i++)
                piece[lane / 4 + i / 2 * 8][i % 2 * 4 + lane % 4] = at[i / 2][column / 16 + i % 2];
            __syncwarp();
#pragma unroll 4
            for (int row = 0; row < height; row++)
                if (column + lane < width)
                    to[row * n + column + lane] = ((const float *)piece[row])[lane];
            __syncwarp();
        }
    }

    template <class line> __device__ void store(const product &p, const job<line> &my) const
    {
        const long long top = my.top() + threadIdx.x / 32 * 16;
        float *to = (float *)p.c + (my.slice * p.m + top) * p.n + my.left();
        const int height = min(p.m - top, 16LL), width = min(p.n - my.left(), (long long)COLUMNS);
        if constexpr (N_ALIGNED)
            store_aligned(to, p.n, height, width);
        else
            store_any(to, p.n, height, width);
    }
};
