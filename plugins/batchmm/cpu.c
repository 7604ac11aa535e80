/* The CPU variants. Threads share out groups of matrices that fit the first-level cache. */
#include "cpu.h"

#include "../common/shares.h"
#include "problem.h"
#include "simd.h"

#include <omp.h>

enum {
    GROUP_BYTES = 2048,
    STAGE_BYTES = sizeof(double[MAX_DIM][MAX_DIM]) + OVERHANG_BYTES,
    /* Not the reported cache size, which often counts a whole socket's, or the host's. */
    STREAM_ABOVE_BYTES = 32 << 20
};

/* One call, as every thread sees it. */
struct batch {
    const struct problem *problem;
    const struct simd_kernels *kernels;
    struct draw_key key;
    size_t matrix_bytes;
    uint64_t group_size, groups;
};

/* Where it can be, a group is a whole number of cache lines. */
static uint64_t group_size(size_t matrix_bytes)
{
    uint64_t size = 1;
    while (size * matrix_bytes % CACHE_LINE != 0 && 2 * size * matrix_bytes <= 8192)
        size *= 2;
    return size * ((GROUP_BYTES + size * matrix_bytes - 1) / (size * matrix_bytes));
}

static struct batch start_batch(perflab_case *c)
{
    struct problem *p = c->problem;
    const size_t matrix_bytes = (size_t)p->dim * p->dim * p->element_bytes;
    const uint64_t size = group_size(matrix_bytes);
    return (struct batch){.problem = p,
                          .kernels = simd_kernels_for(c->simd),
                          .key = {.seed = c->seed, .call = p->draws++},
                          .matrix_bytes = matrix_bytes,
                          .group_size = size,
                          .groups = (p->count + size - 1) / size};
}

static inline struct operands group_of(const struct batch *batch, uint64_t group)
{
    const struct problem *p = batch->problem;
    const uint64_t first = group * batch->group_size, offset = first * batch->matrix_bytes;
    return (struct operands){
        (const char *)p->a->host + offset, (char *)p->b->host + offset, (char *)p->c->host + offset,
        group + 1 < batch->groups ? batch->group_size : p->count - first, p->dim};
}

static void draw_b(const struct batch *batch, uint64_t group, const struct operands *job)
{
    struct draw_key key = batch->key;
    key.place = group;
    batch->kernels->draw(job->b, job->count * job->dim * job->dim, batch->problem->type, &key);
}

#define DEFINE_THREE_LOOPS(name, real)                                                             \
    static void name(const struct operands *job)                                                   \
    {                                                                                              \
        const int dim = job->dim, area = dim * dim;                                                \
        const real *a = job->a, *b = job->b;                                                       \
        real *c = job->c; /* NOLINT(bugprone-macro-parentheses): a type */                         \
        for (uint64_t matrix = 0; matrix < job->count; matrix++, a += area, b += area, c += area)  \
            for (int i = 0; i < dim; i++)                                                          \
                for (int j = 0; j < dim; j++) {                                                    \
                    real sum = 0;                                                                  \
                    for (int k = 0; k < dim; k++)                                                  \
                        sum += a[i * dim + k] * b[k * dim + j];                                    \
                    c[i * dim + j] = sum;                                                          \
                }                                                                                  \
    }

DEFINE_THREE_LOOPS(three_loops_f32, float)
DEFINE_THREE_LOOPS(three_loops_f64, double)

perflab_status cpu_run_naive(perflab_case *c)
{
    const struct batch batch = start_batch(c);
#pragma omp parallel for schedule(static) if (batch.groups > 1)
    for (uint64_t group = 0; group < batch.groups; group++) {
        const struct operands job = group_of(&batch, group);
        if (batch.problem->generate)
            draw_b(&batch, group, &job);
        if (batch.problem->type == PERFLAB_F64)
            three_loops_f64(&job);
        else
            three_loops_f32(&job);
    }
    return PERFLAB_OK;
}

/* Vectors overhang the last matrix, so the end of a run is worked on in copies. */
static void multiply_in_copies(const struct batch *batch, const struct operands *place,
                               const struct backlog *backlog, char *stage)
{
    const size_t bytes = place->count * batch->matrix_bytes;
    _Alignas(CACHE_LINE) char a[STAGE_BYTES], b[STAGE_BYTES];
    memset(a + bytes, 0, OVERHANG_BYTES);
    memset(b + bytes, 0, OVERHANG_BYTES);
    const struct operands job = {memcpy(a, place->a, bytes), memcpy(b, place->b, bytes), stage,
                                 place->count, place->dim};
    batch->kernels->multiply(&job, batch->problem->type, backlog);
    memcpy(place->c, stage, bytes);
}

/* When streaming, a group's results wait in one stage while the next group's are made in the
 * other. */
static void multiply_run(const struct batch *batch, uint64_t first, uint64_t end, bool streaming)
{
    _Alignas(CACHE_LINE) char stages[2][STAGE_BYTES];
    struct backlog backlog = {0};
    for (uint64_t group = first; group < end; group++) {
        struct operands job = group_of(batch, group);
        char *const place = job.c, *const stage = stages[group % 2];
        if (batch->problem->generate)
            draw_b(batch, group, &job);
        if (group + 1 == end || group + 2 == batch->groups) { /* the very last may be tiny */
            multiply_in_copies(batch, &job, &backlog, stage);
            backlog.bytes = 0;
            continue;
        }
        job.c = streaming ? stage : place;
        batch->kernels->multiply(&job, batch->problem->type, &backlog);
        backlog = (struct backlog){place, stage, streaming ? job.count * batch->matrix_bytes : 0};
    }
}

static void multiply_beyond_caches(const struct batch *batch)
{
    const size_t group_bytes = batch->group_size * batch->matrix_bytes;
    struct shares shares;
    shares_divide(&shares, batch->groups, group_bytes);
#pragma omp parallel
    {
        for (struct helping helping = {0}; shares_take(&shares, &helping);)
            multiply_run(batch, helping.first, helping.end, group_bytes % CACHE_LINE == 0);
        simd_finish_streams();
    }
}

/* Fixed shares, so that each thread finds its own in its cache. */
static void multiply_within_caches(const struct batch *batch)
{
#pragma omp parallel if (batch->groups > 1)
    {
        const uint64_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
        multiply_run(batch, batch->groups * thread / threads,
                     batch->groups * (thread + 1) / threads, false);
    }
}

perflab_status cpu_run_simd(perflab_case *c)
{
    const struct batch batch = start_batch(c);
    if (c->bytes > STREAM_ABOVE_BYTES)
        multiply_beyond_caches(&batch);
    else
        multiply_within_caches(&batch);
    return PERFLAB_OK;
}
