/* Built against the version 1 header beside it, and uses every service. Never edit either file:
 * they stand for the plugins that users have already built. */
#include <math.h>
#include <perflab/plugin.h>
#include <stdio.h>

struct problem {
    perflab_buffer *x, *y, *reference;
    double factor, offset;
};

struct job {
    const double *x;
    double *y, *scratch;
    uint64_t n;
    double factor, offset;
};

static perflab_status read_factor(perflab_case *c, const char *path, double *factor)
{
    FILE *file = fopen(path, "r");
    const int found = file ? fscanf(file, "%lf", factor) : 0;
    if (file)
        fclose(file);
    return found == 1 ? PERFLAB_OK : perflab_fail(c, "line %d: no factor", 1);
}

static perflab_status check_file(perflab_case *c, const char *param, const char *path)
{
    double factor;
    return strcmp(param, "file") == 0 ? read_factor(c, path, &factor) : PERFLAB_FAILED;
}

static perflab_status setup(perflab_case *c)
{
    const uint64_t n = perflab_times(perflab_int(c, "n"), 1);
    if (perflab_precision(c) != PERFLAB_F64)
        return perflab_decline(c, "only f64");
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    PERFLAB_TRY(read_factor(c, perflab_text(c, "file"), &p->factor));
    p->offset = perflab_real(c, "offset") + perflab_random(c, 1, 2);
    p->x = perflab_declare(c, "x", PERFLAB_F64, n, PERFLAB_INPUT | PERFLAB_RESIDENT);
    p->y = perflab_declare(c, "y", PERFLAB_F64, n, PERFLAB_OUTPUT);
    p->reference = perflab_declare(c, "ref", PERFLAB_F64, n, PERFLAB_SCRATCH | PERFLAB_HOST_ONLY);
    PERFLAB_TRY(perflab_allocate(c));
    perflab_fill(c, p->x, 1, 2);
    for (uint64_t i = 0; i < n; i++)
        ((double *)p->reference->host)[i] = p->factor * perflab_get(p->x, i) + p->offset;
    c->items = n;
    c->flops = 2.0 * n;
    c->bytes = 16.0 * n;
    perflab_derive(c, "factor", p->factor);
    perflab_library(c, "frozenlib", "1.2.3");
    perflab_log(c, "cache file: %s", perflab_cache_file(c, "unused") ? "yes" : "no");
    return PERFLAB_OK;
}

static perflab_status prepare(perflab_case *c)
{
    const struct problem *p = c->problem;
    void *scratch;
    PERFLAB_TRY(perflab_scratch(c, p->x->bytes, &scratch));
    struct job *job = c->prepared = perflab_keep(c, sizeof *job);
    *job = (struct job){perflab_data(c, p->x), perflab_data(c, p->y), scratch, p->x->count,
                        p->factor,             p->offset};
    c->executed_ops = 2 * c->flops;
    perflab_warn(c, "frozen warning %d", (int)job->n);
    return strcmp(c->variant->data, c->gpu ? "gpu" : "cpu") == 0 ? PERFLAB_OK : PERFLAB_FAILED;
}

static perflab_status run_cpu(perflab_case *c)
{
    const struct job *j = c->prepared;
    for (uint64_t i = 0; i < j->n; i++)
        j->y[i] = j->scratch[i] = j->factor * j->x[i] + j->offset;
    return c->threads == 1 ? PERFLAB_OK : PERFLAB_FAILED;
}

static perflab_status run_gpu(perflab_case *c)
{
    const struct job *j = c->prepared;
    return perflab_launch(c, "scale", perflab_cover(j->n, perflab_int(c, "block")), j);
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const struct problem *p = c->problem;
    verdict->error = perflab_error(c, p->y, p->reference->host, PERFLAB_MAX_OVER_RMS);
    verdict->tolerance = 1e-12;
    verdict->coverage = PERFLAB_FULL;
    return PERFLAB_OK;
}

static void forget(perflab_case *c)
{
    (void)c;
}

static const perflab_param params[] = {
    {"n", PERFLAB_INT, "100", "elements", 1, 0, NULL, 0, "1, 7"},
    {"offset", PERFLAB_REAL, "0", "added", -1, 1, NULL, 0, NULL},
    {"precision", PERFLAB_CHOICE, "f32", "type", 0, 0, "f32, f64", 0, NULL},
    {"file", PERFLAB_PATH, "", "holds the factor", 0, 0, NULL, 0, NULL},
    {"block", PERFLAB_INT, "64", "threads", 1, 1024, NULL, PERFLAB_TUNABLE, NULL},
    {0},
};

static const perflab_module kernels = {
    .source = "struct job { const double *x; double *y, *scratch; unsigned long long n;\n"
              "             double factor, offset; };\n"
              "extern \"C\" __global__ void scale(job j) {\n"
              "    const unsigned i = blockIdx.x * PARAM_BLOCK + threadIdx.x;\n"
              "    if (i < j.n) j.y[i] = j.scratch[i] = j.factor * j.x[i] + ONE * j.offset;\n"
              "}\n",
    .defines = "block",
    .options = "-DONE=1"};

static const perflab_variant variants[] = {
    {"cpu/loop", "a loop", NULL, PERFLAB_SERIAL, NULL, NULL, NULL, "cpu"},
    {"gpu/kernel", "a kernel", "block", 0, &kernels, NULL, NULL, "gpu"},
    {0},
};

PERFLAB_PLUGIN = {PERFLAB_PLUGIN_HEADER,
                  .name = "frozen",
                  .summary = "Version 1, for ever",
                  .item_name = "things",
                  .params = params,
                  .variants = variants,
                  .setup = setup,
                  .prepare = prepare,
                  .run_cpu = run_cpu,
                  .run_gpu = run_gpu,
                  .verify = verify,
                  .release = forget,
                  .teardown = forget,
                  .check_file = check_file};
