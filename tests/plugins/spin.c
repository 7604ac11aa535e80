/* Takes a known time, against which the core's clocks are judged. */
#include "spin_problem.h"

#ifndef SLOWDOWN
#define SLOWDOWN 1.0
#endif

extern const unsigned char spin_fatbin[];

static perflab_status prepare(perflab_case *c)
{
    prepare_job(c, perflab_real(c, "microseconds") * SLOWDOWN);
    return PERFLAB_OK;
}

static perflab_status run_cpu(perflab_case *c)
{
    answer_and_spin(*(const struct spin_job *)c->prepared);
    return PERFLAB_OK;
}

static perflab_status run_gpu(perflab_case *c)
{
    return perflab_launch(c, "spin", perflab_cover(1, 1), c->prepared);
}

static const perflab_param params[] = {
    {"microseconds", PERFLAB_REAL, "100", "how long a call takes", .max = 1e7,
     .check_values = "0, 10"},
    {0},
};

static const perflab_module kernels = {.image = spin_fatbin};

static const perflab_variant variants[] = {
    {"cpu/spin", "watches the monotonic clock", .flags = PERFLAB_SERIAL},
    {"gpu/spin", "one thread watches the global timer", .module = &kernels},
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER, .name = "spin",          .summary = "Spins for a known time",
    .item_name = "spins",  .params = params,        .variants = variants,
    .setup = setup_answer, .prepare = prepare,      .run_cpu = run_cpu,
    .run_gpu = run_gpu,    .verify = verify_answer,
};
