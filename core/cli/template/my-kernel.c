/* out = a * x + y, on the CPU and the GPU. Put your own work in its place. */
#include <perflab/plugin.h>

struct problem {
    perflab_buffer *x, *y, *out, *reference;
    float a;
};

static perflab_status setup(perflab_case *c)
{
    const uint64_t n = perflab_int(c, "n");
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    p->a = (float)perflab_real(c, "a");
    p->x = perflab_declare(c, "x", PERFLAB_F32, n, PERFLAB_INPUT);
    p->y = perflab_declare(c, "y", PERFLAB_F32, n, PERFLAB_INPUT);
    p->out = perflab_declare(c, "out", PERFLAB_F32, n, PERFLAB_OUTPUT);
    p->reference = perflab_declare(c, "ref", PERFLAB_F64, n, PERFLAB_SCRATCH | PERFLAB_HOST_ONLY);
    PERFLAB_TRY(perflab_allocate(c));
    perflab_fill(c, p->x, 1, 2);
    perflab_fill(c, p->y, 1, 2);
    c->items = n;
    c->flops = 2.0 * n;
    c->bytes = 3.0 * n * sizeof(float);
    return PERFLAB_OK;
}

static perflab_status run_cpu(perflab_case *c)
{
    const struct problem *p = c->problem;
    const float *x = p->x->host, *y = p->y->host, a = p->a;
    float *out = p->out->host;
    const uint64_t n = p->out->count;
#pragma omp parallel for simd
    for (uint64_t i = 0; i < n; i++)
        out[i] = a * x[i] + y[i];
    return PERFLAB_OK;
}

/* perflab compiles this when it runs. `struct job` must be the same here and in run_gpu. */
static const perflab_module kernels = {
    .source = "struct job { const float *x, *y; float *out; unsigned long long n; float a; };\n"
              "extern \"C\" __global__ void kernel(job j) {\n"
              "    unsigned long long i = 1ULL * blockIdx.x * blockDim.x + threadIdx.x;\n"
              "    if (i < j.n) j.out[i] = j.a * j.x[i] + j.y[i];\n"
              "}\n"};

static perflab_status run_gpu(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct job {
        const float *x, *y;
        float *out;
        uint64_t n;
        float a;
    } job = {p->x->device, p->y->device, p->out->device, p->out->count, p->a};
    return perflab_launch(c, "kernel", perflab_cover(job.n, perflab_int(c, "block")), &job);
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const struct problem *p = c->problem;
    double *reference = p->reference->host;
    for (uint64_t i = 0; i < p->out->count; i++)
        reference[i] = p->a * perflab_get(p->x, i) + perflab_get(p->y, i);
    verdict->error = perflab_error(c, p->out, reference, PERFLAB_MAX_REL);
    verdict->tolerance = 2 * perflab_roundoff(PERFLAB_F32); /* two roundings, no cancellation */
    verdict->coverage = PERFLAB_FULL;
    return PERFLAB_OK;
}

static const perflab_param params[] = {
    {"n", PERFLAB_INT, "1M", "elements", .min = 1, .check_values = "1, 7, 1009"},
    {"a", PERFLAB_REAL, "1.5", "the factor", .min = 0, .max = 1e6},
    {"block", PERFLAB_INT, "256", "GPU threads", .min = 1, .max = 1024, .flags = PERFLAB_TUNABLE},
    {0},
};

static const perflab_variant variants[] = {
#ifdef _OPENMP
    {.name = "cpu/loop", .help = "one loop, on every core"},
#else
    {.name = "cpu/loop", .help = "one loop, on one core", .flags = PERFLAB_SERIAL},
#endif
    {.name = "gpu/kernel",
     .help = "a thread for each element",
     .uses = "block",
     .module = &kernels},
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER,   .name = "my-kernel", .summary = "out = a * x + y",
    .item_name = "elements", .params = params,    .variants = variants,
    .setup = setup,          .run_cpu = run_cpu,  .run_gpu = run_gpu,
    .verify = verify,
};
