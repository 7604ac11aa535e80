/* batchmm: C[i] = A[i] B[i] for many small square matrices. See docs/workloads/batchmm.md.
 *
 * A generated B comes from Philox 4x32-10: through cuRAND with CUDA, a kernel of ours with
 * OpenCL, and Random123 on the CPU. Each of them draws different numbers. */
#include "../common/cuda_library.h"
#include "cpu.h"
#include "gpu.h"
#include "opencl.h"
#include "problem.h"
#include "verify.h"
#include "xsmm.h"

extern const unsigned char naive_fatbin[], tuned_source[];

/* A variant's `data`. */
struct method {
    perflab_status (*prepare)(perflab_case *c);
    perflab_status (*run)(perflab_case *c);
};

static perflab_status setup(perflab_case *c)
{
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    p->count = perflab_int(c, "count");
    p->dim = perflab_int(c, "dim");
    p->type = perflab_precision(c);
    p->element_bytes = p->type == PERFLAB_F64 ? sizeof(double) : sizeof(float);
    p->generate = perflab_is(c, "generate", "yes");

    const uint64_t elements = perflab_times(p->count, p->dim * p->dim);
    p->a = perflab_declare(c, "A", p->type, elements,
                           p->generate ? PERFLAB_INPUT | PERFLAB_RESIDENT : PERFLAB_INPUT);
    p->b =
        perflab_declare(c, "B", p->type, elements, p->generate ? PERFLAB_GENERATED : PERFLAB_INPUT);
    p->c = perflab_declare(c, "C", p->type, elements, PERFLAB_OUTPUT);
    const uint64_t sizes[] = {p->count, p->dim, p->dim};
    perflab_shape(c, p->a, 3, sizes);
    perflab_shape(c, p->b, 3, sizes);
    perflab_shape(c, p->c, 3, sizes);
    PERFLAB_TRY(perflab_allocate(c));
    perflab_fill(c, p->a, -1, 1);
    if (!p->generate)
        perflab_fill(c, p->b, -1, 1);

    c->flops = 2.0 * elements * p->dim;
    c->bytes = 3.0 * elements * p->element_bytes; /* a generated B is written instead of read */
    c->items = p->count;
    return PERFLAB_OK;
}

static bool uses_cuda(const perflab_case *c)
{
    return c->gpu && c->variant->backend == PERFLAB_CUDA;
}

static perflab_status prepare(perflab_case *c)
{
    const struct method *method = c->variant->data;
    if (!uses_cuda(c))
        return method->prepare ? method->prepare(c) : PERFLAB_OK;
    perflab_status status = gpu_open(c);
    if (status == PERFLAB_OK && method->prepare)
        status = method->prepare(c);
    if (status != PERFLAB_OK)
        gpu_close(c);
    return status;
}

static perflab_status run_cpu(perflab_case *c)
{
    const struct method *method = c->variant->data;
    return method->run(c);
}

static perflab_status run_gpu(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct method *method = c->variant->data;
    if (p->generate)
        PERFLAB_TRY(uses_cuda(c) ? gpu_draw(c) : opencl_draw(c));
    return method->run(c);
}

static void release(perflab_case *c)
{
    if (uses_cuda(c))
        gpu_close(c);
}

static const perflab_param params[] = {
    {.name = "count",
     .type = PERFLAB_INT,
     .default_value = "400000",
     .help = "number of products",
     .min = 1,
     .check_values = "1, 7, 1009"},
    {.name = "dim",
     .type = PERFLAB_INT,
     .default_value = "2",
     .help = "rows and columns of each matrix",
     .min = 1,
     .max = MAX_DIM,
     .check_values = "1, 2, 7, 32"},
    {.name = "precision",
     .type = PERFLAB_CHOICE,
     .default_value = "f32",
     .help = "element type",
     .choices = "f32, f64",
     .check_values = "f32, f64"},
    {.name = "generate",
     .type = PERFLAB_CHOICE,
     .default_value = "no",
     .help = "fill B with new random numbers in each timed call, and keep A on the GPU",
     .choices = "no, yes",
     .check_values = "no, yes"},
    {.name = "hints",
     .type = PERFLAB_CHOICE,
     .default_value = "none",
     .help = "whether LIBXSMM prefetches later matrices, and streams C past the caches",
     .choices = "none, prefetch, stream, both",
     .flags = PERFLAB_TUNABLE,
     .check_values = "none, prefetch"},
    {0},
};

static const perflab_variant variants[] = {
    {.name = "cpu/naive",
     .help = "three loops per matrix",
     .data = &(const struct method){.run = cpu_run_naive}},
    {.name = "cpu/simd",
     .help = "vector code that is specialised for each size, with streaming stores",
     .data = &(const struct method){.run = cpu_run_simd}},
    {.name = "cpu/libxsmm",
     .help = "the LIBXSMM library, called once per matrix",
     .uses = "hints",
     .library = "LIBXSMM",
#ifdef HAVE_LIBXSMM
     .data = &(const struct method){xsmm_prepare, cpu_run_libxsmm}},
#else
     .unavailable = "perflab was built without LIBXSMM"},
#endif
    {.name = "gpu/naive",
     .help = "one thread per matrix",
     .module = &(const perflab_module){.image = naive_fatbin},
     .data = &(const struct method){.run = gpu_run_naive}},
    {.name = "gpu/cublas",
     .help = "cuBLAS's strided batched product",
     .library = "cuBLAS",
#ifdef HAVE_CUBLAS
     .data = &(const struct method){gpu_prepare_cublas, gpu_run_cublas}},
#else
     .unavailable = "perflab was built without cuBLAS"},
#endif
    {.name = "gpu/tuned",
     .help = "coalesced copies through shared memory, compiled for each size",
     .module =
         &(const perflab_module){.source = (const char *)tuned_source, .defines = "dim, precision"},
     .data = &(const struct method){gpu_prepare_tuned, gpu_run_tuned}},
    {.name = "gpu/opencl",
     .help = "tiles in registers, compiled for each size",
     .module = &opencl_module,
     .data = &(const struct method){.run = opencl_run},
     .backend = PERFLAB_OPENCL},
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER,
    .name = "batchmm",
    .summary = "many products of small square matrices",
    .item_name = "products",
    .params = params,
    .variants = variants,
    .setup = setup,
    .prepare = prepare,
    .run_cpu = run_cpu,
    .run_gpu = run_gpu,
    .verify = verify_products,
    .release = release,
    .optional_libraries = CUBLAS_FILE ", " CURAND_FILE,
};
