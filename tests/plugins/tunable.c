/* A tuning space whose times are known:
 *
 *     microseconds * (1 + |x - best| / 2 + |y - 2| / 2)
 *
 * so x = best, y = 2 wins. Sweeping `idle` gives ties, and sweeping `flaw` configurations that
 * must never win.
 */
#include "segfault.h"
#include "spin_problem.h"

#include <stdlib.h>

enum flaw {
    SOUND,
    DOES_NOT_BUILD,
    EXCEEDS_DEVICE,
    WRONG_AND_FASTEST,
    CRASHES,
    RIGHT_ONCE
};

enum {
    BEST_Y = 2
};

extern const unsigned char tunable_source[];

struct tuning {
    struct spin_job job;
    perflab_grid grid;
    enum flaw flaw;
};

static perflab_status prepare(perflab_case *c)
{
    const int64_t x = perflab_int(c, "x");
    const int64_t y = perflab_int(c, "y");
    const double distance = llabs(x - perflab_int(c, "best")) + llabs(y - BEST_Y);
    struct tuning *tuning = perflab_keep(c, sizeof *tuning);
    tuning->job = *prepare_job(c, perflab_real(c, "microseconds") * (1 + distance / 2));
    tuning->grid = perflab_cover(1, 1);
    tuning->flaw = (enum flaw)perflab_int(c, "flaw");
    c->prepared = tuning;

    if (c->gpu)
        tuning->job.answer += 100 * x + y;
    static int prepared_before;
    if (tuning->flaw == WRONG_AND_FASTEST || (tuning->flaw == RIGHT_ONCE && prepared_before++)) {
        tuning->job.answer++;
        tuning->job.nanoseconds = 0;
    }
    if (tuning->flaw == DOES_NOT_BUILD && !c->gpu)
        return perflab_fail(c, "this configuration is not meant to build");
    if (tuning->flaw == EXCEEDS_DEVICE && !c->gpu) {
        void *scratch = NULL;
        return perflab_scratch(c, 1ULL << 50, &scratch);
    }
    if (tuning->flaw == EXCEEDS_DEVICE)
        tuning->grid.threads[0] = 2048;
    return PERFLAB_OK;
}

static perflab_status run_cpu(perflab_case *c)
{
    const struct tuning *tuning = c->prepared;
    if (tuning->flaw == CRASHES)
        segfault();
    answer_and_spin(tuning->job);
    return PERFLAB_OK;
}

static perflab_status run_gpu(perflab_case *c)
{
    const struct tuning *tuning = c->prepared;
    return perflab_launch(c, "tuned", tuning->grid, &tuning->job);
}

static const perflab_param params[] = {
    {"microseconds", PERFLAB_REAL, "100", "the winner's time", .max = 1e6},
    {"best", PERFLAB_INT, "3", "the x that wins", .min = 1},
    {"x", PERFLAB_INT, "1", "each step from `best` adds a half", .min = 1,
     .flags = PERFLAB_TUNABLE},
    {"y", PERFLAB_INT, "1", "each step from 2 adds a half", .min = 1, .flags = PERFLAB_TUNABLE},
    {"idle", PERFLAB_INT, "0", "changes nothing", .flags = PERFLAB_TUNABLE},
    {"flaw", PERFLAB_INT, "0",
     "1 does not build, 2 exceeds the device, 3 is wrong, 4 crashes, 5 is right once",
     .max = RIGHT_ONCE, .flags = PERFLAB_TUNABLE},
    {0},
};

static const perflab_module kernels = {.source = (const char *)tunable_source,
                                       .defines = "x, y, flaw"};

static const perflab_variant variants[] = {
    {"cpu/tuned", "spins", "x, y, idle, flaw", .flags = PERFLAB_SERIAL},
    {"gpu/tuned", "spins, compiled for each tuning", "x, y, idle, flaw", .module = &kernels},
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER, .name = "tunable",       .summary = "A tuning space with a known winner",
    .item_name = "spins",  .params = params,        .variants = variants,
    .setup = setup_answer, .prepare = prepare,      .run_cpu = run_cpu,
    .run_gpu = run_gpu,    .verify = verify_answer,
};
