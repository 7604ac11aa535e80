/* gpu/cublas, gpu/cublas-tf32 and gpu/cublas-bf16. */
#include "gemm.h"

#ifdef HAVE_CUBLAS

#include "../common/cuda_library.h"

#include <stdio.h>

// clang-format off
#define CUBLAS_FUNCTIONS(X) \
    X(cublasCreate) X(cublasDestroy) X(cublasGemmEx_64) X(cublasGetStatusString) \
    X(cublasGetVersion) X(cublasSetStream) X(cublasSetWorkspace)
// clang-format on

enum {
    WORKSPACE_BYTES = 32 << 20, /* what cuBLAS's manual recommends for Hopper */
    NARROW_THREADS = 256
};

struct library {
    CUBLAS_FUNCTIONS(FUNCTION_MEMBER)
    cublasHandle_t handle;
    cublasComputeType_t compute;
    void *narrow_a, *narrow_b;
};

static perflab_status checked(perflab_case *c, cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return PERFLAB_OK;
    const struct library *library = c->prepared;
    return perflab_fail(c, "cuBLAS: %s", library->cublasGetStatusString(status));
}

static void record_version(perflab_case *c, const struct library *library)
{
    int number;
    if (library->cublasGetVersion(library->handle, &number) != CUBLAS_STATUS_SUCCESS)
        return;
    char version[40];
    snprintf(version, sizeof version, "%d.%d.%d", number / 10000, number / 100 % 100, number % 100);
    perflab_library(c, "cuBLAS", version);
}

static void release(perflab_case *c)
{
    const struct library *library = c->prepared;
    library->cublasDestroy(library->handle);
}

static perflab_status open_library(perflab_case *c, struct library settings)
{
    static const char *const names[] = {CUBLAS_FUNCTIONS(FUNCTION_NAME) NULL};
    struct library *library = c->prepared = perflab_keep(c, sizeof *library);
    *library = settings;
    PERFLAB_TRY(open_cuda_library(c, CUBLAS_FILE, names, library));
    void *workspace;
    PERFLAB_TRY(perflab_scratch(c, WORKSPACE_BYTES, &workspace));
    PERFLAB_TRY(checked(c, library->cublasCreate(&library->handle)));
    record_version(c, library);

    /* In this order, since a new stream resets the workspace. */
    cublasStatus_t status = library->cublasSetStream(library->handle, c->stream);
    if (status == CUBLAS_STATUS_SUCCESS)
        status = library->cublasSetWorkspace(library->handle, workspace, WORKSPACE_BYTES);
    if (status != CUBLAS_STATUS_SUCCESS)
        release(c);
    return checked(c, status);
}

static perflab_status prepare_true(perflab_case *c)
{
    const struct problem *p = c->problem;
    if (p->type == PERFLAB_F32)
        return open_library(c, (struct library){.compute = CUBLAS_COMPUTE_32F});
    /* The chips whose tensor cores are faster at f64 than their plain units. */
    if (c->gpu->capability == 80 || c->gpu->capability == 90)
        c->unit = "f64_tensor";
    return open_library(c, (struct library){.compute = CUBLAS_COMPUTE_64F});
}

static perflab_status narrow_to(perflab_case *c, const char *unit)
{
    const struct problem *p = c->problem;
    if (p->type != PERFLAB_F32)
        return perflab_decline(c, "it rounds f32 operands to %s, and has no f64 form", unit);
    if (c->gpu->capability < 80)
        return perflab_decline(c, "%s needs compute capability 8.0; this GPU's is %d.%d", unit,
                               c->gpu->capability / 10, c->gpu->capability % 10);
    c->unit = unit;
    return PERFLAB_OK;
}

static perflab_status prepare_tf32(perflab_case *c)
{
    PERFLAB_TRY(narrow_to(c, "tf32"));
    return open_library(c, (struct library){.compute = CUBLAS_COMPUTE_32F_FAST_TF32});
}

static perflab_status prepare_bf16(perflab_case *c)
{
    const struct problem *p = c->problem;
    struct library library = {.compute = CUBLAS_COMPUTE_32F};
    PERFLAB_TRY(narrow_to(c, "bf16"));
    PERFLAB_TRY(perflab_scratch(c, p->a->count * sizeof(uint16_t), &library.narrow_a));
    PERFLAB_TRY(perflab_scratch(c, p->b->count * sizeof(uint16_t), &library.narrow_b));
    return open_library(c, library);
}

/* cuBLAS is column-major, so it is asked for the transpose: C' = B' A'. */
static perflab_status multiply(perflab_case *c, const struct product *p, cudaDataType_t operands,
                               cudaDataType_t result)
{
    static const float f32[] = {0, 1};
    static const double f64[] = {0, 1};
    const void *zero = result == CUDA_R_64F ? (const void *)&f64[0] : &f32[0];
    const void *one = result == CUDA_R_64F ? (const void *)&f64[1] : &f32[1];
    const struct library *library = c->prepared;
    return checked(c, library->cublasGemmEx_64(library->handle, CUBLAS_OP_N, CUBLAS_OP_N, p->n,
                                               p->m, p->k, one, p->b, operands, p->n, p->a,
                                               operands, p->k, zero, p->c, result, p->n,
                                               library->compute, CUBLAS_GEMM_DEFAULT));
}

static perflab_status run(perflab_case *c, const struct product *product)
{
    const struct problem *p = c->problem;
    const cudaDataType_t type = p->type == PERFLAB_F64 ? CUDA_R_64F : CUDA_R_32F;
    return multiply(c, product, type, type);
}

static perflab_status narrow(perflab_case *c, const float *from, void *to, int64_t count)
{
    const struct narrowing narrowing = {from, to, count};
    return perflab_launch(c, "narrow", perflab_cover(parts(count, NARROW_VALUES), NARROW_THREADS),
                          &narrowing);
}

/* The rounding is timed: like every variant, this one starts from f32 operands. */
static perflab_status run_bf16(perflab_case *c, const struct product *product)
{
    const struct library *library = c->prepared;
    PERFLAB_TRY(narrow(c, product->a, library->narrow_a, product->m * product->k));
    PERFLAB_TRY(narrow(c, product->b, library->narrow_b, product->k * product->n));
    struct product narrowed = *product;
    narrowed.a = library->narrow_a;
    narrowed.b = library->narrow_b;
    return multiply(c, &narrowed, CUDA_R_16BF, CUDA_R_32F);
}

const struct method gpu_cublas = {prepare_true, run, release, OPERANDS_AS_GIVEN};
const struct method gpu_cublas_tf32 = {prepare_tf32, run, release, OPERANDS_TF32};
const struct method gpu_cublas_bf16 = {prepare_bf16, run_bf16, release, OPERANDS_BF16};

#else

const struct method gpu_cublas, gpu_cublas_tf32, gpu_cublas_bf16;

#endif
