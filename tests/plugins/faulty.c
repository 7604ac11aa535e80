/* One variant for each way in which a plugin can go wrong, beside two that do not. */
#include "faulty.h"
#include "backend.h"
#include "segfault.h"

#include <dlfcn.h>
#include <fenv.h>
#include <perflab/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif
#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum {
    BLOCK = 128
};

extern const unsigned char faulty_fatbin[];

struct problem {
    perflab_buffer *x, *y, *index;
};

struct prepared {
    struct faulty_job job;
    unsigned calls;
    void *own_stream, *own_library, *own_kernel;
};

struct behaviour {
    perflab_status (*run)(perflab_case *c, struct prepared *prepared);
    enum fault fault;
};

static perflab_status misbehave_in(perflab_case *c, const char *stage)
{
    if (!perflab_is(c, "stage", stage))
        return PERFLAB_OK;
    if (perflab_is(c, "mishap", "decline"))
        return perflab_decline(c, "declined in %s", stage);
    if (perflab_is(c, "mishap", "crash"))
        segfault();
    while (perflab_is(c, "mishap", "hang"))
        sleep(1);
    return perflab_fail(c, "failed in %s", stage);
}

static perflab_status setup(perflab_case *c)
{
    PERFLAB_TRY(misbehave_in(c, "setup"));
    const uint64_t n = perflab_int(c, "n");
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    p->x = perflab_declare(c, "x", PERFLAB_F32, n, PERFLAB_INPUT);
    p->y = perflab_declare(c, "y", PERFLAB_F32, n, PERFLAB_OUTPUT);
    p->index = perflab_declare(c, "index", PERFLAB_I32, n, PERFLAB_OUTPUT);
    PERFLAB_TRY(perflab_allocate(c));
    perflab_fill(c, p->x, 1, 2);
    c->flops = c->items = n;
    c->bytes = 12.0 * n;
    return PERFLAB_OK;
}

static perflab_status prepare(perflab_case *c)
{
    PERFLAB_TRY(misbehave_in(c, "prepare"));
    const struct problem *p = c->problem;
    const struct behaviour *behaviour = c->variant->data;
    void *scratch = NULL;
    PERFLAB_TRY(perflab_scratch(c, p->x->bytes, &scratch));
    struct prepared *prepared = c->prepared = perflab_keep(c, sizeof *prepared);
    prepared->job = (struct faulty_job){.x = perflab_data(c, p->x),
                                        .y = perflab_data(c, p->y),
                                        .index = perflab_data(c, p->index),
                                        .scratch = scratch,
                                        .n = p->x->count,
                                        .fault = behaviour->fault};
    return PERFLAB_OK;
}

static perflab_status run(perflab_case *c)
{
    const struct behaviour *behaviour = c->variant->data;
    return behaviour->run(c, c->prepared);
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    PERFLAB_TRY(misbehave_in(c, "verify"));
    const struct problem *p = c->problem;
    *verdict = (perflab_verdict){.coverage = PERFLAB_SAMPLED};
    for (uint64_t i = 0; i < p->y->count / 2; i++) {
        const double difference = perflab_get(p->y, i) - 2 * perflab_get(p->x, i);
        verdict->error = perflab_worse(verdict->error, difference * difference);
    }
    return PERFLAB_OK;
}

static void teardown(perflab_case *c)
{
    misbehave_in(c, "teardown");
}

static perflab_status launch(perflab_case *c, const char *kernel, perflab_grid grid,
                             struct faulty_job job)
{
    if (c->variant->backend == PERFLAB_CUDA)
        return perflab_launch(c, kernel, grid, &job);
    return LAUNCH_WITH(c, kernel, grid, &job.x, &job.y, &job.scratch, &job.index, &job.n,
                       &job.delay_nanoseconds, &job.fault);
}

static perflab_status compute(perflab_case *c, struct prepared *prepared)
{
    if (c->gpu)
        return launch(c, "compute", perflab_cover(prepared->job.n, BLOCK), prepared->job);
    for (uint64_t i = 0; i < prepared->job.n; i++)
        compute_element(prepared->job, i);
    return PERFLAB_OK;
}

static perflab_status first_call_only(perflab_case *c, struct prepared *prepared)
{
    return prepared->calls++ == 0 ? compute(c, prepared) : PERFLAB_OK;
}

/* Passes the check before timing, so that only the one after it can tell. */
static perflab_status first_calls_only(perflab_case *c, struct prepared *prepared)
{
    return prepared->calls++ < 3 ? compute(c, prepared) : PERFLAB_OK;
}

static perflab_status fail(perflab_case *c, struct prepared *prepared)
{
    return perflab_fail(c, "failed in call %u", ++prepared->calls);
}

static perflab_status crash(perflab_case *c, struct prepared *prepared)
{
    segfault();
    return compute(c, prepared);
}

static perflab_status quit(perflab_case *c, struct prepared *prepared)
{
    compute(c, prepared);
    _exit(0);
}

/* Finite, since nothing can stop a kernel that is not. */
static perflab_status hang(perflab_case *c, struct prepared *prepared)
{
    prepared->job.delay_nanoseconds = c->gpu ? 4000000000ULL : 600000000000ULL;
    return compute(c, prepared);
}

/* Stays in flight while the file $FAULTY_HOLD exists, having written the worker's pid to it. */
static perflab_status hold(perflab_case *c, struct prepared *prepared)
{
    const char *path = prepared->calls++ == 0 ? getenv("FAULTY_HOLD") : NULL;
    FILE *file = path ? fopen(path, "r+") : NULL;
    if (file) {
        fprintf(file, "%d\n", getpid());
        fclose(file);
        while (access(path, F_OK) == 0)
            usleep(10000);
    }
    return compute(c, prepared);
}

static perflab_status start_slowly(perflab_case *c, struct prepared *prepared)
{
    if (prepared->calls++ == 0)
        usleep(600000);
    return compute(c, prepared);
}

static perflab_status chatter(perflab_case *c, struct prepared *prepared)
{
    if (prepared->calls++ == 0) {
        puts("{\"status\": \"chatter\"}");
        fflush(stdout);
    }
    return compute(c, prepared);
}

static perflab_status round_upward(perflab_case *c, struct prepared *prepared)
{
    fesetround(FE_UPWARD);
    return compute(c, prepared);
}

static perflab_status flush_denormals(perflab_case *c, struct prepared *prepared)
{
#ifdef __SSE__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    return compute(c, prepared);
#else
    return round_upward(c, prepared);
#endif
}

static perflab_status launch_badly(perflab_case *c, struct prepared *prepared)
{
    /* An OpenCL device may take far larger blocks than a card. */
    const uint32_t threads = c->variant->backend == PERFLAB_CUDA ? 2048 : 65536;
    return launch(c, "compute", perflab_cover(prepared->job.n, threads), prepared->job);
}

static perflab_status dawdle(perflab_case *c, struct prepared *prepared)
{
    spin_for(30000000);
    return compute(c, prepared);
}

static perflab_status launch_nothing(perflab_case *c, struct prepared *prepared)
{
    return launch(c, "misspelt", perflab_cover(1, 1), prepared->job);
}

#ifdef HAVE_CUDA
static perflab_status checked(perflab_case *c, cudaError_t error)
{
    return error == cudaSuccess ? PERFLAB_OK : perflab_fail(c, "%s", cudaGetErrorString(error));
}

/* The kernel takes 200 microseconds, so a time far below that was taken on an empty stream. */
static perflab_status launch_on(perflab_case *c, struct prepared *p, cudaStream_t stream)
{
    if (!p->own_library) {
        PERFLAB_TRY(checked(c, cudaLibraryLoadData((cudaLibrary_t *)&p->own_library, faulty_fatbin,
                                                   NULL, NULL, 0, NULL, NULL, 0)));
        PERFLAB_TRY(checked(
            c, cudaLibraryGetKernel((cudaKernel_t *)&p->own_kernel, p->own_library, "compute")));
    }
    p->job.delay_nanoseconds = 200000;
    const dim3 blocks = {perflab_cover(p->job.n, BLOCK).blocks[0], 1, 1};
    void *arguments[] = {&p->job};
    return checked(
        c, cudaLaunchKernel(p->own_kernel, blocks, (dim3){BLOCK, 1, 1}, arguments, 0, stream));
}

static perflab_status use_own_stream(perflab_case *c, struct prepared *p)
{
    if (!p->own_stream)
        PERFLAB_TRY(checked(
            c, cudaStreamCreateWithFlags((cudaStream_t *)&p->own_stream, cudaStreamNonBlocking)));
    return launch_on(c, p, p->own_stream);
}

static perflab_status use_default_stream(perflab_case *c, struct prepared *prepared)
{
    return launch_on(c, prepared, NULL);
}

static perflab_status synchronise(perflab_case *c, struct prepared *prepared)
{
    PERFLAB_TRY(compute(c, prepared));
    return checked(c, cudaStreamSynchronize(c->stream));
}
#else
#define use_own_stream fail
#define use_default_stream fail

static perflab_status synchronise(perflab_case *c, struct prepared *prepared)
{
    int (*finish)(void *queue) = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clFinish");
    PERFLAB_TRY(compute(c, prepared));
    return finish && finish(c->stream) == 0 ? PERFLAB_OK : perflab_fail(c, "clFinish failed");
}
#endif

static const perflab_param params[] = {
    {"n", PERFLAB_INT, "1000", "elements", .min = 2, .check_values = "2, 1009"},
    {"stage", PERFLAB_CHOICE, "none", "where the mishap is",
     .choices = "none, setup, prepare, verify, teardown", .check_values = "none"},
    {"mishap", PERFLAB_CHOICE, "fail", "what happens there",
     .choices = "fail, decline, crash, hang", .check_values = "fail"},
    {0},
};

#ifdef FOR_OPENCL
extern const char faulty_opencl_source[];
static const perflab_module kernels = {.source = faulty_opencl_source};
#else
static const perflab_module kernels = {.image = faulty_fatbin};
#endif

// clang-format off
#define DOES(run, fault) .data = &(const struct behaviour){run, fault}
#define CPU(name, help, run, fault) {"cpu/" name, help, .flags = PERFLAB_SERIAL, DOES(run, fault)}
#define GPU(name, help, run, fault) {"gpu/" name, help, .module = &kernels, DOES(run, fault), .backend = BACKEND}
#define BOTH(...) CPU(__VA_ARGS__), GPU(__VA_ARGS__)
// clang-format on

static const perflab_variant variants[] = {
    BOTH("good", "is right", compute, NO_FAULT),
    BOTH("wrong", "gets one element wrong", compute, WRONG_ANSWER),
    BOTH("skip", "leaves one element unwritten", compute, SKIPS_ELEMENT),
    BOTH("skip_integer", "leaves one integer unwritten", compute, SKIPS_INTEGER),
    BOTH("nan", "writes one NaN", compute, WRITES_NAN),
    BOTH("input", "changes its input", compute, CHANGES_INPUT),
    BOTH("underrun", "writes before an output", compute, WRITES_BEFORE),
    BOTH("overrun", "writes past an output", compute, WRITES_PAST),
    BOTH("scratch_underrun", "writes before its scratch", compute, WRITES_BEFORE_SCRATCH),
    BOTH("scratch_overrun", "writes past its scratch", compute, WRITES_PAST_SCRATCH),
    BOTH("first_call", "works only on the first call", first_call_only, NO_FAULT),
    BOTH("first_calls", "works only on the first three calls", first_calls_only, NO_FAULT),
    BOTH("fail", "returns an error", fail, NO_FAULT),
    BOTH("hang", "takes ten minutes on a CPU and four seconds on a GPU", hang, NO_FAULT),
    CPU("crash", "gets SIGSEGV", crash, NO_FAULT),
    CPU("exit", "ends the process with status 0", quit, NO_FAULT),
    CPU("hold", "is right, once the file $FAULTY_HOLD is gone", hold, NO_FAULT),
    CPU("slow_start", "is right, and slow on its first call alone", start_slowly, NO_FAULT),
    CPU("chatter", "is right, and prints to standard output", chatter, NO_FAULT),
    CPU("rounding", "changes the rounding mode", round_upward, NO_FAULT),
    CPU("flush", "turns denormals off, as -ffast-math does", flush_denormals, NO_FAULT),
    {"cpu/unavailable", "was not built", .unavailable = "built without libimaginary"},
    GPU("illegal", "writes far outside any allocation", compute, ILLEGAL_ACCESS),
    GPU("host_work", "is right, but keeps the host busy for 30 ms", dawdle, NO_FAULT),
    GPU("bad_launch", "asks for too many threads in a block", launch_badly, NO_FAULT),
    GPU("no_kernel", "launches a kernel that its module lacks", launch_nothing, NO_FAULT),
    GPU("other_stream", "works on a stream of its own", use_own_stream, NO_FAULT),
    GPU("default_stream", "works on the default stream", use_default_stream, NO_FAULT),
    GPU("synchronise", "waits for its own work", synchronise, NO_FAULT),
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER,   .name = "faulty",   .summary = "Goes wrong on purpose",
    .item_name = "elements", .params = params,   .variants = variants,
    .setup = setup,          .prepare = prepare, .run_cpu = run,
    .run_gpu = run,          .verify = verify,   .teardown = teardown,
};
