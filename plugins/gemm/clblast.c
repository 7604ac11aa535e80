/* gpu/clblast. The library is opened on first use, so that gemm loads where it is absent. */
#include "gemm.h"

#ifdef HAVE_CLBLAST

#include <clblast_c.h>
#include <dlfcn.h>
#include <stdlib.h>

#define LIBRARY "libclblast.so.1"

struct prepared {
    __typeof__(CLBlastSgemmWithTempBuffer) *sgemm;
    __typeof__(CLBlastDgemmWithTempBuffer) *dgemm;
    void *a, *b, *c, *workspace;
};

static perflab_status checked(perflab_case *c, CLBlastStatusCode status)
{
    if (status == CLBlastNoDoublePrecision)
        return perflab_decline(c, "CLBlast finds no f64 on this device");
    return status == CLBlastSuccess ? PERFLAB_OK : perflab_fail(c, "CLBlast: status %d", status);
}

/* It has no function for that, but its file is named after it. */
static void record_version(perflab_case *c, const void *function)
{
    Dl_info place = {0};
    char *path = dladdr(function, &place) ? realpath(place.dli_fname, NULL) : NULL;
    const char *suffix = path ? strstr(basename(path), ".so.") : NULL;
    perflab_library(c, "CLBlast", suffix ? suffix + strlen(".so.") : "of unknown version");
    free(path);
}

/* Without a workspace of ours it would allocate one in every call. */
static perflab_status
take_workspace(perflab_case *c, __typeof__(CLBlastSGemmTempBufferSize) *size_of, void **workspace)
{
    const struct problem *p = c->problem;
    cl_command_queue queue = c->stream;
    size_t bytes = 0;
    void *scratch = NULL;
    PERFLAB_TRY(checked(c, size_of(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo,
                                   p->m, p->n, p->k, 0, p->k, 0, p->n, 0, p->n, &queue, &bytes)));
    PERFLAB_TRY(perflab_scratch(c, bytes, &scratch));
    return perflab_opencl_memory(c, scratch, workspace);
}

static perflab_status prepare(perflab_case *c)
{
    const struct problem *p = c->problem;
    /* Its kernels index with an int, and pad each size to whole tiles. */
    const double padding = 128, m = (double)p->m + padding, n = (double)p->n + padding,
                 k = (double)p->k + padding;
    if (m * k + k * n + m * n > INT32_MAX)
        return perflab_decline(c, "CLBlast takes under 2^31 elements in all");
    void *library = dlopen(LIBRARY, RTLD_NOW);
    if (!library)
        return perflab_decline(c, "CLBlast cannot be opened: %s", dlerror());
    struct prepared *prepared = c->prepared = perflab_keep(c, sizeof *prepared);
    void *size_of = dlsym(library, p->type == PERFLAB_F64 ? "CLBlastDGemmTempBufferSize"
                                                          : "CLBlastSGemmTempBufferSize");
    if (!size_of || !(prepared->sgemm = dlsym(library, "CLBlastSgemmWithTempBuffer")) ||
        !(prepared->dgemm = dlsym(library, "CLBlastDgemmWithTempBuffer")))
        return perflab_decline(c, "this CLBlast is too old: %s", dlerror());
    record_version(c, size_of);
    PERFLAB_TRY(perflab_opencl_memory(c, p->a->device, &prepared->a));
    PERFLAB_TRY(perflab_opencl_memory(c, p->b->device, &prepared->b));
    PERFLAB_TRY(perflab_opencl_memory(c, p->c->device, &prepared->c));
    return take_workspace(c, size_of, &prepared->workspace);
}

static perflab_status run(perflab_case *c, const struct product *product)
{
    const struct problem *p = c->problem;
    const struct prepared *s = c->prepared;
    const size_t m = product->m, n = product->n, k = product->k;
    cl_command_queue queue = c->stream;
    if (p->type == PERFLAB_F64)
        return checked(c, s->dgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m,
                                   n, k, 1, s->a, 0, k, s->b, 0, n, 0, s->c, 0, n, &queue, NULL,
                                   s->workspace));
    return checked(c,
                   s->sgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, k,
                            1, s->a, 0, k, s->b, 0, n, 0, s->c, 0, n, &queue, NULL, s->workspace));
}

const struct method gpu_clblast = {.prepare = prepare, .run = run};

#else

const struct method gpu_clblast = {0};

#endif
