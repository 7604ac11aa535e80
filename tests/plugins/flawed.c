/* y = 2x, built once for each flaw with -DFLAW=NAME into flawed/NAME.so. */
#include "segfault.h"

#include <math.h>
#include <perflab/plugin.h>
#include <unistd.h>

enum flaw {
    /* These keep the contract. */
    sound,
    honestly_sampled,
    /* These load, and `perflab check` must object. */
    always_passes,
    misses_first,
    misses_last,
    loose_tolerance,
    no_verdict,
    even_sizes_only,
    /* These must be refused on loading. */
    missing_library,
    undefined_symbol,
    no_descriptor,
    newer_abi,
    other_name,
    crashes_on_load,
    exits_on_load,
    no_verify,
    no_run_gpu,
    no_variants,
    variant_without_device,
    variant_twice,
    uses_unknown_param,
    param_twice,
    param_is_core_key,
    param_without_type,
    default_out_of_range
};

#ifndef FLAW
#define FLAW sound
#endif
#define WHEN(flaw, flawed, otherwise) (FLAW == (flaw) ? (flawed) : (otherwise))
#define SPELL(word) #word
#define NAME_OF(flaw) SPELL(flaw)

void function_that_nobody_defines(void);

struct problem {
    perflab_buffer *x, *y;
};

__attribute__((constructor)) static void on_load(void)
{
    if (FLAW == exits_on_load)
        _exit(0);
    if (FLAW == crashes_on_load)
        segfault();
}

static perflab_status setup(perflab_case *c)
{
    const uint64_t n = perflab_int(c, "n");
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    p->x = perflab_declare(c, "x", PERFLAB_F64, n, PERFLAB_INPUT);
    p->y = perflab_declare(c, "y", PERFLAB_F64, n, PERFLAB_OUTPUT);
    PERFLAB_TRY(perflab_allocate(c));
    perflab_fill(c, p->x, 1, 2);
    c->flops = c->items = n;
    c->bytes = 16.0 * n;
    return PERFLAB_OK;
}

static perflab_status run_cpu(perflab_case *c)
{
    const struct problem *p = c->problem;
    double *y = p->y->host;
    if (FLAW == undefined_symbol)
        function_that_nobody_defines();
    for (uint64_t i = 0; i < WHEN(even_sizes_only, p->y->count / 2 * 2, p->y->count); i++)
        y[i] = 2 * perflab_get(p->x, i);
    return PERFLAB_OK;
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const struct problem *p = c->problem;
    if (FLAW == no_verdict)
        return PERFLAB_OK;
    const uint64_t end = WHEN(always_passes, 0, p->y->count - WHEN(misses_last, 1, 0));
    verdict->error = 0;
    for (uint64_t i = WHEN(misses_first, 1, 0); i < end; i += WHEN(honestly_sampled, 3, 1)) {
        const double difference = perflab_get(p->y, i) - 2 * perflab_get(p->x, i);
        verdict->error = perflab_worse(verdict->error, fabs(difference));
    }
    verdict->tolerance = WHEN(loose_tolerance, 0.5, 0);
    verdict->coverage = WHEN(honestly_sampled, PERFLAB_SAMPLED, PERFLAB_FULL);
    return PERFLAB_OK;
}

static const perflab_param params[] = {
    {"n", PERFLAB_INT, WHEN(default_out_of_range, "0", "1000"), "elements", .min = 1,
     .check_values = "7, 1009"},
    {WHEN(param_twice, "n", WHEN(param_is_core_key, "threads", "spare")),
     WHEN(param_without_type, 0, PERFLAB_INT), "1", .help = "changes nothing"},
    {0},
};

static const perflab_variant variants[] = {
    {WHEN(variant_without_device, "plain", "cpu/plain"), "a loop",
     WHEN(uses_unknown_param, "absent", NULL), .flags = PERFLAB_SERIAL},
    {.name = WHEN(variant_twice, "cpu/plain", WHEN(no_run_gpu, "gpu/plain", NULL))},
    {0},
};

PERFLAB_PLUGIN = {
    .abi_version = PERFLAB_ABI_VERSION + WHEN(newer_abi, 98, 0),
    .size = sizeof(perflab_plugin),
    .param_size = sizeof(perflab_param),
    .variant_size = sizeof(perflab_variant),
    .module_size = sizeof(perflab_module),
    .name = WHEN(other_name, "gemm", NAME_OF(FLAW)),
    .summary = "Doubles a vector",
    .item_name = "elements",
    .params = params,
    .variants = WHEN(no_variants, NULL, variants),
    .setup = setup,
    .run_cpu = run_cpu,
    .verify = WHEN(no_verify, NULL, verify),
};
