/* A chain of multiply-adds on each element, whose length sets the arithmetic intensity. */
#include "cpu.h"
#include "opencl.h"
#include "reference.h"

#include <stdbool.h>

extern const unsigned char kernels_fatbin[];

enum {
    CPU_SCALAR,
    CPU_SIMD,
    GPU_SIMPLE,
    GPU_TUNED,
    GPU_OPENCL
};

enum {
    SIMPLE_THREADS = 256
};

struct problem {
    perflab_buffer *x, *y;
    int ops;
    struct reference reference;
};

static const perflab_param params[] = {
    {.name = "n",
     .type = PERFLAB_INT,
     .default_value = "2^25",
     .help = "number of elements",
     .min = 1,
     .check_values = "1, 7, 1009, 70001"},
    {.name = "ops",
     .type = PERFLAB_INT,
     .default_value = "16",
     .help = "multiply-adds on each element",
     .min = 1,
     .max = MAX_OPS,
     .check_values = "1, 7, 64"},
    {.name = "precision",
     .type = PERFLAB_CHOICE,
     .default_value = "f32",
     .help = "the type of the elements",
     .choices = "f32, f64",
     .check_values = "f32, f64"},
    {0},
};

static const perflab_module module = {.image = kernels_fatbin};

static const perflab_variant variants[] = {
    [CPU_SCALAR] = {.name = "cpu/scalar", .help = "a plain loop, one element at a time"},
    [CPU_SIMD] = {.name = "cpu/simd",
                  .help = "fused multiply-adds on several vectors at once, with streaming stores"},
    [GPU_SIMPLE] = {.name = "gpu/simple",
                    .help = "a plain loop, with one thread per element",
                    .module = &module},
    [GPU_TUNED] = {.name = "gpu/tuned",
                   .help =
                       "fused multiply-adds and 16-byte accesses, on several elements per thread",
                   .module = &module},
    [GPU_OPENCL] = {.name = "gpu/opencl",
                    .help = "like gpu/tuned, compiled for each value of ops",
                    .module = &opencl_module,
                    .backend = PERFLAB_OPENCL},
    {0},
};

static bool is_variant(const perflab_case *c, int index)
{
    return strcmp(c->variant->name, variants[index].name) == 0;
}

static perflab_status setup(perflab_case *c)
{
    struct problem *problem = c->problem = perflab_keep(c, sizeof *problem);
    const uint64_t n = perflab_int(c, "n");
    problem->ops = (int)perflab_int(c, "ops");
    problem->x = perflab_declare(c, "x", perflab_precision(c), n, PERFLAB_INPUT);
    problem->y = perflab_declare(c, "y", perflab_precision(c), n, PERFLAB_OUTPUT);
    PERFLAB_TRY(perflab_allocate(c));
    problem->reference = reference_make(c, problem->x, problem->ops);
    c->items = (double)n;
    c->flops = 2.0 * problem->ops * (double)n;
    c->bytes = 2.0 * (double)problem->x->bytes;
    return PERFLAB_OK;
}

static struct chain chain_of(const perflab_case *c)
{
    const struct problem *problem = c->problem;
    return (struct chain){perflab_data(c, problem->x), perflab_data(c, problem->y),
                          problem->x->count, problem->ops};
}

static perflab_status run_cpu(perflab_case *c)
{
    const struct problem *problem = c->problem;
    const struct chain work = chain_of(c);
    if (is_variant(c, CPU_SCALAR))
        chain_scalar(&work, problem->x->type);
    else
        chain_simd(&work, problem->x->type, c->simd);
    return PERFLAB_OK;
}

static perflab_status launch_tuned(perflab_case *c, const struct chain *work,
                                   const perflab_buffer *x)
{
    static const char *const kernels[2][2] = {{"tuned_short_f32", "tuned_short_f64"},
                                              {"tuned_long_f32", "tuned_long_f64"}};
    const bool is_long = work->ops >= LONG_CHAIN_OPS;
    const bool is_longest = work->ops >= LONGEST_CHAIN_OPS && x->type == PERFLAB_F32;
    const uint64_t tiles = is_longest ? LONGEST_CHAIN_TILES : 1;
    const uint64_t thread_bytes = VECTOR_BYTES * (is_long ? LONG_CHAIN_VECTORS * tiles : 1);
    const unsigned block = is_long ? LONG_CHAIN_THREADS : SHORT_CHAIN_THREADS;
    const uint64_t threads = (x->bytes + thread_bytes - 1) / thread_bytes;
    return perflab_launch(
        c, is_longest ? "tuned_longest_f32" : kernels[is_long][x->type == PERFLAB_F64],
        perflab_cover(threads, block), work);
}

static perflab_status run_gpu(perflab_case *c)
{
    const struct problem *problem = c->problem;
    const struct chain work = chain_of(c);
    if (is_variant(c, GPU_OPENCL))
        return opencl_launch(c, work, problem->x);
    if (is_variant(c, GPU_TUNED))
        return launch_tuned(c, &work, problem->x);
    return perflab_launch(c, problem->x->type == PERFLAB_F64 ? "simple_f64" : "simple_f32",
                          perflab_cover(work.n, SIMPLE_THREADS), &work);
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const struct problem *problem = c->problem;
    *verdict = (perflab_verdict){reference_error(&problem->reference, problem->y),
                                 problem->reference.tolerance, PERFLAB_FULL};
    return PERFLAB_OK;
}

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER,
    .name = "intensity-roofline",
    .summary = "multiply-add chains of any length, from memory-bound to compute-bound",
    .item_name = "elements",
    .params = params,
    .variants = variants,
    .setup = setup,
    .run_cpu = run_cpu,
    .run_gpu = run_gpu,
    .verify = verify,
};
