/* The host's side of roots.h: its parameters, buffers and verification, and one pass. */
#ifndef PERFLAB_TESTS_ROOTS_PROBLEM_H
#define PERFLAB_TESTS_ROOTS_PROBLEM_H

#include "backend.h"
#include "roots.h"

#include <math.h>
#include <perflab/plugin.h>
#include <time.h>

struct roots_problem {
    perflab_buffer *a, *b, *gain, *out, *gap, *stash, *reference;
    unsigned stashings;
    enum element type;
    double least;
};

#ifdef FOR_OPENCL
extern const char roots_opencl_source[];
static const perflab_module roots_kernels = {.source = roots_opencl_source};
#else
extern const unsigned char roots_fatbin[];
static const perflab_module roots_kernels = {.image = roots_fatbin};
#endif

static const perflab_param roots_params[] = {
    {"n", PERFLAB_INT, "4096", "elements", .min = 1, .check_values = "1009"},
    {"type", PERFLAB_CHOICE, "f32", "of a, b and out", .choices = "f32, f64, i32, u16",
     .check_values = "f32, i32"},
    {"newton", PERFLAB_INT, "16", "steps towards a root", .min = 16},
    {"claim", PERFLAB_REAL, "1", "the declared flops over the real ones", .max = 1e12},
    {"oddity", PERFLAB_CHOICE, "none", "what is odd about the problem",
     .choices = "none, lenient, blind_to_gap, swamped, infinite, nan, undeclared_nan, holes, slow",
     .check_values = "none"},
    {"shortcut", PERFLAB_INT, "0", "above 0, a tuned variant keeps its first roots",
     .flags = PERFLAB_TUNABLE},
    {0},
};

static inline perflab_status setup_roots(perflab_case *c)
{
    static const perflab_type types[] = {PERFLAB_F32, PERFLAB_F64, PERFLAB_I32, PERFLAB_U16};
    const uint64_t n = perflab_int(c, "n");
    struct roots_problem *p = c->problem = perflab_keep(c, sizeof *p);
    p->type = perflab_is(c, "type", "f32")   ? ELEMENT_F32
              : perflab_is(c, "type", "f64") ? ELEMENT_F64
              : perflab_is(c, "type", "i32") ? ELEMENT_I32
                                             : ELEMENT_U16;
    const uint32_t output = PERFLAB_OUTPUT | (perflab_is(c, "oddity", "nan") * PERFLAB_MAY_BE_NAN) |
                            (perflab_is(c, "oddity", "holes") * PERFLAB_PARTLY_WRITTEN);
    p->a = perflab_declare(c, "a", types[p->type], n, PERFLAB_INPUT);
    p->b = perflab_declare(c, "b", types[p->type], n, PERFLAB_INPUT);
    p->gain = perflab_declare(c, "gain", PERFLAB_F64, n, PERFLAB_INPUT | PERFLAB_RESIDENT);
    p->out = perflab_declare(c, "out", types[p->type], n, output);
    p->gap = perflab_declare(c, "gap", PERFLAB_F64, n, output);
    p->stash = perflab_declare(c, "stash", PERFLAB_F64, n, PERFLAB_SCRATCH);
    p->reference = perflab_declare(c, "ref", PERFLAB_F64, n, PERFLAB_SCRATCH | PERFLAB_HOST_ONLY);
    PERFLAB_TRY(perflab_allocate(c));
    perflab_fill(c, p->a, 1, 10000);
    perflab_fill(c, p->b, 1, 10000);
    perflab_fill(c, p->gain, 1, 100);
    p->least = perflab_is(c, "oddity", "swamped") ? 30000 : 0;
    if (perflab_is(c, "oddity", "infinite"))
        perflab_set(p->b, n / 3, INFINITY);
    if (perflab_is(c, "oddity", "nan") || perflab_is(c, "oddity", "undeclared_nan"))
        perflab_set(p->b, n / 3, NAN);
    c->items = (double)n;
    c->flops = 3 * c->items * (double)perflab_int(c, "newton") * perflab_real(c, "claim");
    c->bytes = (double)(3 * p->a->bytes + 2 * p->gap->bytes);
    c->unit = "f64";
    return PERFLAB_OK;
}

static inline double input_at(const struct roots_problem *p, const perflab_buffer *input,
                              uint64_t i)
{
    return at_least(perflab_get(input, i), p->least);
}

static inline perflab_status verify_roots(perflab_case *c, perflab_verdict *verdict)
{
    const struct roots_problem *p = c->problem;
    double *reference = p->reference->host;
    for (uint64_t i = 0; i < p->out->count; i++)
        reference[i] = perflab_get(p->gain, i) * sqrt(input_at(p, p->a, i)) + input_at(p, p->b, i);
    verdict->error = perflab_error(c, p->out, reference, PERFLAB_MAX_ABS);
    for (uint64_t i = 0; i < p->gap->count; i++)
        reference[i] = fabs(input_at(p, p->a, i) - input_at(p, p->b, i));
    if (perflab_is(c, "oddity", "slow"))
        nanosleep(&(struct timespec){.tv_nsec = 25000000}, NULL);
    if (!perflab_is(c, "oddity", "blind_to_gap"))
        verdict->error =
            perflab_worse(verdict->error, perflab_error(c, p->gap, reference, PERFLAB_MAX_ABS));
    const double rounding = p->type == ELEMENT_F32 || p->type == ELEMENT_F64 ? 4e-3 : 1;
    verdict->tolerance = perflab_is(c, "oddity", "lenient") ? 1e5 : rounding;
    verdict->coverage = PERFLAB_FULL;
    return PERFLAB_OK;
}

static inline perflab_status prepare_roots(perflab_case *c, struct roots_job *job)
{
    const struct roots_problem *p = c->problem;
    *job = (struct roots_job){.a = perflab_data(c, p->a),
                              .b = perflab_data(c, p->b),
                              .gain = perflab_data(c, p->gain),
                              .out = perflab_data(c, p->out),
                              .gap = perflab_data(c, p->gap),
                              .n = p->a->count,
                              .end = p->a->count,
                              .least = p->least,
                              .type = p->type,
                              .newton_steps = (int)perflab_int(c, "newton")};
    return perflab_scratch(c, 3 * p->gap->bytes, (void **)&job->scratch);
}

static inline void pass_on_cpu(struct roots_job job, unsigned steps)
{
    job.steps = steps;
    for (uint64_t i = job.first; i < job.end; i++)
        work_on(job, i, 0);
}

static inline perflab_status pass(perflab_case *c, struct roots_job job, unsigned steps)
{
    job.steps = steps;
    if (c->gpu && c->variant->backend == PERFLAB_OPENCL)
        return LAUNCH_WITH(c, "roots", perflab_cover(job.n, 128), &job.a, &job.b, &job.gain,
                           &job.out, &job.gap, &job.scratch, &job.n, &job.least, &job.type,
                           &job.newton_steps, &job.steps, &(uint32_t){128 * sizeof(double)});
    if (c->gpu)
        return perflab_launch(c, "roots", perflab_cover(job.end - job.first, 128), &job);
    pass_on_cpu(job, steps);
    return PERFLAB_OK;
}

#endif
