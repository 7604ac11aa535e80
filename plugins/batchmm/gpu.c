#include "gpu.h"

#include "../common/cuda_library.h"
#include "problem.h"
#include "tiling.h"

#include <stdio.h>

// clang-format off
#define CUBLAS_FUNCTIONS(X) \
    X(cublasCreate) X(cublasDestroy) X(cublasDgemmStridedBatched_64) X(cublasGetStatusString) \
    X(cublasGetVersion) X(cublasSetStream) X(cublasSgemmStridedBatched_64)
#define CURAND_FUNCTIONS(X) \
    X(curandCreateGenerator) X(curandDestroyGenerator) X(curandGenerateUniform) \
    X(curandGenerateUniformDouble) X(curandGetProperty) X(curandSetPseudoRandomGeneratorSeed) \
    X(curandSetStream)
// clang-format on

struct prepared {
    perflab_grid grid; /* of gpu/tuned */
#ifdef HAVE_CUBLAS
    struct {
        CUBLAS_FUNCTIONS(FUNCTION_MEMBER)
    } blas;
    cublasHandle_t cublas;
#endif
#ifdef HAVE_CURAND
    struct {
        CURAND_FUNCTIONS(FUNCTION_MEMBER)
    } rand;
    curandGenerator_t generator;
#endif
};

#ifdef HAVE_CURAND
static perflab_status curand_ok(perflab_case *c, curandStatus_t status, const char *doing)
{
    if (status == CURAND_STATUS_SUCCESS)
        return PERFLAB_OK;
    return perflab_fail(c, "cuRAND: status %d while %s", status, doing);
}

static perflab_status open_generator(perflab_case *c)
{
    static const char *const names[] = {CURAND_FUNCTIONS(FUNCTION_NAME) NULL};
    struct prepared *s = c->prepared;
    PERFLAB_TRY(open_cuda_library(c, CURAND_FILE, names, &s->rand));
    int major = 0, minor = 0, patch = 0;
    s->rand.curandGetProperty(MAJOR_VERSION, &major);
    s->rand.curandGetProperty(MINOR_VERSION, &minor);
    s->rand.curandGetProperty(PATCH_LEVEL, &patch);
    char version[48];
    snprintf(version, sizeof version, "%d.%d.%d", major, minor, patch);
    perflab_library(c, "cuRAND", version);

    PERFLAB_TRY(
        curand_ok(c, s->rand.curandCreateGenerator(&s->generator, CURAND_RNG_PSEUDO_PHILOX4_32_10),
                  "making a generator"));
    PERFLAB_TRY(
        curand_ok(c, s->rand.curandSetStream(s->generator, c->stream), "setting its stream"));
    return curand_ok(c, s->rand.curandSetPseudoRandomGeneratorSeed(s->generator, c->seed),
                     "seeding");
}

perflab_status gpu_draw(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct prepared *s = c->prepared;
    /* Asked for over 2^31 numbers at once, cuRAND reports success and writes none. */
    const uint64_t most = UINT64_C(1) << 30;
    for (uint64_t at = 0; at < p->b->count; at += most) {
        const uint64_t count = p->b->count - at < most ? p->b->count - at : most;
        void *to = (char *)p->b->device + at * p->element_bytes;
        PERFLAB_TRY(curand_ok(c,
                              p->type == PERFLAB_F64
                                  ? s->rand.curandGenerateUniformDouble(s->generator, to, count)
                                  : s->rand.curandGenerateUniform(s->generator, to, count),
                              "drawing B"));
    }
    return PERFLAB_OK;
}
#else
static perflab_status open_generator(perflab_case *c)
{
    return perflab_decline(c, "generate = yes needs cuRAND, which perflab was built without");
}

perflab_status gpu_draw(perflab_case *c)
{
    return open_generator(c);
}
#endif

perflab_status gpu_open(perflab_case *c)
{
    const struct problem *p = c->problem;
    c->prepared = perflab_keep(c, sizeof(struct prepared));
    return p->generate ? open_generator(c) : PERFLAB_OK;
}

void gpu_close(perflab_case *c)
{
    __attribute__((unused)) const struct prepared *s = c->prepared;
#ifdef HAVE_CUBLAS
    if (s->cublas)
        s->blas.cublasDestroy(s->cublas);
#endif
#ifdef HAVE_CURAND
    if (s->generator)
        s->rand.curandDestroyGenerator(s->generator);
#endif
}

perflab_status gpu_run_naive(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct operands job = operands_of(c);
    return perflab_launch(c, p->type == PERFLAB_F64 ? "naive_f64" : "naive_f32",
                          perflab_cover(p->count, 128), &job);
}

perflab_status gpu_prepare_tuned(perflab_case *c)
{
    const struct problem *p = c->problem;
    struct prepared *s = c->prepared;
    if (p->dim <= UNSTAGED_DIM) {
        const uint64_t pieces = (p->c->bytes + PIECE_BYTES - 1) / PIECE_BYTES;
        s->grid = perflab_cover(pieces < p->count ? pieces : p->count, UNSTAGED_BLOCK);
        return PERFLAB_OK;
    }
    const struct tiling tiling = tiling_for(p->dim, p->element_bytes);
    s->grid = perflab_cover(p->count, tiling.matrices);
    s->grid.threads[0] = block_threads(tiling);
    s->grid.shared_bytes = 2 * stage_bytes(tiling, p->dim, p->element_bytes);
    if (s->grid.shared_bytes > c->gpu->max_shared_bytes)
        return perflab_decline(c, "needs %u bytes of shared memory a block; this GPU has %llu",
                               s->grid.shared_bytes, (unsigned long long)c->gpu->max_shared_bytes);
    return PERFLAB_OK;
}

perflab_status gpu_run_tuned(perflab_case *c)
{
    const struct prepared *s = c->prepared;
    const struct operands job = operands_of(c);
    return perflab_launch(c, "tuned", s->grid, &job);
}

#ifdef HAVE_CUBLAS
static perflab_status cublas_ok(perflab_case *c, cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return PERFLAB_OK;
    const struct prepared *s = c->prepared;
    return perflab_fail(c, "cuBLAS: %s", s->blas.cublasGetStatusString(status));
}

perflab_status gpu_prepare_cublas(perflab_case *c)
{
    static const char *const names[] = {CUBLAS_FUNCTIONS(FUNCTION_NAME) NULL};
    struct prepared *s = c->prepared;
    PERFLAB_TRY(open_cuda_library(c, CUBLAS_FILE, names, &s->blas));
    int number = 0;
    PERFLAB_TRY(cublas_ok(c, s->blas.cublasCreate(&s->cublas)));
    PERFLAB_TRY(cublas_ok(c, s->blas.cublasGetVersion(s->cublas, &number)));
    char version[48];
    snprintf(version, sizeof version, "%d.%d.%d", number / 10000, number / 100 % 100, number % 100);
    perflab_library(c, "cuBLAS", version);
    return cublas_ok(c, s->blas.cublasSetStream(s->cublas, c->stream));
}

/* cuBLAS is column-major, so it is asked for C' = B' A'. */
perflab_status gpu_run_cublas(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct prepared *s = c->prepared;
    const int64_t dim = p->dim, area = dim * dim;
    if (p->type == PERFLAB_F64)
        return cublas_ok(c, s->blas.cublasDgemmStridedBatched_64(
                                s->cublas, CUBLAS_OP_N, CUBLAS_OP_N, dim, dim, dim, &(double){1},
                                p->b->device, dim, area, p->a->device, dim, area, &(double){0},
                                p->c->device, dim, area, p->count));
    return cublas_ok(c, s->blas.cublasSgemmStridedBatched_64(
                            s->cublas, CUBLAS_OP_N, CUBLAS_OP_N, dim, dim, dim, &(float){1},
                            p->b->device, dim, area, p->a->device, dim, area, &(float){0},
                            p->c->device, dim, area, p->count));
}
#endif
