/* Splits f32 operands into f16 high and low parts, laid out as wgmma reads them. */

enum {
    CHUNK = 8, /* f16 values in the 16 bytes that the swizzle moves as one */
    LINE_CHUNKS = SPLIT_DEPTH / CHUNK
};

/* The power of two that brings `largest` into [2^14, 2^15): as high as f16 safely goes, which
 * keeps the low parts clear of underflow. */
static __device__ int shift_for(float largest)
{
    const int exponent = (__float_as_int(largest) >> 23) - 127;
    return min(14 - exponent, 127);
}

static __device__ float largest_of_every(const float *values, long long first, long long end,
                                         long long step)
{
    float largest = 0;
#pragma unroll 16
    for (long long i = first; i < end; i += step)
        largest = fmaxf(largest, fabsf(values[i]));
    return largest;
}

static __device__ float largest_in_warp(float value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(~0U, value, distance));
    return value;
}

/* A warp for each row of A. */
static __device__ void scan_rows(const split_operand &a, long long k, long long first)
{
    const long long row = first + threadIdx.y;
    if (row >= a.lines)
        return;
    const float largest = largest_in_warp(largest_of_every(a.values + row * k, threadIdx.x, k, 32));
    if (threadIdx.x == 0)
        a.shifts[row] = shift_for(largest);
}

/* A lane for each column of B, with the rows dealt out to the warps. */
static __device__ void scan_columns(const split_operand &b, long long k, long long first)
{
    __shared__ float found[SPLIT_SCAN_WARPS][32 + 1];
    const long long n = b.lines, column = min(first + threadIdx.x, n - 1);
    found[threadIdx.y][threadIdx.x] =
        largest_of_every(b.values + column, threadIdx.y * n, k * n, SPLIT_SCAN_WARPS * n);
    __syncthreads();
    const float largest = largest_in_warp(found[threadIdx.x][threadIdx.y]);
    if (threadIdx.x == 0 && first + threadIdx.y < n)
        b.shifts[first + threadIdx.y] = shift_for(largest);
}

/* A block finds the shifts of 32 lines. B's blocks come first, then A's. */
extern "C" __global__ void __launch_bounds__(32 * SPLIT_SCAN_WARPS) split_scan(split_product p)
{
    const long long b_blocks = (p.b.lines + 31) / 32, block = blockIdx.x;
    if (block < b_blocks)
        scan_columns(p.b, p.k, block * 32);
    else
        scan_rows(p.a, p.k, (block - b_blocks) * 32);
}

/* Rounds x and y to a pair of f16, and leaves in them what the pair lacks. */
static __device__ unsigned take_halves(float &x, float &y)
{
    unsigned pair;
    float near_x, near_y;
    asm("{ .reg .b16 x, y;\n"
        "cvt.rn.f16.f32 x, %3; cvt.rn.f16.f32 y, %4; mov.b32 %0, {x, y};\n"
        "cvt.f32.f16 %1, x; cvt.f32.f16 %2, y; }"
        : "=r"(pair), "=f"(near_x), "=f"(near_y)
        : "f"(x), "f"(y));
    x -= near_x;
    y -= near_y;
    return pair;
}

static __device__ uint4 take_chunk(float (&x)[CHUNK])
{
    return make_uint4(take_halves(x[0], x[1]), take_halves(x[2], x[3]), take_halves(x[4], x[5]),
                      take_halves(x[6], x[7]));
}

/* Reads up to CHUNK values, `step` apart, of which `available` exist. */
static __device__ void read_chunk(float (&x)[CHUNK], const float *from, long long step,
                                  long long available)
{
    if (step == 1 && available >= CHUNK && (unsigned long long)from % VECTOR_BYTES == 0) {
        const float4 front = ((const float4 *)from)[0], back = ((const float4 *)from)[1];
        x[0] = front.x, x[1] = front.y, x[2] = front.z, x[3] = front.w;
        x[4] = back.x, x[5] = back.y, x[6] = back.z, x[7] = back.w;
        return;
    }
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
        x[i] = i < available ? from[i * step] : 0;
}

/* A block writes one stage of one tile, a thread one chunk of each slab in it. */
static __device__ void pack_stage(const split_product &p, const split_operand &operand,
                                  unsigned block, long long line_step, long long k_step)
{
    const unsigned stages = p.stages, tile = block / stages, stage = block % stages;
    const int tile_line = threadIdx.x / LINE_CHUNKS, chunk = threadIdx.x % LINE_CHUNKS;
    const long long line = (long long)tile * SPLIT_TILE + tile_line;
    const bool exists = line < operand.lines;
    const float scale = exists ? __int_as_float((operand.shifts[line] + 127) << 23) : 0;

    float x[SPLIT_STAGE_SLABS][CHUNK];
#pragma unroll
    for (int slab = 0; slab < SPLIT_STAGE_SLABS; slab++) {
        const long long first =
            ((long long)stage * SPLIT_STAGE_SLABS + slab) * SPLIT_DEPTH + chunk * CHUNK;
        read_chunk(x[slab], operand.values + line * line_step + first * k_step, k_step,
                   exists ? p.k - first : 0);
    }
#pragma unroll
    for (int slab = 0; slab < SPLIT_STAGE_SLABS; slab++) {
        uint4 *chunks = (uint4 *)(operand.slabs + tile_line * SPLIT_LINE_BYTES +
                                  ((long long)block * SPLIT_STAGE_SLABS + slab) * SPLIT_SLAB_BYTES);
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            x[slab][i] *= scale;
        const int swizzle = tile_line % 8;
        chunks[chunk ^ swizzle] = take_chunk(x[slab]);
        chunks[(chunk + LINE_CHUNKS) ^ swizzle] = take_chunk(x[slab]);
    }
}

static __device__ long long tiles_of(const split_operand &operand)
{
    return (operand.lines + SPLIT_TILE - 1) / SPLIT_TILE;
}

extern "C" __global__ void __launch_bounds__(SPLIT_PACK_THREADS) split_pack(split_product p)
{
    const long long a_blocks = tiles_of(p.a) * p.stages;
    if (blockIdx.x < a_blocks)
        pack_stage(p, p.a, blockIdx.x, p.k, 1);
    else
        pack_stage(p, p.b, blockIdx.x - a_blocks, 1, p.b.lines);
}
