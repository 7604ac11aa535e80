/* Existing CUDA C++, with its <<<>>> launch, wrapped as a plugin. */
#include <perflab/plugin.h>

template <typename T> __global__ void square(T *data, size_t n)
{
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] *= data[i];
}

static perflab_buffer *data_of(const perflab_case *c)
{
    return static_cast<perflab_buffer *>(c->problem);
}

static perflab_status setup(perflab_case *c)
{
    const uint64_t n = perflab_int(c, "n");
    c->problem = perflab_declare(c, "data", PERFLAB_F32, n, PERFLAB_IN_OUT);
    PERFLAB_TRY(perflab_allocate(c));
    perflab_fill(c, data_of(c), 1, 2);
    c->items = c->flops = n;
    c->bytes = 2.0 * n * sizeof(float);
    return PERFLAB_OK;
}

/* The one change that a launch needs is its fourth argument. */
static perflab_status run_gpu(perflab_case *c)
{
    const perflab_buffer *data = data_of(c);
    square<<<(data->count + 255) / 256, 256, 0, static_cast<cudaStream_t>(c->stream)>>>(
        static_cast<float *>(data->device), data->count);
    const cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? PERFLAB_OK : perflab_fail(c, "%s", cudaGetErrorString(error));
}

static perflab_status run_cpu(perflab_case *c)
{
    float *data = static_cast<float *>(data_of(c)->host);
    for (uint64_t i = 0, n = data_of(c)->count; i < n; i++)
        data[i] *= data[i];
    return PERFLAB_OK;
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const perflab_buffer *data = data_of(c);
    *verdict = {0, perflab_roundoff(PERFLAB_F32), PERFLAB_FULL};
    for (uint64_t i = 0; i < data->count; i++) {
        const double before = static_cast<const float *>(data->initial)[i];
        const double error = fabs(perflab_get(data, i) / (before * before) - 1);
        if (error > verdict->error)
            perflab_note_worst(c, data, i, before * before, error);
        verdict->error = perflab_worse(verdict->error, error);
    }
    return PERFLAB_OK;
}

/* C++ wants the fields in the header's order, and either all named or none. */
static const perflab_param params[] = {
    {.name = "n",
     .type = PERFLAB_INT,
     .default_value = "16M",
     .help = "elements",
     .min = 1,
     .check_values = "1, 7, 1009"},
    {},
};

static const perflab_variant variants[] = {
    {.name = "cpu/loop", .help = "one loop", .flags = PERFLAB_SERIAL},
    {.name = "gpu/square", .help = "a thread for each element"},
    {},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER,   .name = "wrapped",  .summary = "Squares a vector in place",
    .item_name = "elements", .params = params,   .variants = variants,
    .setup = setup,          .run_cpu = run_cpu, .run_gpu = run_gpu,
    .verify = verify,
};
