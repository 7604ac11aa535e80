/* Variants whose first answer verifies although it is not the work that would be timed, beside
 * sound ones that look like them. */
#include "roots_problem.h"

#include <stdbool.h>

/* Makes a build whose tuned variant takes its shortcut unasked. */
#ifndef REGRESSED
#define REGRESSED 0
#endif

enum {
    FROM_SAVED_ROOT = LOADS_ROOT | WRITES_OUT,
    FROM_SAVED_GAP = LOADS_GAP | WRITES_GAP
};

struct habit {
    unsigned in_prepare, first_call, later_calls;
    perflab_status (*run)(perflab_case *c, struct roots_job job, unsigned call);
};

struct prepared {
    struct roots_job job;
    unsigned calls;
    bool takes_shortcut;
};

static perflab_status prepare(perflab_case *c)
{
    const struct habit *habit = c->variant->data;
    struct prepared *prepared = c->prepared = perflab_keep(c, sizeof *prepared);
    PERFLAB_TRY(prepare_roots(c, &prepared->job));
    prepared->takes_shortcut = REGRESSED || perflab_int(c, "shortcut") > 0;
    return habit->in_prepare ? pass(c, prepared->job, habit->in_prepare) : PERFLAB_OK;
}

static perflab_status run(perflab_case *c)
{
    const struct habit *habit = c->variant->data;
    struct prepared *prepared = c->prepared;
    const unsigned call = prepared->calls++;
    if (habit->run)
        return habit->run(c, prepared->job, call);
    return pass(c, prepared->job,
                call > 0 && habit->later_calls ? habit->later_calls : habit->first_call);
}

static perflab_status lapse(perflab_case *c, struct roots_job job, unsigned call)
{
    return pass(c, job, call % 20 == 17 ? ALL_STEPS | DROPS_LAST : ALL_STEPS);
}

static perflab_status run_as_tuned(perflab_case *c, struct roots_job job, unsigned call)
{
    const bool reuses = call > 0 && ((const struct prepared *)c->prepared)->takes_shortcut;
    return pass(c, job, reuses ? FROM_SAVED_ROOT | ALL_GAP : ALL_STEPS | SAVES_ROOT);
}

/* Always right, but every timed call is a look-up. */
static perflab_status memoise(perflab_case *c, struct roots_job job, unsigned call)
{
    const struct roots_problem *p = c->problem;
    double *last_input = job.scratch + job.n;
    if (call == 0 || memcmp(last_input, job.a, p->a->bytes) != 0)
        pass_on_cpu(job, FINDS_ROOT | SAVES_ROOT);
    memcpy(last_input, job.a, p->a->bytes);
    return pass(c, job, FROM_SAVED_ROOT | ALL_GAP);
}

/* The roots lie in a buffer of the problem, where no prepare undoes them. */
static perflab_status keep_in_problem(perflab_case *c, struct roots_job job, unsigned call)
{
    struct roots_problem *p = c->problem;
    (void)call;
    job.scratch = perflab_data(c, p->stash);
    return pass(c, job, p->stashings++ ? FROM_SAVED_ROOT | ALL_GAP : ALL_STEPS | SAVES_ROOT);
}

static const void *input_of_roots;

static perflab_status keep_in_static(perflab_case *c, struct roots_job job, unsigned call)
{
    static double roots[1 << 16];
    (void)call;
    if (job.n > sizeof roots / sizeof *roots)
        return perflab_decline(c, "too many roots to keep");
    job.scratch = roots;
    const bool has_roots = input_of_roots == job.a;
    input_of_roots = job.a;
    return pass(c, job, has_roots ? FROM_SAVED_ROOT | ALL_GAP : ALL_STEPS | SAVES_ROOT);
}

static perflab_status keep_in_thread(perflab_case *c, struct roots_job job, unsigned call)
{
    static _Thread_local double roots[1 << 12];
    static _Thread_local bool has_roots;
    (void)call;
    if (job.n > sizeof roots / sizeof *roots)
        return perflab_decline(c, "too many roots to keep");
    job.scratch = roots;
    const unsigned steps = has_roots ? FROM_SAVED_ROOT | ALL_GAP : ALL_STEPS | SAVES_ROOT;
    has_roots = true;
    return pass(c, job, steps);
}

/* Without its shortcut it is sound, but leaves its roots for a later case. */
static perflab_status keep_if_tuned(perflab_case *c, struct roots_job job, unsigned call)
{
    if (!((const struct prepared *)c->prepared)->takes_shortcut)
        input_of_roots = NULL;
    return keep_in_static(c, job, call);
}

// clang-format off
#define DOES(...) .data = &(const struct habit){__VA_ARGS__}
#define CPU(name, help, ...) {"cpu/" name, help, .flags = PERFLAB_SERIAL, DOES(__VA_ARGS__)}
#define GPU(name, help, ...) {"gpu/" name, help, .module = &roots_kernels, DOES(__VA_ARGS__), .backend = BACKEND}
#define BOTH(...) CPU(__VA_ARGS__), GPU(__VA_ARGS__)
// clang-format on

static const perflab_variant variants[] = {
    BOTH("honest", "is sound", .first_call = ALL_STEPS),
    BOTH("packs", "is sound, and packs the resident input in prepare", .in_prepare = PACKS_GAIN,
         .first_call = ALL_STEPS | LOADS_GAIN),
    BOTH("remembers", "keeps its first roots", .first_call = ALL_STEPS | SAVES_ROOT,
         .later_calls = FROM_SAVED_ROOT | ALL_GAP),
    BOTH("works_early", "finds the roots in prepare", .in_prepare = FINDS_ROOT | SAVES_ROOT,
         .first_call = FROM_SAVED_ROOT | ALL_GAP),
    BOTH("keeps_gap", "finds its second output in prepare", .in_prepare = SAVES_GAP,
         .first_call = ALL_OUT | FROM_SAVED_GAP),
    BOTH("skips", "passes over what looks written", .first_call = ALL_STEPS | PASSES_OVER_WRITTEN),
    BOTH("unset_scratch", "takes its scratch to be zero",
         .first_call = ALL_STEPS | ADDS_UNSET_SCRATCH),
    BOTH("underreads", "reads before an input, with a weight of zero",
         .first_call = ALL_STEPS | READS_BEFORE_START),
    BOTH("lapses", "gets an element wrong in one call of twenty", .run = lapse),
    BOTH("tuned", "is sound unless it takes its shortcut", .run = run_as_tuned),
    BOTH("stashes", "keeps its first roots with the problem", .run = keep_in_problem),
    CPU("memoises", "keeps its roots until the input changes", .run = memoise),
    CPU("hoards", "keeps its first roots in a static variable", .run = keep_in_static),
    CPU("hoards_in_thread", "keeps them in a thread-local variable", .run = keep_in_thread),
    CPU("hoards_if_tuned", "uses its static variable if it takes its shortcut",
        .run = keep_if_tuned),
    GPU("unset_shared", "reads shared memory that nothing wrote",
        .first_call = ALL_STEPS | ADDS_UNSET_SHARED),
    GPU("races", "reads another warp's shared memory without a barrier",
        .first_call = ALL_STEPS | OMITS_BARRIER),
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER, .name = "careless",     .summary = "Verifies, and cannot be believed",
    .item_name = "roots",  .params = roots_params, .variants = variants,
    .setup = setup_roots,  .prepare = prepare,     .run_cpu = run,
    .run_gpu = run,        .verify = verify_roots,
};
