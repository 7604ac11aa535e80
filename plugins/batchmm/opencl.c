#include "opencl.h"

#include "problem.h"

#include <stdio.h>

extern const char opencl_source[];

enum {
    PRELUDE_BYTES = 256,
    THREADS = 128,
    DRAWN_BYTES = 16 /* by a thread */
};

/* Of a thread's tile. Small matrices need few loads for a product, and gain more from neighbouring
 * threads that read neighbouring elements. */
static int rows_for(int dim)
{
    return dim <= 2 ? 1 : dim <= 6 ? 2 : 4;
}

static int columns_for(int dim)
{
    return dim <= 8 ? 1 : dim <= 16 ? 2 : 4;
}

static const char *prelude(perflab_case *c, int capability)
{
    (void)capability;
    const int dim = (int)perflab_int(c, "dim");
    const bool is_f64 = perflab_precision(c) == PERFLAB_F64;
    char *text = perflab_keep(c, PRELUDE_BYTES);
    snprintf(
        text, PRELUDE_BYTES,
        "#define REAL %s\n#define IS_F64 %d\n#define DIM %d\n#define ROWS %d\n#define COLUMNS %d",
        is_f64 ? "double" : "float", is_f64, dim, rows_for(dim), columns_for(dim));
    return text;
}

const perflab_module opencl_module = {.source = opencl_source, .prelude = prelude};

perflab_status opencl_draw(perflab_case *c)
{
    struct problem *p = c->problem;
    p->draws++;
    const perflab_kernel_call call = {
        .kernel = "draw",
        .grid = perflab_cover((p->b->bytes + DRAWN_BYTES - 1) / DRAWN_BYTES, THREADS),
        .arguments = (void *[]){&p->b->device, &p->b->count, &c->seed, &p->draws},
        .argument_count = 4};
    return perflab_launch_kernel(c, &call);
}

perflab_status opencl_run(perflab_case *c)
{
    struct operands job = operands_of(c);
    const int rows = rows_for(job.dim), columns = columns_for(job.dim);
    const int tiles = ((job.dim + rows - 1) / rows) * ((job.dim + columns - 1) / columns);
    const perflab_kernel_call call = {.kernel = "multiply",
                                      .grid = perflab_cover(job.count * tiles, THREADS),
                                      .arguments = (void *[]){&job.a, &job.b, &job.c, &job.count},
                                      .argument_count = 4};
    return perflab_launch_kernel(c, &call);
}
