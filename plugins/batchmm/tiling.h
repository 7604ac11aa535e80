/* How gpu/tuned shares out the work. The host sizes the launch by it, and the kernel is compiled
 * for it. */
#ifndef BATCHMM_TILING_H
#define BATCHMM_TILING_H

#ifdef __cplusplus
#define TILING_FUNCTION __device__ constexpr
#else
#define TILING_FUNCTION static inline
#endif

enum {
    PIECE_BYTES = 16, /* the widest load or store */
    LINE_BYTES = 128, /* a cache line */
    UNSTAGED_DIM = 2, /* up to here a thread takes a whole matrix, straight from memory */
    UNSTAGED_BLOCK = 256
};

/* A block takes `matrices` matrices, and gives each `down` by `across` threads. */
struct tiling {
    int down, across, matrices;
};

TILING_FUNCTION int divide_up(int a, int b)
{
    return (a + b - 1) / b;
}

/* The elements in the widest vector to which every row is aligned. */
TILING_FUNCTION int vector_width(int dim, int element_bytes)
{
    int width = PIECE_BYTES / element_bytes;
    while (dim % width != 0)
        width /= 2;
    return width;
}

TILING_FUNCTION struct tiling tiling_for(int dim, int element_bytes)
{
    /* Edges 3 to 32 in f32: the shapes with the fewest bank conflicts and idle lanes. */
    const struct tiling chosen[] = {{1, 1, 224}, {2, 1, 128}, {1, 2, 96}, {1, 3, 64}, {7, 1, 32},
                                    {4, 2, 32},  {3, 2, 32},  {5, 1, 19}, {3, 4, 16}, {4, 3, 16},
                                    {2, 4, 16},  {2, 4, 8},   {2, 3, 10}, {4, 4, 8},  {2, 6, 8},
                                    {2, 9, 7},   {4, 4, 8},   {4, 5, 6},  {3, 7, 6},  {4, 4, 4},
                                    {4, 4, 4},   {4, 6, 4},   {5, 5, 5},  {3, 7, 3},  {7, 3, 3},
                                    {3, 7, 3},   {4, 6, 4},   {4, 8, 2},  {4, 8, 2},  {4, 8, 2}};
    /* Edges 33 to 64 are close to being bound by shared memory: the fastest of such shapes. */
    const struct tiling large_f32[] = {
        {3, 9, 1},  {5, 6, 1},  {6, 5, 1},  {6, 5, 1},  {8, 4, 1},   {3, 10, 2}, {4, 8, 1},
        {8, 5, 3},  {7, 3, 3},  {9, 7, 1},  {8, 4, 1},  {8, 6, 2},   {9, 5, 2},  {8, 8, 2},
        {8, 8, 1},  {12, 4, 2}, {9, 7, 1},  {10, 9, 1}, {8, 6, 2},   {9, 7, 1},  {8, 8, 1},
        {9, 14, 1}, {8, 8, 1},  {8, 14, 1}, {6, 10, 1}, {12, 10, 1}, {12, 5, 1}, {12, 8, 1},
        {9, 7, 1},  {8, 16, 1}, {8, 8, 1},  {8, 16, 1}};
    const struct tiling large_f64[] = {
        {5, 6, 1},  {5, 6, 1},  {5, 6, 1},  {9, 6, 1},  {8, 4, 1},  {8, 4, 1},   {4, 8, 1},
        {8, 4, 1},  {7, 9, 1},  {9, 7, 1},  {9, 7, 1},  {8, 8, 1},  {8, 8, 1},   {8, 8, 1},
        {8, 8, 1},  {8, 8, 1},  {7, 9, 1},  {9, 7, 1},  {8, 8, 1},  {9, 7, 1},   {9, 7, 1},
        {9, 7, 1},  {8, 8, 1},  {8, 14, 1}, {8, 12, 1}, {12, 8, 1}, {10, 12, 1}, {12, 8, 1},
        {8, 16, 1}, {8, 16, 1}, {8, 16, 1}, {8, 16, 1}};
    if (dim > 32)
        return element_bytes == 4 ? large_f32[dim - 33] : large_f64[dim - 33];
    if (element_bytes == 4 && dim >= 3)
        return chosen[dim - 3];

    /* Otherwise about 4 x 4 results a thread, and 256 threads or 16 kB a block. */
    const int edge = divide_up(dim, 4);
    const int by_threads = 256 / (edge * edge);
    const int by_bytes = divide_up(8192, dim * dim * element_bytes);
    const struct tiling tiling = {edge, edge, by_threads < by_bytes ? by_threads : by_bytes};
    return tiling;
}

TILING_FUNCTION int block_threads(struct tiling tiling)
{
    return 32 * divide_up(tiling.down * tiling.across * tiling.matrices, 32);
}

/* The shared memory for one operand. Its matrices keep their offset within a cache line. */
TILING_FUNCTION int stage_bytes(struct tiling tiling, int dim, int element_bytes)
{
    const int bytes = tiling.matrices * dim * dim * element_bytes;
    return bytes % LINE_BYTES == 0 ? bytes : LINE_BYTES * (divide_up(bytes, LINE_BYTES) + 1);
}

#endif
