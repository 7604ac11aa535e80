/* Variants that share their work among threads or streams, rightly or out of the clock's sight. */
#include "roots_problem.h"

#include <pthread.h>
#include <stdbool.h>
#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

struct prepared {
    struct roots_job job;
    pthread_t helper;
    bool has_helper;
    void *side, *forked, *joined, *graph;
};

struct behaviour {
    perflab_status (*run)(perflab_case *c, struct prepared *prepared);
};

static perflab_status work_alone(perflab_case *c, struct prepared *prepared)
{
    return pass(c, prepared->job, ALL_STEPS);
}

static void *find_second_half(void *context)
{
    struct roots_job half = ((struct prepared *)context)->job;
    half.first = half.n / 2;
    pass_on_cpu(half, ALL_STEPS);
    return NULL;
}

static void join_helper(struct prepared *prepared)
{
    if (prepared->has_helper)
        pthread_join(prepared->helper, NULL);
    prepared->has_helper = false;
}

static perflab_status leave_helper(perflab_case *c, struct prepared *prepared)
{
    join_helper(prepared);
    prepared->has_helper = pthread_create(&prepared->helper, NULL, find_second_half, prepared) == 0;
    struct roots_job half = prepared->job;
    half.end = half.n / 2;
    return prepared->has_helper ? pass(c, half, ALL_STEPS) : perflab_fail(c, "no thread");
}

static perflab_status use_helper(perflab_case *c, struct prepared *prepared)
{
    const perflab_status status = leave_helper(c, prepared);
    join_helper(prepared);
    return status;
}

static perflab_status use_team(perflab_case *c, struct prepared *prepared)
{
#pragma omp parallel for
    for (int share = 0; share < c->threads; share++) {
        struct roots_job part = prepared->job;
        part.first = part.n * share / c->threads;
        part.end = part.n * (share + 1) / c->threads;
        pass_on_cpu(part, ALL_STEPS);
    }
    return PERFLAB_OK;
}

static perflab_status launch_in_pieces(perflab_case *c, struct prepared *prepared)
{
    struct roots_job piece = prepared->job;
    const uint64_t pieces = piece.n < 3000 ? piece.n : 3000;
    for (uint64_t i = 0; i < pieces; i++) {
        piece.first = piece.n * i / pieces;
        piece.end = piece.n * (i + 1) / pieces;
        PERFLAB_TRY(pass(c, piece, ALL_STEPS));
    }
    return PERFLAB_OK;
}

static perflab_status think_on_host(perflab_case *c, struct prepared *prepared)
{
    spin_for(3000000);
    return work_alone(c, prepared);
}

#ifdef HAVE_CUDA
static perflab_status last_error(perflab_case *c)
{
    const cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? PERFLAB_OK : perflab_fail(c, "%s", cudaGetErrorString(error));
}

static perflab_status make_streams(perflab_case *c, struct prepared *p)
{
    cudaStreamCreateWithFlags((cudaStream_t *)&p->side, cudaStreamNonBlocking);
    cudaEventCreateWithFlags((cudaEvent_t *)&p->forked, cudaEventDisableTiming);
    cudaEventCreateWithFlags((cudaEvent_t *)&p->joined, cudaEventDisableTiming);
    return last_error(c);
}

static void free_streams(struct prepared *p)
{
    if (p->graph)
        cudaGraphExecDestroy(p->graph);
    cudaEventDestroy(p->forked);
    cudaEventDestroy(p->joined);
    cudaStreamDestroy(p->side);
}

/* The gaps reach their output by a copy on the side, which as a rule ends before the roots do. */
static perflab_status fork_only(perflab_case *c, struct prepared *p)
{
    PERFLAB_TRY(pass(c, p->job, SAVES_GAP));
    cudaEventRecord(p->forked, c->stream);
    cudaStreamWaitEvent(p->side, p->forked, 0);
    cudaMemcpyAsync(p->job.gap, p->job.scratch + p->job.n, p->job.n * sizeof(double),
                    cudaMemcpyDeviceToDevice, p->side);
    PERFLAB_TRY(pass(c, p->job, ALL_OUT));
    return last_error(c);
}

static perflab_status fork_and_join(perflab_case *c, struct prepared *p)
{
    PERFLAB_TRY(fork_only(c, p));
    cudaEventRecord(p->joined, p->side);
    cudaStreamWaitEvent(c->stream, p->joined, 0);
    return last_error(c);
}

static perflab_status replay_graph(perflab_case *c, struct prepared *p)
{
    if (!p->graph) {
        cudaGraph_t graph = NULL;
        cudaStreamBeginCapture(c->stream, cudaStreamCaptureModeRelaxed);
        const perflab_status status = fork_and_join(c, p);
        cudaStreamEndCapture(c->stream, &graph);
        PERFLAB_TRY(status);
        cudaGraphInstantiate((cudaGraphExec_t *)&p->graph, graph, 0);
        cudaGraphDestroy(graph);
    }
    cudaGraphLaunch(p->graph, c->stream);
    return last_error(c);
}

static perflab_status add_atomically(perflab_case *c, struct prepared *p)
{
    cudaMemsetAsync(p->job.gap, 0, p->job.n * sizeof(double), c->stream);
    return pass(c, p->job, ALL_OUT | SUMS_ATOMICALLY);
}
#else
#define make_streams work_alone
#define free_streams(prepared) ((void)(prepared))
#define fork_only work_alone
#define fork_and_join work_alone
#define replay_graph work_alone
#define add_atomically work_alone
#endif

static perflab_status prepare(perflab_case *c)
{
    struct prepared *prepared = c->prepared = perflab_keep(c, sizeof *prepared);
    PERFLAB_TRY(prepare_roots(c, &prepared->job));
    return c->gpu ? make_streams(c, prepared) : PERFLAB_OK;
}

static perflab_status run(perflab_case *c)
{
    return ((const struct behaviour *)c->variant->data)->run(c, c->prepared);
}

static void release(perflab_case *c)
{
    join_helper(c->prepared);
    if (c->gpu)
        free_streams(c->prepared);
}

// clang-format off
#define DOES(run) .data = &(const struct behaviour){run}
#define CPU(name, help, run) {"cpu/" name, help, .flags = PERFLAB_SERIAL, DOES(run)}
#define GPU(name, help, run) {"gpu/" name, help, .module = &roots_kernels, DOES(run)}
// clang-format on

static const perflab_variant variants[] = {
    {"cpu/team", "is sound, on the core's threads", DOES(use_team)},
    CPU("helper", "is listed with one thread, and uses two", use_helper),
    CPU("unjoined", "returns while its helper is at work", leave_helper),
    GPU("plain", "is sound", work_alone),
    GPU("joined", "is sound, on two streams", fork_and_join),
    GPU("graph", "is sound, as a graph", replay_graph),
    GPU("atomics", "is sound, by atomic sums", add_atomically),
    GPU("pieces", "is sound, in thousands of launches", launch_in_pieces),
    GPU("unjoined", "never waits for its second stream", fork_only),
    GPU("host", "keeps the host busy for 3 ms", think_on_host),
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER, .name = "parallel",     .summary = "Threads and streams",
    .item_name = "roots",  .params = roots_params, .variants = variants,
    .setup = setup_roots,  .prepare = prepare,     .run_cpu = run,
    .run_gpu = run,        .verify = verify_roots, .release = release,
};
