#include "cpu.h"

#include "../common/shares.h"

#include <omp.h>
#include <stdbool.h>

/* clang-format off */
#define DEFINE_SCALAR(name, real)                                                                  \
    static void name(const struct chain *work)                                                     \
    {                                                                                              \
        _Pragma("omp parallel for schedule(static)")                                               \
        for (uint64_t i = 0; i < work->n; i++) {                                                   \
            const real x = ((const real *)work->x)[i];                                             \
            real v = x;                                                                            \
            for (int step = 0; step < work->ops; step++)                                           \
                v = x * (x + v);                                                                   \
            ((real *)work->y)[i] = v;                                                              \
        }                                                                                          \
    }
/* clang-format on */

DEFINE_SCALAR(scalar_f32, float)
DEFINE_SCALAR(scalar_f64, double)

void chain_scalar(const struct chain *work, perflab_type type)
{
    (type == PERFLAB_F64 ? scalar_f64 : scalar_f32)(work);
}

enum {
    LINE_BYTES = 64,
    PREFETCH_BYTES = 2048,
    /* A thread that writes less than this may find its output still in cache next time. */
    STREAMING_BYTES = 1 << 19
};

/* Works through `count` whole blocks. `streaming` sends the stores past the caches. */
typedef void blocks_function(const char *x, char *y, uint64_t count, int ops, bool streaming);

struct simd_kernel {
    blocks_function *run;
    size_t block_bytes;
};

#define UNROLLED _Pragma("GCC unroll 16")

/* A block is `chains` vectors, whose independent chains hide the multiply-add's latency. They come
 * from `fronts` places that advance together, since one front does not get a core's whole
 * bandwidth. The prefetches keep memory busy while the chains fill the instruction window. */
/* clang-format off */
#define DEFINE_SIMD(name, target, vector, chains, fronts, multiply_add, stream)                    \
    target static void name##_blocks(const char *from, char *to, uint64_t count, int ops,          \
                                     bool streaming)                                               \
    {                                                                                              \
        enum { RUN = (chains) / (fronts), RUN_BYTES = RUN * sizeof(vector) };                      \
        const size_t apart = count * RUN_BYTES;                                                    \
        for (; count > 0; count--, from += RUN_BYTES, to += RUN_BYTES) {                           \
            vector x[chains], t[chains];                                                           \
            UNROLLED for (int i = 0; i < (chains); i++) {                                          \
                const char *place = from + i / RUN * apart + i % RUN * sizeof(vector);             \
                if (i % RUN * sizeof(vector) % LINE_BYTES == 0)                                    \
                    __builtin_prefetch(place + PREFETCH_BYTES, 0, 2);                              \
                x[i] = *(const vector *)place;                                                     \
                t[i] = x[i] + x[i];                                                                \
            }                                                                                      \
            for (int step = 1; step < ops; step++) {                                               \
                UNROLLED for (int i = 0; i < (chains); i++)                                        \
                    t[i] = multiply_add(x[i], t[i], x[i]);                                         \
            }                                                                                      \
            UNROLLED for (int i = 0; i < (chains); i++) {                                          \
                void *place = to + i / RUN * apart + i % RUN * sizeof(vector);                     \
                streaming ? stream(place, x[i] * t[i]) : STORE(place, x[i] * t[i]);                \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    static const struct simd_kernel name = {name##_blocks, (chains) * sizeof(vector)};
/* clang-format on */

typedef float f32x4 __attribute__((vector_size(16), may_alias));
typedef double f64x2 __attribute__((vector_size(16), may_alias));
#define STORE(address, value) (void)(*(__typeof__(value) *)(address) = (value))
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))
#define AVX512 __attribute__((target("avx512f")))
#define FINISH_STREAMING() _mm_sfence()

/* A chain takes two registers, of sixteen before AVX-512 and thirty-two with it. Each front
 * takes whole cache lines, as non-temporal stores need. */
DEFINE_SIMD(portable_f32, , f32x4, 8, 2, MULTIPLY_ADD, _mm_stream_ps)
DEFINE_SIMD(portable_f64, , f64x2, 8, 2, MULTIPLY_ADD, _mm_stream_pd)
DEFINE_SIMD(avx2_f32, AVX2, __m256, 8, 4, _mm256_fmadd_ps, _mm256_stream_ps)
DEFINE_SIMD(avx2_f64, AVX2, __m256d, 8, 4, _mm256_fmadd_pd, _mm256_stream_pd)
DEFINE_SIMD(avx512_f32, AVX512, __m512, 12, 4, _mm512_fmadd_ps, _mm512_stream_ps)
DEFINE_SIMD(avx512_f64, AVX512, __m512d, 12, 4, _mm512_fmadd_pd, _mm512_stream_pd)
#else
#define FINISH_STREAMING() ((void)0)

DEFINE_SIMD(portable_f32, , f32x4, 12, 3, MULTIPLY_ADD, STORE)
DEFINE_SIMD(portable_f64, , f64x2, 12, 3, MULTIPLY_ADD, STORE)
#endif

enum {
    LARGEST_BLOCK_BYTES = 12 * 64
};

static struct simd_kernel choose_kernel(perflab_type type, perflab_simd simd)
{
    const bool f64 = type == PERFLAB_F64;
    switch (simd) {
#ifdef __x86_64__
    case PERFLAB_AVX512:
        return f64 ? avx512_f64 : avx512_f32;
    case PERFLAB_AVX2:
        return f64 ? avx2_f64 : avx2_f32;
#endif
    default:
        return f64 ? portable_f64 : portable_f32;
    }
}

static void run_partial_block(struct simd_kernel kernel, const char *x, char *y, size_t bytes,
                              int ops)
{
    _Alignas(LINE_BYTES) char padded[LARGEST_BLOCK_BYTES] = {0};
    memcpy(padded, x, bytes);
    kernel.run(padded, padded, 1, ops, false);
    memcpy(y, padded, bytes);
}

static void run_blocks(struct simd_kernel kernel, const struct chain *work, uint64_t first,
                       uint64_t end, bool streaming)
{
    const uint64_t offset = first * kernel.block_bytes;
    kernel.run((const char *)work->x + offset, (char *)work->y + offset, end - first, work->ops,
               streaming);
}

static void stream_blocks(struct simd_kernel kernel, const struct chain *work, uint64_t blocks)
{
    struct shares shares;
    shares_divide(&shares, blocks, kernel.block_bytes);
#pragma omp parallel
    {
        for (struct helping helping = {0}; shares_take(&shares, &helping);)
            run_blocks(kernel, work, helping.first, helping.end, true);
        FINISH_STREAMING();
    }
}

void chain_simd(const struct chain *work, perflab_type type, perflab_simd simd)
{
    const struct simd_kernel kernel = choose_kernel(type, simd);
    const uint64_t bytes = work->n * (type == PERFLAB_F64 ? sizeof(double) : sizeof(float));
    const uint64_t blocks = bytes / kernel.block_bytes, rest = bytes % kernel.block_bytes;
    const uint64_t threads = omp_get_max_threads();
    if (bytes / threads > STREAMING_BYTES) {
        stream_blocks(kernel, work, blocks);
    } else {
#pragma omp parallel for schedule(static)
        for (uint64_t i = 0; i < threads; i++)
            run_blocks(kernel, work, blocks * i / threads, blocks * (i + 1) / threads, false);
    }
    if (rest > 0)
        run_partial_block(kernel, (const char *)work->x + bytes - rest,
                          (char *)work->y + bytes - rest, rest, work->ops);
}
