/* fft: forward, out-of-place Fourier transforms. See docs/workloads/fft.md. */
#include "../common/cuda_library.h"
#include "cpu.h"
#include "fftw_library.h"
#include "gpu.h"
#include "problem.h"
#include "tuned.h"
#include "verify.h"

#include <math.h>

struct problem read_shape(perflab_case *c)
{
    struct problem p = {.type = perflab_precision(c),
                        .real_input = perflab_is(c, "kind", "r2c"),
                        .rank = perflab_int(c, "rank"),
                        .n = perflab_int(c, "n"),
                        .batch = perflab_int(c, "batch"),
                        .lines = 1};
    p.bins = p.real_input ? p.n / 2 + 1 : p.n;
    for (int axis = 1; axis < p.rank; axis++)
        p.lines = perflab_times(p.lines, p.n);
    return p;
}

static perflab_buffer *declare_lines(perflab_case *c, const char *name, uint64_t length,
                                     bool is_complex, uint32_t role)
{
    const struct problem *p = c->problem;
    const uint64_t lines = perflab_times(p->batch, p->lines);
    uint64_t sizes[] = {p->batch, p->n, p->n, p->n};
    sizes[p->rank] = length;
    perflab_buffer *buffer =
        perflab_declare(c, name, p->type, perflab_times(lines, is_complex ? 2 * length : length),
                        is_complex ? role | PERFLAB_COMPLEX : role);
    perflab_shape(c, buffer, (uint32_t)p->rank + 1, sizes);
    return buffer;
}

static perflab_status setup(perflab_case *c)
{
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    *p = read_shape(c);
    p->input = declare_lines(c, "input", p->n, !p->real_input, PERFLAB_INPUT);
    p->output = declare_lines(c, "output", p->bins, true, PERFLAB_OUTPUT);
    PERFLAB_TRY(perflab_allocate(c));
    perflab_fill(c, p->input, -1, 1);

    const double points = (double)p->lines * p->n;
    c->flops = (p->real_input ? 2.5 : 5) * points * log2(points) * p->batch;
    c->bytes = (double)p->input->bytes + p->output->bytes;
    c->items = p->batch;
    return PERFLAB_OK;
}

/* A variant's `data`. */
struct method {
    perflab_status (*plan)(perflab_case *c);
    perflab_status (*run)(perflab_case *c);
    void (*release)(perflab_case *c);
};

static const struct method *method_of(const perflab_case *c)
{
    return c->variant->data;
}

static perflab_status prepare(perflab_case *c)
{
    return method_of(c)->plan(c);
}

static perflab_status run(perflab_case *c)
{
    return method_of(c)->run(c);
}

static void release(perflab_case *c)
{
    if (method_of(c)->release)
        method_of(c)->release(c);
}

static const perflab_param params[] = {
    {.name = "n",
     .type = PERFLAB_INT,
     .default_value = "1024",
     .help = "points along each axis",
     .min = 1,
     .check_values = "1, 7, 16, 30"},
    {.name = "rank",
     .type = PERFLAB_INT,
     .default_value = "1",
     .help = "number of axes",
     .min = 1,
     .max = MAX_RANK,
     .check_values = "1, 2, 3"},
    {.name = "batch",
     .type = PERFLAB_INT,
     .default_value = "1",
     .help = "transforms in a call",
     .min = 1,
     .check_values = "1, 3"},
    {.name = "kind",
     .type = PERFLAB_CHOICE,
     .default_value = "c2c",
     .help = "c2c has complex input; r2c has real input and gives half the spectrum",
     .choices = "c2c, r2c",
     .check_values = "c2c, r2c"},
    {.name = "precision",
     .type = PERFLAB_CHOICE,
     .default_value = "f32",
     .help = "element type",
     .choices = "f32, f64",
     .check_values = "f32, f64"},
    {.name = "plan_seconds",
     .type = PERFLAB_REAL,
     .default_value = "10",
     .help = "how long FFTW may spend measuring plans; 0 uses its estimate",
     .min = 0,
     .max = 86400,
     .flags = PERFLAB_TUNABLE,
     .check_values = "0"},
    {.name = "fftw",
     .type = PERFLAB_CHOICE,
     .default_value = "default",
     .help = "which library to call; the default is FFTW, or MKL if FFTW is missing",
     .choices = "default, best, fftw, mkl",
     .flags = PERFLAB_TUNABLE | PERFLAB_HAS_BEST,
     .check_values = "default"},
    {.name = "fftw_path",
     .type = PERFLAB_PATH,
     .help = "a library file with FFTW's interface to use as the default",
     .flags = PERFLAB_TUNABLE},
    {.name = "shared_kib",
     .type = PERFLAB_INT,
     .default_value = "0",
     .help = "limit on shared memory per block; 0 means no limit",
     .min = 0,
     .max = 1024,
     .flags = PERFLAB_TUNABLE,
     .check_values = "0"},
    {0},
};

static const perflab_variant variants[] = {
    {.name = "cpu/fftw",
     .help = "FFTW, threaded, with a measured plan",
     .uses = "plan_seconds, fftw, fftw_path",
     .data = &(const struct method){cpu_plan, cpu_run, cpu_release}},
    {.name = "gpu/cufft",
     .help = "cuFFT",
     .library = "cuFFT",
#ifdef HAVE_CUFFT
     .data = &(const struct method){gpu_plan, gpu_run, gpu_release}},
#else
     .unavailable = "perflab was built without cuFFT"},
#endif
    {.name = "gpu/tuned",
     .help = "perflab's own kernels, compiled for each problem",
     .uses = "shared_kib",
     .module = &tuned_module,
     .data = &(const struct method){.plan = tuned_plan, .run = tuned_run}},
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER,
    .name = "fft",
    .summary = "forward Fourier transforms of rank 1 to 3",
    .item_name = "transforms",
    .params = params,
    .variants = variants,
    .setup = setup,
    .prepare = prepare,
    .run_cpu = run,
    .run_gpu = run,
    .verify = verify_spectrum,
    .release = release,
    .optional_libraries = FFTW_F32_FILE ", " FFTW_F64_FILE ", " CUFFT_FILE,
};
