#include "gpu.h"

#ifdef HAVE_CUFFT
#include "../common/cuda_library.h"
#include "problem.h"

#include <stdio.h>

// clang-format off
#define CUFFT_FUNCTIONS(X) \
    X(cufftCreate) X(cufftDestroy) X(cufftGetProperty) X(cufftMakePlanMany64) \
    X(cufftSetAutoAllocation) X(cufftSetStream) X(cufftSetWorkArea) X(cufftXtExec)
// clang-format on

struct library {
    CUFFT_FUNCTIONS(FUNCTION_MEMBER)
    cufftHandle plan;
};

static perflab_status cufft_ok(perflab_case *c, cufftResult result, const char *doing)
{
    switch (result) {
    case CUFFT_SUCCESS:
        return PERFLAB_OK;
    case CUFFT_ALLOC_FAILED:
        return perflab_decline(c, "cuFFT ran out of GPU memory while %s", doing);
    case CUFFT_INVALID_SIZE:
    case CUFFT_NOT_SUPPORTED:
        return perflab_decline(c, "cuFFT does not support a transform of this size");
    default:
        return perflab_fail(c, "cuFFT: status %d while %s", result, doing);
    }
}

static void record_version(perflab_case *c, const struct library *library)
{
    int major = 0, minor = 0, patch = 0;
    library->cufftGetProperty(MAJOR_VERSION, &major);
    library->cufftGetProperty(MINOR_VERSION, &minor);
    library->cufftGetProperty(PATCH_LEVEL, &patch);
    char version[48];
    snprintf(version, sizeof version, "%d.%d.%d", major, minor, patch);
    perflab_library(c, "cuFFT", version);
}

static cufftType transform_type(const struct problem *p)
{
    if (p->type == PERFLAB_F64)
        return p->real_input ? CUFFT_D2Z : CUFFT_Z2Z;
    return p->real_input ? CUFFT_R2C : CUFFT_C2C;
}

/* The work area comes from the core, so that it is budgeted and guarded. */
static perflab_status make_plan(perflab_case *c, const struct library *library)
{
    const struct problem *p = c->problem;
    const cufftHandle plan = library->plan;
    long long edges[MAX_RANK] = {p->n, p->n, p->n};
    size_t work_bytes = 0;
    PERFLAB_TRY(cufft_ok(c, library->cufftSetAutoAllocation(plan, 0), "planning"));
    PERFLAB_TRY(cufft_ok(c,
                         library->cufftMakePlanMany64(plan, p->rank, edges, NULL, 1, 0, NULL, 1, 0,
                                                      transform_type(p), p->batch, &work_bytes),
                         "planning"));
    if (work_bytes > 0) {
        void *work = NULL;
        PERFLAB_TRY(perflab_scratch(c, work_bytes, &work));
        PERFLAB_TRY(cufft_ok(c, library->cufftSetWorkArea(plan, work), "setting the work area"));
    }
    return cufft_ok(c, library->cufftSetStream(plan, c->stream), "setting the stream");
}

perflab_status gpu_plan(perflab_case *c)
{
    static const char *const names[] = {CUFFT_FUNCTIONS(FUNCTION_NAME) NULL};
    struct library *library = c->prepared = perflab_keep(c, sizeof *library);
    PERFLAB_TRY(open_cuda_library(c, CUFFT_FILE, names, library));
    record_version(c, library);
    PERFLAB_TRY(cufft_ok(c, library->cufftCreate(&library->plan), "starting"));
    const perflab_status status = make_plan(c, library);
    if (status != PERFLAB_OK)
        gpu_release(c);
    return status;
}

perflab_status gpu_run(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct library *library = c->prepared;
    return cufft_ok(
        c, library->cufftXtExec(library->plan, p->input->device, p->output->device, CUFFT_FORWARD),
        "launching");
}

void gpu_release(perflab_case *c)
{
    const struct library *library = c->prepared;
    library->cufftDestroy(library->plan);
}
#endif
