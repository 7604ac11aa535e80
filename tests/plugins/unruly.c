/* Right answers, from variants that disturb their process or whose time depends on their past. */
#include "spin_problem.h"

#include <fenv.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct prepared {
    struct spin_job job;
    unsigned calls;
};

struct behaviour {
    void (*in_prepare)(perflab_case *c);
    /* Gives the factor by which this call is longer. */
    double (*in_call)(unsigned call);
};

static int spinners;

/* The child falls through, as one does whose exec has failed. */
static void fork_child(perflab_case *c)
{
    if (fork() < 0)
        perflab_warn(c, "cannot fork");
}

static void *spin_for_ever(void *unused)
{
    for (;;)
        spin_for(1000000);
    return unused;
}

static void leave_spinner(perflab_case *c)
{
    pthread_t thread;
    (void)c;
    spinners += pthread_create(&thread, NULL, spin_for_ever, NULL) == 0;
}

static void round_upward(perflab_case *c)
{
    (void)c;
    fesetround(FE_UPWARD);
}

/* By default glibc stops mapping blocks of a size once it has seen a larger one freed. */
static void look_at_heap(perflab_case *c)
{
    void *volatile block = malloc(16 << 20);
    const size_t before = mallinfo2().hblks;
    void *volatile smaller = malloc(1 << 20);
    perflab_derive(c, "is_mapped", mallinfo2().hblks > before);
    free(smaller);
    free(block);
}

static void count_team(perflab_case *c)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    int threads = 0;
    int unpinned = 0;
#pragma omp parallel reduction(+ : threads, unpinned)
    {
        cpu_set_t own;
        sched_getaffinity(0, sizeof own, &own);
        threads++;
        unpinned += CPU_COUNT(&own) != 1;
#pragma omp critical
        CPU_OR(&all, &all, &own);
    }
    perflab_derive(c, "team", threads);
    perflab_derive(c, "unpinned", unpinned);
    perflab_derive(c, "processors", CPU_COUNT(&all));
}

static void look_at_environment(perflab_case *c)
{
    static const char *const names[] = {"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION",
                                        "CUBLAS_EMULATE_DOUBLE_PRECISION", "CUDA_CACHE_DISABLE"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (getenv(names[i]))
            perflab_warn(c, "%s=%s", names[i], getenv(names[i]));
}

static double every_fourth_is_slow(unsigned call)
{
    return call % 4 == 3 ? 30 : 1;
}

static double grows_slower(unsigned call)
{
    return 1 + call / 4.0;
}

/* Its first timed calls, that is. Whoever made the file $UNRULY_STOPPED sends the SIGCONT. */
static double stops_in_third_call(unsigned call)
{
    const char *path = call == 2 ? getenv("UNRULY_STOPPED") : NULL;
    FILE *file = path ? fopen(path, "r+") : NULL;
    if (file) {
        fprintf(file, "%d\n", getpid());
        fclose(file);
        raise(SIGSTOP);
    }
    return 1;
}

static perflab_status setup(perflab_case *c)
{
    static void *volatile leaked;
    const size_t bytes = (size_t)perflab_int(c, "leak");
    if (bytes && !(leaked = malloc(bytes)))
        return perflab_decline(c, "there is no memory left to leak");
    perflab_declare(c, "ballast", PERFLAB_U8, 2 * bytes + 1, PERFLAB_SCRATCH);
    return setup_answer(c);
}

static perflab_status prepare(perflab_case *c)
{
    const struct behaviour *behaviour = c->variant->data;
    struct prepared *prepared = perflab_keep(c, sizeof *prepared);
    prepared->job = *prepare_job(c, perflab_real(c, "microseconds"));
    c->prepared = prepared;
    c->items = perflab_real(c, "microseconds");
    perflab_derive(c, "spinners", spinners);
    if (behaviour->in_prepare)
        behaviour->in_prepare(c);
    return PERFLAB_OK;
}

static perflab_status run_cpu(perflab_case *c)
{
    const struct behaviour *behaviour = c->variant->data;
    struct prepared *prepared = c->prepared;
    struct spin_job job = prepared->job;
    if (behaviour->in_call)
        job.nanoseconds =
            (unsigned long long)((double)job.nanoseconds * behaviour->in_call(prepared->calls++));
    answer_and_spin(job);
    return PERFLAB_OK;
}

static perflab_status run_gpu(perflab_case *c)
{
    return perflab_launch(c, "answer", perflab_cover(1, 1), &((struct prepared *)c->prepared)->job);
}

static const perflab_param params[] = {
    {"microseconds", PERFLAB_REAL, "100", "how long a plain call takes", .max = 1e7},
    {"leak", PERFLAB_INT, "0", "bytes that each setup loses", .max = 1e10},
    {0},
};

static const perflab_module from_disk = {.source = "#include \"answer.cuh\"\n",
                                         .options = "-Ikernels"};

// clang-format off
#define DOES(...) .data = &(const struct behaviour){__VA_ARGS__}
#define CPU(name, help, ...) {"cpu/" name, help, .flags = PERFLAB_SERIAL, DOES(__VA_ARGS__)}
// clang-format on

static const perflab_variant variants[] = {
    CPU("plain", "disturbs nothing", 0),
    CPU("forks", "leaves a child that goes on as if it were the worker", .in_prepare = fork_child),
    CPU("spinner", "leaves a thread that never rests", .in_prepare = leave_spinner),
    CPU("rounds_up", "changes the rounding mode", .in_prepare = round_upward),
    CPU("heap", "says whether malloc maps a block", .in_prepare = look_at_heap),
    CPU("heap_again", "does the same", .in_prepare = look_at_heap),
    CPU("environment", "warns of variables that change CUDA's libraries",
        .in_prepare = look_at_environment),
    CPU("lumpy", "takes 30 times as long in every fourth call", .in_call = every_fourth_is_slow),
    CPU("slowing", "takes longer in each call", .in_call = grows_slower),
    CPU("stops", "is suspended in a timed call", .in_call = stops_in_third_call),
    {"cpu/team", "counts OpenMP's threads and their pins", DOES(.in_prepare = count_team)},
    {"gpu/included", "is kernels/answer.cuh, in the current folder", .module = &from_disk, DOES(0)},
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER, .name = "unruly",        .summary = "Disturbs its process",
    .item_name = "spins",  .params = params,        .variants = variants,
    .setup = setup,        .prepare = prepare,      .run_cpu = run_cpu,
    .run_gpu = run_gpu,    .verify = verify_answer,
};
