#include "opencl.h"

#include <stdbool.h>
#include <stdio.h>

extern const char opencl_source[];

enum {
    PRELUDE_BYTES = 256,
    /* A CPU has no other threads to fill a multiply-add's latency with. */
    CPU_CHAIN_VECTORS = 8,
    CPU_THREADS = 16
};

struct shape {
    unsigned threads, vectors, vector_bytes;
};

static struct shape shape_for(const perflab_gpu *device, int ops)
{
    if (device->vector_bytes >= VECTOR_BYTES)
        return (struct shape){CPU_THREADS, CPU_CHAIN_VECTORS, device->vector_bytes};
    return ops >= LONG_CHAIN_OPS
               ? (struct shape){LONG_CHAIN_THREADS, LONG_CHAIN_VECTORS, VECTOR_BYTES}
               : (struct shape){SHORT_CHAIN_THREADS, 1, VECTOR_BYTES};
}

static const char *prelude(perflab_case *c, int capability)
{
    (void)capability;
    const int ops = (int)perflab_int(c, "ops");
    const bool is_f64 = perflab_precision(c) == PERFLAB_F64;
    const struct shape shape = shape_for(c->gpu, ops);
    char *text = perflab_keep(c, PRELUDE_BYTES);
    snprintf(
        text, PRELUDE_BYTES,
        "#define REAL %s\n#define OPS %d\n#define THREADS %u\n#define VECTORS %u\n#define LANES %u",
        is_f64 ? "double" : "float", ops, shape.threads, shape.vectors,
        shape.vector_bytes / (is_f64 ? 8 : 4));
    return text;
}

const perflab_module opencl_module = {.source = opencl_source, .prelude = prelude};

perflab_status opencl_launch(perflab_case *c, struct chain work, const perflab_buffer *x)
{
    const struct shape shape = shape_for(c->gpu, work.ops);
    const uint64_t thread_bytes = (uint64_t)shape.vectors * shape.vector_bytes;
    const perflab_kernel_call call = {
        .kernel = "chains",
        .grid = perflab_cover((x->bytes + thread_bytes - 1) / thread_bytes, shape.threads),
        .arguments = (void *[]){&work.x, &work.y, &work.n},
        .argument_count = 3};
    return perflab_launch_kernel(c, &call);
}
