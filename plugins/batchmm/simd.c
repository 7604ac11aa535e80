/* Each loop is written once, with the compiler's vectors, and inlined into a function for each
 * instruction set. */
#include "simd.h"

#include <Random123/philox.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

enum {
    MAX_HEIGHT = 8,
    WHOLE_MATRICES = 0,    /* as a height */
    PREFETCH_BYTES = 10240 /* ahead, into the second-level cache */
};

/* One call's work, with what is known of the instruction set at compile time. */
struct task {
    struct operands job;
    perflab_type type;
    struct backlog backlog;
    size_t sent;
    int widest; /* bytes in a vector */
    void (*stream_line)(char *to, const char *from);
};

/* Memory is at its fastest when reads and writes alternate, so the backlog leaves line by line, at
 * the pace at which new results are made. */
INLINE void keep_pace(struct task *task, size_t bytes_made)
{
    for (; task->sent < bytes_made && task->sent < task->backlog.bytes; task->sent += CACHE_LINE) {
        task->stream_line(task->backlog.to + task->sent, task->backlog.from + task->sent);
        __builtin_prefetch((const char *)task->job.a + task->sent + PREFETCH_BYTES, 0, 2);
        __builtin_prefetch((const char *)task->job.b + task->sent + PREFETCH_BYTES, 0, 2);
    }
}

#define REAL float
#define INDEX int32_t
#define VECTOR_BYTES 16
#define PRODUCTS products_f32_16
#include "products.h"
#define REAL float
#define INDEX int32_t
#define VECTOR_BYTES 32
#define PRODUCTS products_f32_32
#include "products.h"
#define REAL float
#define INDEX int32_t
#define VECTOR_BYTES 64
#define PRODUCTS products_f32_64
#include "products.h"
#define REAL double
#define INDEX int64_t
#define VECTOR_BYTES 16
#define PRODUCTS products_f64_16
#include "products.h"
#define REAL double
#define INDEX int64_t
#define VECTOR_BYTES 32
#define PRODUCTS products_f64_32
#include "products.h"
#define REAL double
#define INDEX int64_t
#define VECTOR_BYTES 64
#define PRODUCTS products_f64_64
#include "products.h"

/* Takes the narrowest vector that holds `span` elements, or else the widest there is. */
INLINE void products(struct task *task, const int dim, const int height, const int span)
{
    if (task->type == PERFLAB_F32) {
        if (task->widest == 16 || span <= 4)
            products_f32_16(task, dim, height);
        else if (task->widest == 32 || span <= 8)
            products_f32_32(task, dim, height);
        else
            products_f32_64(task, dim, height);
    } else if (task->widest == 16 || span <= 2) {
        products_f64_16(task, dim, height);
    } else if (task->widest == 32 || span <= 4) {
        products_f64_32(task, dim, height);
    } else {
        products_f64_64(task, dim, height);
    }
}

INLINE void small_products(struct task *task, const int dim)
{
    const int matrix_bytes = dim * dim * (task->type == PERFLAB_F32 ? 4 : 8);
    if (task->widest % matrix_bytes == 0)
        products(task, dim, WHOLE_MATRICES, MAX_DIM);
    else
        products(task, dim, dim, dim);
}

/* Every call below has constant arguments, and so is compiled for them. */
INLINE void multiply(struct task *task)
{
    const int dim = task->job.dim;
    if (dim == 1)
        small_products(task, 1);
    else if (dim == 2)
        small_products(task, 2);
    else if (dim == 3)
        small_products(task, 3);
    else if (dim == 4)
        small_products(task, 4);
    else if (dim == 5)
        small_products(task, 5);
    else if (dim == 6)
        small_products(task, 6);
    else if (dim == 7)
        small_products(task, 7);
    else if (dim == 8)
        small_products(task, 8);
    else if ((dim + 5) / 6 * 6 < (dim + 7) / 8 * 8) /* the height that repeats fewer rows */
        products(task, dim, 6, MAX_DIM);
    else
        products(task, dim, 8, MAX_DIM);
    keep_pace(task, SIZE_MAX);
}

INLINE philox4x32_ctr_t random_words(struct draw_key key, uint32_t index)
{
    const philox4x32_ctr_t counter = {{index, key.call, key.place, key.place >> 32}};
    return philox4x32(counter, ((philox4x32_key_t){{key.seed, key.seed >> 32}}));
}

INLINE float uniform_f32(uint32_t word)
{
    return (float)(int32_t)((word >> 8) + 1) * 0x1p-24F;
}

INLINE double uniform_f64(uint32_t high, uint32_t low)
{
    return ((double)(int32_t)(high >> 6) * 0x1p27 + (double)(int32_t)((low >> 5) + 1)) * 0x1p-53;
}

/* A counter's words go a stride apart, which lets the compiler put a counter in each lane. */
INLINE void draw(void *out, int count, perflab_type type, struct draw_key key)
{
    if (type == PERFLAB_F32) {
        float *values = out;
        const int stride = count / 4;
#pragma omp simd
        for (int i = 0; i < stride; i++) {
            const philox4x32_ctr_t words = random_words(key, i);
            values[i] = uniform_f32(words.v[0]);
            values[i + stride] = uniform_f32(words.v[1]);
            values[i + 2 * stride] = uniform_f32(words.v[2]);
            values[i + 3 * stride] = uniform_f32(words.v[3]);
        }
        for (int i = 4 * stride; i < count; i++)
            values[i] = uniform_f32(random_words(key, i).v[0]);
        return;
    }
    double *values = out;
    const int stride = count / 2;
#pragma omp simd
    for (int i = 0; i < stride; i++) {
        const philox4x32_ctr_t words = random_words(key, i);
        values[i] = uniform_f64(words.v[0], words.v[1]);
        values[i + stride] = uniform_f64(words.v[2], words.v[3]);
    }
    if (count % 2 == 1) {
        const philox4x32_ctr_t words = random_words(key, count);
        values[count - 1] = uniform_f64(words.v[0], words.v[1]);
    }
}

#define DEFINE_KERNELS(set, widest)                                                                \
    static TARGET_##set void multiply_##set(const struct operands *job, perflab_type type,         \
                                            const struct backlog *backlog)                         \
    {                                                                                              \
        multiply(&(struct task){{job->a, job->b, job->c, job->count, job->dim},                    \
                                type,                                                              \
                                {backlog->to, backlog->from, backlog->bytes},                      \
                                0,                                                                 \
                                widest,                                                            \
                                stream_line_##set});                                               \
    }                                                                                              \
    static TARGET_##set void draw_##set(void *out, int count, perflab_type type,                   \
                                        const struct draw_key *key)                                \
    {                                                                                              \
        draw(out, count, type, *key);                                                              \
    }                                                                                              \
    static const struct simd_kernels set##_kernels = {multiply_##set, draw_##set};

#define TARGET_portable

static inline void stream_line_portable(char *to, const char *from)
{
#ifdef __x86_64__
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        _mm_stream_si128((__m128i *)to + i, _mm_loadu_si128((const __m128i *)from + i));
#else
    memcpy(to, from, CACHE_LINE);
#endif
}

DEFINE_KERNELS(portable, 16)

#ifdef __x86_64__
#define TARGET_avx2 __attribute__((target("avx2,fma")))
#define TARGET_avx512 __attribute__((target("avx2,fma,avx512f,avx512dq,avx512bw,avx512vl")))

static inline TARGET_avx2 void stream_line_avx2(char *to, const char *from)
{
    _mm256_stream_si256((__m256i *)to, _mm256_loadu_si256((const __m256i *)from));
    _mm256_stream_si256((__m256i *)to + 1, _mm256_loadu_si256((const __m256i *)from + 1));
}

static inline TARGET_avx512 void stream_line_avx512(char *to, const char *from)
{
    _mm512_stream_si512((__m512i *)to, _mm512_loadu_si512(from));
}

DEFINE_KERNELS(avx2, 32)
DEFINE_KERNELS(avx512, 64)

const struct simd_kernels *simd_kernels_for(perflab_simd simd)
{
    if (simd >= PERFLAB_AVX512)
        return &avx512_kernels;
    return simd == PERFLAB_AVX2 ? &avx2_kernels : &portable_kernels;
}

void simd_finish_streams(void)
{
    _mm_sfence();
}
#else
const struct simd_kernels *simd_kernels_for(perflab_simd simd)
{
    (void)simd;
    return &portable_kernels;
}

void simd_finish_streams(void)
{
}
#endif
