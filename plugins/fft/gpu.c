#include "gpu.h"

#ifdef HAVE_CUFFT
#include "problem.h"

#include <cufftXt.h>
#include <stdio.h>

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

static void record_version(perflab_case *c)
{
    int major = 0, minor = 0, patch = 0;
    cufftGetProperty(MAJOR_VERSION, &major);
    cufftGetProperty(MINOR_VERSION, &minor);
    cufftGetProperty(PATCH_LEVEL, &patch);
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
static perflab_status make_plan(perflab_case *c, cufftHandle plan)
{
    const struct problem *p = c->problem;
    long long edges[MAX_RANK] = {p->n, p->n, p->n};
    size_t work_bytes = 0;
    PERFLAB_TRY(cufft_ok(c, cufftSetAutoAllocation(plan, 0), "planning"));
    PERFLAB_TRY(cufft_ok(c,
                         cufftMakePlanMany64(plan, p->rank, edges, NULL, 1, 0, NULL, 1, 0,
                                             transform_type(p), p->batch, &work_bytes),
                         "planning"));
    if (work_bytes > 0) {
        void *work = NULL;
        PERFLAB_TRY(perflab_scratch(c, work_bytes, &work));
        PERFLAB_TRY(cufft_ok(c, cufftSetWorkArea(plan, work), "setting the work area"));
    }
    return cufft_ok(c, cufftSetStream(plan, c->stream), "setting the stream");
}

perflab_status gpu_plan(perflab_case *c)
{
    cufftHandle *plan = c->prepared = perflab_keep(c, sizeof *plan);
    record_version(c);
    PERFLAB_TRY(cufft_ok(c, cufftCreate(plan), "starting"));
    const perflab_status status = make_plan(c, *plan);
    if (status != PERFLAB_OK)
        gpu_release(c);
    return status;
}

perflab_status gpu_run(perflab_case *c)
{
    const struct problem *p = c->problem;
    const cufftHandle *plan = c->prepared;
    return cufft_ok(c, cufftXtExec(*plan, p->input->device, p->output->device, CUFFT_FORWARD),
                    "launching");
}

void gpu_release(perflab_case *c)
{
    const cufftHandle *plan = c->prepared;
    cufftDestroy(*plan);
}
#endif
