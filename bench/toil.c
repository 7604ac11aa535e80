/* A plugin for the live gate's benchmark. Unlike a spin on the clock, its time suffers from a busy
 * machine. It makes PASSES passes over its data, so 6 against 5 plants a slowdown of 20%. */
#include <perflab/plugin.h>

#ifndef PASSES
#define PASSES 5
#endif

enum {
    COUNT = 1 << 20
};

struct toil {
    perflab_buffer *x, *y;
};

struct pass {
    const float *x;
    float *y;
};

static perflab_status setup(perflab_case *c)
{
    struct toil *toil = c->problem = perflab_keep(c, sizeof *toil);
    toil->x = perflab_declare(c, "x", PERFLAB_F32, COUNT, PERFLAB_INPUT);
    toil->y = perflab_declare(c, "y", PERFLAB_F32, COUNT, PERFLAB_OUTPUT);
    PERFLAB_TRY(perflab_allocate(c));
    perflab_fill(c, toil->x, 1, 2);
    c->items = COUNT;
    return PERFLAB_OK;
}

static perflab_status run(perflab_case *c)
{
    const struct toil *toil = c->problem;
    const struct pass pass = {perflab_data(c, toil->x), perflab_data(c, toil->y)};
    for (int i = 0; i < PASSES; i++) {
        if (c->gpu) {
            PERFLAB_TRY(perflab_launch(c, "twice", perflab_cover(COUNT, 256), &pass));
            continue;
        }
#pragma omp parallel for
        for (int at = 0; at < COUNT; at++)
            pass.y[at] = 2 * pass.x[at];
    }
    return PERFLAB_OK;
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const struct toil *toil = c->problem;
    *verdict = (perflab_verdict){.coverage = PERFLAB_FULL};
    for (int at = 0; at < COUNT; at++)
        verdict->error += perflab_get(toil->y, at) != 2 * perflab_get(toil->x, at);
    return PERFLAB_OK;
}

static const perflab_module kernels = {
    .source = "struct pass { const float *x; float *y; };\n"
              "extern \"C\" __global__ void twice(pass p) {\n"
              "    const int at = blockIdx.x * blockDim.x + threadIdx.x;\n"
              "    p.y[at] = 2 * p.x[at];\n"
              "}\n"};

static const perflab_variant variants[] = {
    {.name = "cpu/toil"}, {.name = "gpu/toil", .module = &kernels}, {0}};

PERFLAB_PLUGIN = {PERFLAB_PLUGIN_HEADER, .name = "toil", .variants = variants, .setup = setup,
                  .run_cpu = run,        .run_gpu = run, .verify = verify};
