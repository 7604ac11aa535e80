/* y = A x, with A in compressed sparse rows. Shows a file parameter, integer and resident buffers,
 * and values derived from the input. */
#include "matrix_market.h"

#include <errno.h>
#include <math.h>
#include <perflab/plugin.h>
#include <stdlib.h>

/* One spelling of what the host and the kernel share. */
#define TEXT(...) #__VA_ARGS__
#define SOURCE(...) TEXT(__VA_ARGS__)
#define JOB                                                                                        \
    struct job {                                                                                   \
        const long long *starts;                                                                   \
        const int *columns;                                                                        \
        const double *values, *x;                                                                  \
        double *y;                                                                                 \
        long long rows;                                                                            \
    }
JOB;

struct expected_row {
    long double sum, sum_of_magnitudes;
};

struct problem {
    perflab_buffer *starts, *columns, *values, *x, *y, *expected;
    long long longest_row;
};

static perflab_status read_matrix(perflab_case *c, const char *path, struct matrix *matrix)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return perflab_fail(c, "%s", strerror(errno));
    const bool read = matrix_market_read(file, matrix);
    fclose(file);
    return read ? PERFLAB_OK : perflab_fail(c, "%s", matrix->problem);
}

static perflab_status check_file(perflab_case *c, const char *param, const char *path)
{
    (void)param;
    struct matrix matrix = {0};
    const perflab_status status = read_matrix(c, path, &matrix);
    free(matrix.entries);
    return status;
}

static perflab_status make_band_matrix(perflab_case *c, int32_t n, struct matrix *matrix)
{
    const int32_t offsets[5] = {-1000, -1, 0, 1, 1000};
    *matrix = (struct matrix){n, n, .entries = calloc(n, 5 * sizeof(struct entry))};
    if (!matrix->entries)
        return perflab_decline(c, "no memory for a band matrix of %d rows", n);
    for (int32_t row = 0; row < n; row++) {
        for (int i = 0; i < 5; i++) {
            const struct entry entry = {row, row + offsets[i], perflab_random(c, i, row) - 0.5};
            if (entry.column >= 0 && entry.column < n)
                matrix->entries[matrix->count++] = entry;
        }
    }
    return PERFLAB_OK;
}

/* A counting sort. Each row is filled from its end, which leaves `starts` at its beginning. */
static void compress_rows(struct problem *p, const struct matrix *matrix)
{
    long long *starts = memset(p->starts->host, 0, p->starts->bytes);
    for (size_t i = 0; i < matrix->count; i++)
        if (++starts[matrix->entries[i].row] > p->longest_row)
            p->longest_row++;
    for (int32_t row = 0; row < matrix->rows; row++)
        starts[row + 1] += starts[row];
    for (size_t i = matrix->count; i-- > 0;) {
        const struct entry entry = matrix->entries[i];
        const long long place = --starts[entry.row];
        ((int32_t *)p->columns->host)[place] = entry.column;
        ((double *)p->values->host)[place] = entry.value;
    }
}

/* From the entries as they were read, so that a slip in compress_rows shows too. */
static void compute_expected(const struct problem *p, const struct matrix *matrix)
{
    struct expected_row *expected = p->expected->host;
    for (size_t i = 0; i < matrix->count; i++) {
        const struct entry entry = matrix->entries[i];
        const long double term = (long double)entry.value * perflab_get(p->x, entry.column);
        expected[entry.row].sum += term;
        expected[entry.row].sum_of_magnitudes += fabsl(term);
    }
}

static perflab_status pose_problem(perflab_case *c, const struct matrix *m)
{
    if (m->count == 0)
        return perflab_decline(c, "the matrix has no entries");
    /* A solver uploads its matrix once and multiplies many times. */
    const uint32_t uploaded_once = PERFLAB_INPUT | PERFLAB_RESIDENT;
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    p->starts = perflab_declare(c, "starts", PERFLAB_I64, m->rows + 1ULL, uploaded_once);
    p->columns = perflab_declare(c, "columns", PERFLAB_I32, m->count, uploaded_once);
    p->values = perflab_declare(c, "values", PERFLAB_F64, m->count, uploaded_once);
    p->x = perflab_declare(c, "x", PERFLAB_F64, m->columns, PERFLAB_INPUT);
    p->y = perflab_declare(c, "y", PERFLAB_F64, m->rows, PERFLAB_OUTPUT);
    p->expected = perflab_declare(c, "expected", PERFLAB_U8, m->rows * sizeof(struct expected_row),
                                  PERFLAB_SCRATCH | PERFLAB_HOST_ONLY);
    PERFLAB_TRY(perflab_allocate(c));
    perflab_fill(c, p->x, -1, 1);
    compress_rows(p, m);
    compute_expected(p, m);

    c->items = m->count;
    c->flops = 2 * c->items;
    c->bytes = p->starts->bytes + p->columns->bytes + p->values->bytes + p->x->bytes + p->y->bytes;
    perflab_derive(c, "rows", m->rows);
    perflab_derive(c, "nonzeros", m->count);
    return PERFLAB_OK;
}

static perflab_status setup(perflab_case *c)
{
    const char *path = perflab_text(c, "matrix");
    struct matrix matrix = {0};
    PERFLAB_TRY(*path ? read_matrix(c, path, &matrix)
                      : make_band_matrix(c, (int32_t)perflab_int(c, "n"), &matrix));
    const perflab_status status = pose_problem(c, &matrix);
    free(matrix.entries);
    return status;
}

static struct job job_of(const perflab_case *c)
{
    const struct problem *p = c->problem;
    return (struct job){perflab_data(c, p->starts), perflab_data(c, p->columns),
                        perflab_data(c, p->values), perflab_data(c, p->x),
                        perflab_data(c, p->y),      (long long)p->y->count};
}

static perflab_status run_cpu(perflab_case *c)
{
    const struct job j = job_of(c);
#pragma omp parallel for
    for (long long row = 0; row < j.rows; row++) {
        double sum = 0;
        for (long long i = j.starts[row]; i < j.starts[row + 1]; i++)
            sum += j.values[i] * j.x[j.columns[i]];
        j.y[row] = sum;
    }
    return PERFLAB_OK;
}

/* Threads beyond the last row stay for the shuffles, which need the whole warp. */
// clang-format off
static const char source[] = SOURCE(
    JOB;
    extern "C" __global__ void multiply(job j)
    {
        const long long row = (1LL * blockIdx.x * blockDim.x + threadIdx.x) / PARAM_LANES;
        const int lane = threadIdx.x % PARAM_LANES;
        double sum = 0;
        if (row < j.rows)
            for (long long i = j.starts[row] + lane; i < j.starts[row + 1]; i += PARAM_LANES)
                sum += j.values[i] * j.x[j.columns[i]];
        for (int distance = PARAM_LANES / 2; distance > 0; distance /= 2)
            sum += __shfl_down_sync(~0U, sum, distance, PARAM_LANES);
        if (row < j.rows && lane == 0)
            j.y[row] = sum;
    }
);
// clang-format on

static perflab_status prepare(perflab_case *c)
{
    if (c->gpu && 32 % perflab_int(c, "lanes") != 0)
        return perflab_decline(c, "lanes must divide 32");
    return PERFLAB_OK;
}

static perflab_status run_gpu(perflab_case *c)
{
    const struct job j = job_of(c);
    return perflab_launch(c, "multiply", perflab_cover(j.rows * perflab_int(c, "lanes"), 256), &j);
}

/* A row of k terms, summed in any order, is within k roundings of the sum of their magnitudes. */
static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const struct problem *p = c->problem;
    const struct expected_row *expected = p->expected->host;
    const double tolerance = (p->longest_row + 1) * perflab_roundoff(PERFLAB_F64);
    *verdict = (perflab_verdict){0, tolerance, PERFLAB_FULL};
    for (uint64_t row = 0; row < p->y->count; row++) {
        const long double off = fabsl(perflab_get(p->y, row) - expected[row].sum);
        const double error = off == 0 ? 0 : (double)(off / expected[row].sum_of_magnitudes);
        if (error > verdict->error)
            perflab_note_worst(c, p->y, row, (double)expected[row].sum, error);
        verdict->error = perflab_worse(verdict->error, error);
    }
    return PERFLAB_OK;
}

static const perflab_param params[] = {
    {"matrix", PERFLAB_PATH, "", .help = "a Matrix Market file"},
    {"n", PERFLAB_INT, "1M", "without a file: the rows of a band matrix", .min = 1, .max = 2e7,
     .check_values = "1, 7, 1009"},
    {"lanes", PERFLAB_INT, "2", "GPU threads that share a row", .min = 1, .max = 32,
     .flags = PERFLAB_TUNABLE, .check_values = "1, 2, 32"},
    {0},
};

static const perflab_module kernels = {.source = source, .defines = "lanes"};

static const perflab_variant variants[] = {
    {.name = "cpu/csr", .help = "rows shared among the threads"},
    {"gpu/csr", "a few threads for each row", "lanes", .module = &kernels},
    {0},
};

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER,   .name = "spmv",     .summary = "A sparse matrix times a vector",
    .item_name = "nonzeros", .params = params,   .variants = variants,
    .setup = setup,          .prepare = prepare, .run_cpu = run_cpu,
    .run_gpu = run_gpu,      .verify = verify,   .check_file = check_file,
};
