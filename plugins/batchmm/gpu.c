#include "gpu.h"

#include "problem.h"
#include "tiling.h"

#include <stdio.h>
#ifdef HAVE_CUBLAS
#include <cublas_v2.h>
#endif
#ifdef HAVE_CURAND
#include <curand.h>
#endif

struct prepared {
    perflab_grid grid; /* of gpu/tuned */
#ifdef HAVE_CUBLAS
    cublasHandle_t cublas;
#endif
#ifdef HAVE_CURAND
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
    struct prepared *s = c->prepared;
    int major = 0, minor = 0, patch = 0;
    curandGetProperty(MAJOR_VERSION, &major);
    curandGetProperty(MINOR_VERSION, &minor);
    curandGetProperty(PATCH_LEVEL, &patch);
    char version[48];
    snprintf(version, sizeof version, "%d.%d.%d", major, minor, patch);
    perflab_library(c, "cuRAND", version);

    PERFLAB_TRY(curand_ok(c, curandCreateGenerator(&s->generator, CURAND_RNG_PSEUDO_PHILOX4_32_10),
                          "making a generator"));
    PERFLAB_TRY(curand_ok(c, curandSetStream(s->generator, c->stream), "setting its stream"));
    return curand_ok(c, curandSetPseudoRandomGeneratorSeed(s->generator, c->seed), "seeding");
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
                                  ? curandGenerateUniformDouble(s->generator, to, count)
                                  : curandGenerateUniform(s->generator, to, count),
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
        cublasDestroy(s->cublas);
#endif
#ifdef HAVE_CURAND
    if (s->generator)
        curandDestroyGenerator(s->generator);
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
    return perflab_fail(c, "cuBLAS: %s", cublasGetStatusString(status));
}

perflab_status gpu_prepare_cublas(perflab_case *c)
{
    struct prepared *s = c->prepared;
    int number = 0;
    PERFLAB_TRY(cublas_ok(c, cublasCreate(&s->cublas)));
    PERFLAB_TRY(cublas_ok(c, cublasGetVersion(s->cublas, &number)));
    char version[48];
    snprintf(version, sizeof version, "%d.%d.%d", number / 10000, number / 100 % 100, number % 100);
    perflab_library(c, "cuBLAS", version);
    return cublas_ok(c, cublasSetStream(s->cublas, c->stream));
}

/* cuBLAS is column-major, so it is asked for C' = B' A'. */
perflab_status gpu_run_cublas(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct prepared *s = c->prepared;
    const int64_t dim = p->dim, area = dim * dim;
    if (p->type == PERFLAB_F64)
        return cublas_ok(c, cublasDgemmStridedBatched_64(
                                s->cublas, CUBLAS_OP_N, CUBLAS_OP_N, dim, dim, dim, &(double){1},
                                p->b->device, dim, area, p->a->device, dim, area, &(double){0},
                                p->c->device, dim, area, p->count));
    return cublas_ok(c, cublasSgemmStridedBatched_64(s->cublas, CUBLAS_OP_N, CUBLAS_OP_N, dim, dim,
                                                     dim, &(float){1}, p->b->device, dim, area,
                                                     p->a->device, dim, area, &(float){0},
                                                     p->c->device, dim, area, p->count));
}
#endif
