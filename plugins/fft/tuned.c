#include "tuned.h"

#include "pass_plan.h"

#include <stdio.h>

extern const unsigned char tuned_source[];

enum {
    PLAIN_THREADS = 256,
    PASS_NUMBERS = sizeof(struct pass) / sizeof(number),
    PRELUDE_BYTES = MAX_PASSES * PASS_NUMBERS * 24
};

struct prepared {
    struct plan plan;
    void *arrays[ARRAYS];
    char kernels[MAX_PASSES][24];
};

/* For one block. */
static number shared_bytes_of(perflab_case *c, int capability)
{
    if (perflab_int(c, "shared_kib") > 0)
        return (number)perflab_int(c, "shared_kib") << 10;
    if (capability / 10 == 9 || capability / 10 == 10)
        return 227 << 10;
    if (capability == 80 || capability == 87)
        return 163 << 10;
    return capability > 80 ? 99 << 10 : capability >= 70 ? 64 << 10 : 48 << 10;
}

/* Clusters of more than 8 blocks are not portable. They need a processing cluster with that many
 * multiprocessors, and a Hopper chip has up to 8 of those, with multiprocessors in twos. */
static number largest_cluster_of(const perflab_case *c, int capability)
{
    if (capability != 90)
        return 0;
    return !c->gpu || c->gpu->multiprocessors > 8 * 14 ? 16 : 8;
}

/* It goes by the capability where it can, since kernels may be compiled ahead without a GPU. */
static struct chip chip_of(perflab_case *c, int capability)
{
    return (struct chip){shared_bytes_of(c, capability), largest_cluster_of(c, capability)};
}

static const char *write_prelude(perflab_case *c, int capability)
{
    char *text = perflab_keep(c, PRELUDE_BYTES);
    FILE *to = fmemopen(text, PRELUDE_BYTES, "w");
    if (!to)
        return "#error out of memory";
    const struct problem shape = read_shape(c);
    struct plan plan;
    const int count = plan_passes(&shape, chip_of(c, capability), &plan) ? plan.pass_count : 0;
    const char *real = shape.type == PERFLAB_F64 ? "double" : "float";
    fprintf(to, "typedef %s real;\ntypedef %s2 pair;\n#define PASSES ", real, real);
    for (int i = 0; i < count; i++) {
        number numbers[PASS_NUMBERS];
        memcpy(numbers, &plan.passes[i], sizeof numbers);
        for (int field = 0; field < PASS_NUMBERS; field++)
            fprintf(to, "%s%llu", field ? "," : "{", numbers[field]);
        fputs("}, ", to);
    }
    fputs("{}\n", to);
    fprintf(to, "#define CONVOLVES %d\n", plan.convolution.length > 0);
    fputs("#define EACH_PASS(X)", to);
    for (int i = 0; i < count; i += passes_in_kernel(&plan.passes[i]))
        fprintf(to, " X(%d)", i);
    fclose(to);
    return text;
}

const perflab_module tuned_module = {.source = (const char *)tuned_source,
                                     .prelude = write_prelude};

/* Each kernel but a call's first is a dependent launch, which shortens the gap before it. */
static perflab_status launch_kernel(perflab_case *c, int index)
{
    const struct prepared *prepared = c->prepared;
    const struct plan *plan = &prepared->plan;
    void *const *arrays = prepared->arrays;
    const struct pass *pass = &plan->passes[index];
    const int last = index + passes_in_kernel(pass) - 1;
    const bool counts_lines = pass->leads && !pass->cluster;
    if (counts_lines) {
        const struct clear_arguments counts = {arrays[ARRAY_COUNTS],
                                               pass->lines / pass->group_lines};
        PERFLAB_TRY(
            perflab_launch(c, "fft_clear", perflab_cover(counts.length, PLAIN_THREADS), &counts));
    }
    struct pass_arguments arguments = {arrays[plan->sources[index]], arrays[plan->targets[index]],
                                       arrays[ARRAY_TABLE],          arrays[ARRAY_FILTER],
                                       arrays[plan->targets[last]],  arrays[ARRAY_COUNTS]};
    const number more_blocks = counts_lines ? pass->head_start + tiles_of(pass + 1) : 0;
    const perflab_kernel_call call = {
        .kernel = prepared->kernels[index],
        .grid = {.blocks = {tiles_of(pass) + more_blocks},
                 .threads = {pass->tile.threads},
                 .shared_bytes = pass->tile.shared_bytes},
        .arguments = (void *[]){&arguments},
        .cluster = {pass->cluster},
        .flags = (index > plan->filter_passes || counts_lines) ? PERFLAB_DEPENDENT : 0};
    return perflab_launch_kernel(c, &call);
}

static perflab_status launch_passes(perflab_case *c, int first, int end)
{
    const struct prepared *prepared = c->prepared;
    for (int i = first; i < end; i += passes_in_kernel(&prepared->plan.passes[i]))
        PERFLAB_TRY(launch_kernel(c, i));
    return PERFLAB_OK;
}

static perflab_status make_filter(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct prepared *prepared = c->prepared;
    const struct plan *plan = &prepared->plan;
    const struct filter_arguments arguments = {
        prepared->arrays[ARRAY_TABLE], prepared->arrays[ARRAY_WORK], p->n, plan->convolution};
    PERFLAB_TRY(perflab_launch(c, plan->convolution.generator ? "fft_logarithms" : "fft_chirp",
                               perflab_cover(plan->convolution.length, PLAIN_THREADS), &arguments));
    return launch_passes(c, 0, plan->filter_passes);
}

perflab_status tuned_plan(perflab_case *c)
{
    struct prepared *prepared = c->prepared = perflab_keep(c, sizeof *prepared);
    struct plan *plan = &prepared->plan;
    if (!plan_passes(c->problem, chip_of(c, c->gpu->capability), plan))
        return perflab_decline(
            c, "it has no plan for a transform of this size in %llu bytes of shared memory",
            plan->budget.shared_bytes);
    for (int i = 0; i < plan->pass_count; i++) {
        snprintf(prepared->kernels[i], sizeof prepared->kernels[i], "fft_pass_%d", i);
        if (plan->passes[i].tile.shared_bytes > c->gpu->max_shared_bytes)
            return perflab_decline(c, "it needs %llu bytes of shared memory; this GPU has %llu",
                                   plan->passes[i].tile.shared_bytes,
                                   (number)c->gpu->max_shared_bytes);
    }
    for (int array = ARRAY_WORK; array < ARRAYS; array++)
        if (plan->elements[array] > 0)
            PERFLAB_TRY(perflab_scratch(c, plan->elements[array] * plan->budget.complex_bytes,
                                        &prepared->arrays[array]));
    return plan->convolution.length ? make_filter(c) : PERFLAB_OK;
}

perflab_status tuned_run(perflab_case *c)
{
    const struct problem *p = c->problem;
    struct prepared *prepared = c->prepared;
    prepared->arrays[ARRAY_INPUT] = p->input->device;
    prepared->arrays[ARRAY_OUTPUT] = p->output->device;
    return launch_passes(c, prepared->plan.filter_passes, prepared->plan.pass_count);
}
