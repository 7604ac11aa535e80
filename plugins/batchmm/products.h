/* A template: products in vectors of one type. The includer defines REAL, an INDEX of its size,
 * VECTOR_BYTES and PRODUCTS, the name of the function to define. */
#define PASTED(name, suffix) name##suffix
#define SUFFIXED(name, suffix) PASTED(name, suffix)
#define VECTOR SUFFIXED(PRODUCTS, _vector)
#define LANES SUFFIXED(PRODUCTS, _lanes)
#define WIDTH (int)(VECTOR_BYTES / sizeof(REAL))

typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef INDEX LANES __attribute__((vector_size(VECTOR_BYTES)));

/* `lanes` is a constant by the time this is compiled, so either form becomes one instruction. */
INLINE void SUFFIXED(PRODUCTS, _pick)(VECTOR *picked, const REAL *from, const LANES *lanes)
{
#ifdef __clang__
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane++)
        (*picked)[lane] = (*(const VECTOR *)from)[(*lanes)[lane] % WIDTH];
#else
    *picked = __builtin_shuffle(*(const VECTOR *)from, *lanes);
#endif
}

/* The matrices that fill one vector. */
INLINE void SUFFIXED(PRODUCTS, _whole)(const REAL *a, const REAL *b, REAL *c, const int dim)
{
    VECTOR sum = {0}, left = {0}, right = {0};
#pragma GCC unroll 4
    for (int k = 0; k < dim; k++) {
        LANES of_a = {0}, of_b = {0};
#pragma GCC unroll 16
        for (int lane = 0; lane < WIDTH; lane++) {
            of_a[lane] = lane - lane % dim + k;
            of_b[lane] = lane - lane % (dim * dim) + k * dim + lane % dim;
        }
        SUFFIXED(PRODUCTS, _pick)(&left, a, &of_a);
        SUFFIXED(PRODUCTS, _pick)(&right, b, &of_b);
        sum = k == 0 ? left * right : sum + left * right;
    }
    *(VECTOR *)c = sum;
}

/* One matrix, in tiles of `height` rows by one vector. A vector may overhang its row, so tiles go
 * from right to left and downwards: what spills into the next row is then overwritten. */
INLINE void SUFFIXED(PRODUCTS, _tiled)(const REAL *a, const REAL *b, REAL *c, const int dim,
                                       const int height)
{
    for (int j = (dim - 1) / WIDTH * WIDTH; j >= 0; j -= WIDTH)
        for (int next = 0; next < dim; next += height) {
            const int top = next + height <= dim ? next : dim - height;
            VECTOR sums[MAX_HEIGHT];
#pragma GCC unroll 8
            for (int i = 0; i < height; i++)
                sums[i] = a[(top + i) * dim] * *(const VECTOR *)(b + j);
#pragma GCC unroll 7
            for (int k = 1; k < dim; k++) {
                const VECTOR row = *(const VECTOR *)(b + k * dim + j);
#pragma GCC unroll 8
                for (int i = 0; i < height; i++)
                    sums[i] += a[(top + i) * dim + k] * row;
            }
#pragma GCC unroll 8
            for (int i = 0; i < height; i++)
                *(VECTOR *)(c + (top + i) * dim + j) = sums[i];
        }
}

INLINE void PRODUCTS(struct task *task, const int dim, const int height)
{
    const REAL *a = task->job.a, *b = task->job.b;
    REAL *c = task->job.c;
    const int area = dim * dim;
    const size_t step = height == WHOLE_MATRICES ? WIDTH : area;
    for (size_t at = 0; at < task->job.count * area; at += step) {
        if (height == WHOLE_MATRICES)
            SUFFIXED(PRODUCTS, _whole)(a + at, b + at, c + at, dim);
        else
            SUFFIXED(PRODUCTS, _tiled)(a + at, b + at, c + at, dim, height);
        keep_pace(task, (at + step) * sizeof(REAL));
    }
}

#undef REAL
#undef INDEX
#undef VECTOR_BYTES
#undef PRODUCTS
