#include "../common/cuda_library.h"
#include "blas_threads.h"
#include "gemm.h"
#include "inputs.h"
#include "verify.h"

extern const char simple_fatbin[], regtile_source[], split_source[];

#ifdef HAVE_CUBLAS
#define CUBLAS_MISSING NULL
#else
#define CUBLAS_MISSING "perflab was built without cuBLAS"
#endif

#ifdef HAVE_CLBLAST
#define CLBLAST_MISSING NULL
#else
#define CLBLAST_MISSING "perflab was built without CLBlast"
#endif

#ifdef LINKS_CBLAS
#define OPTIONAL_LIBRARIES CUBLAS_FILE
#else
#define OPTIONAL_LIBRARIES OPENBLAS_FILE ", " CUBLAS_FILE
#endif

#define TILE_FLAGS (PERFLAB_TUNABLE | PERFLAB_AUTOMATIC)

static const perflab_module simple = {.image = simple_fatbin};
static const perflab_module regtile = {.source = regtile_source, .prelude = regtile_prelude};
static const perflab_module split = {
    .source = split_source, .prelude = split_prelude, .flags = PERFLAB_ARCH_SPECIFIC};

static const perflab_param params[] = {
    {"n", PERFLAB_INT, "1024", "columns of B and C", .min = 1, .check_values = "1, 7, 132"},
    {"m", PERFLAB_INT, "n", "rows of A and C", .min = 1, .check_values = "1, 257"},
    {"k", PERFLAB_INT, "n", "columns of A and rows of B", .min = 1, .check_values = "1, 68"},
    {"precision", PERFLAB_CHOICE, "f32", "type of A, B and C", .choices = "f32, f64"},
    {"inputs", PERFLAB_CHOICE, "signed",
     "values of A and B; signed is uniform in [-1, 1), and the others test accuracy",
     .choices = INPUT_CHOICES},
    {"tile_m", PERFLAB_INT, "128", "rows of C per block", 16, 512, .flags = TILE_FLAGS},
    {"tile_n", PERFLAB_INT, "0", "columns of C per block; 0 means 256 in f32 and 128 in f64", 0,
     512, .flags = TILE_FLAGS},
    {"tile_k", PERFLAB_INT, "8", "depth of a tile along k", 4, 64, .flags = TILE_FLAGS},
    {"thread_m", PERFLAB_INT, "8", "rows of C per thread", 2, 32, .flags = TILE_FLAGS},
    {"thread_n", PERFLAB_INT, "0", "columns of C per thread; 0 means 16 in f32 and 8 in f64", 0, 32,
     .flags = TILE_FLAGS},
    {"blas", PERFLAB_CHOICE, "default",
     "which BLAS to call; the default is OpenBLAS, unless the build chose another",
     .choices = "default, best, openblas, blis, mkl", .flags = PERFLAB_TUNABLE | PERFLAB_HAS_BEST,
     .check_values = "default"},
    {"blas_path", PERFLAB_PATH, NULL, "a BLAS library file to use as the default",
     .flags = PERFLAB_TUNABLE},
    {0},
};

static const perflab_variant variants[] = {
    {"cpu/naive", "three loops, with the rows shared among threads", .data = &cpu_naive},
    {"cpu/blas", "sgemm or dgemm from a BLAS library", .uses = "blas, blas_path",
     .flags = PERFLAB_OWN_THREADS, .data = &cpu_blas},
    {"gpu/naive", "one thread per element of C", .module = &simple, .data = &gpu_naive},
    {"gpu/tiled", "32 x 32 tiles in shared memory", .module = &simple, .data = &gpu_tiled},
    {"gpu/regtile", "tiles in registers; it chooses their sizes unless you set a tunable",
     .uses = "tile_m, tile_n, tile_k, thread_m, thread_n", .module = &regtile,
     .data = &gpu_regtile},
    {"gpu/cublas", "cuBLAS in true f32 or f64", .library = "cublas", .unavailable = CUBLAS_MISSING,
     .data = &gpu_cublas},
    {"gpu/cublas-tf32", "cuBLAS in TF32, accurate to about 3 digits", .library = "cublas",
     .unavailable = CUBLAS_MISSING, .data = &gpu_cublas_tf32},
    {"gpu/cublas-bf16", "cuBLAS in bf16, accurate to about 2 digits", .module = &simple,
     .library = "cublas", .unavailable = CUBLAS_MISSING, .data = &gpu_cublas_bf16},
    {"gpu/split", "three f16 or TF32 products on Hopper's tensor cores, with the accuracy of f32",
     .module = &split, .data = &gpu_split},
    {"gpu/clblast", "the CLBlast library", .library = "clblast", .unavailable = CLBLAST_MISSING,
     .data = &gpu_clblast, .backend = PERFLAB_OPENCL},
    {0},
};

static perflab_status setup(perflab_case *c)
{
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    p->m = perflab_int(c, "m");
    p->n = perflab_int(c, "n");
    p->k = perflab_int(c, "k");
    p->type = perflab_precision(c);
    p->inputs = inputs_of(c);
    p->a = perflab_declare(c, "a", p->type, perflab_times(p->m, p->k), PERFLAB_INPUT);
    p->b = perflab_declare(c, "b", p->type, perflab_times(p->k, p->n), PERFLAB_INPUT);
    p->c = perflab_declare(c, "c", p->type, perflab_times(p->m, p->n), PERFLAB_OUTPUT);
    perflab_shape(c, p->a, 2, (uint64_t[]){p->m, p->k});
    perflab_shape(c, p->b, 2, (uint64_t[]){p->k, p->n});
    perflab_shape(c, p->c, 2, (uint64_t[]){p->m, p->n});
    p->verifier = declare_verifier(c, p);
    PERFLAB_TRY(perflab_allocate(c));
    fill_inputs(c, p);

    c->flops = 2.0 * p->m * p->n * p->k;
    c->bytes = (double)(p->a->bytes + p->b->bytes + p->c->bytes);
    c->items = (double)p->c->count;
    return PERFLAB_OK;
}

static const struct method *method_of(const perflab_case *c)
{
    return c->variant->data;
}

static perflab_status prepare(perflab_case *c)
{
    return method_of(c)->prepare ? method_of(c)->prepare(c) : PERFLAB_OK;
}

static perflab_status run(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct product product = {
        perflab_data(c, p->a), perflab_data(c, p->b), perflab_data(c, p->c), p->m, p->n, p->k};
    return method_of(c)->run(c, &product);
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    return judge_product(c, c->problem, method_of(c)->operands, verdict);
}

static void release(perflab_case *c)
{
    if (method_of(c)->release)
        method_of(c)->release(c);
}

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER,
    .name = "gemm",
    .summary = "dense matrix product C = A B, from three loops to tensor cores",
    .item_name = "elements",
    .params = params,
    .variants = variants,
    .setup = setup,
    .prepare = prepare,
    .run_cpu = run,
    .run_gpu = run,
    .verify = verify,
    .release = release,
    .optional_libraries = OPTIONAL_LIBRARIES,
};
