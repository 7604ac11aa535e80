/* cpu/blas: the gemm of a library that is chosen at run time. */
#include "blas_threads.h"
#include "gemm.h"

#include <limits.h>

/* Declared here, since MKL has no cblas.h. */
enum {
    ROW_MAJOR = 101,
    NO_TRANSPOSE = 111
};
typedef void sgemm(int layout, int turn_a, int turn_b, int m, int n, int k, float alpha,
                   const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);
typedef void dgemm(int layout, int turn_a, int turn_b, int m, int n, int k, double alpha,
                   const double *a, int lda, const double *b, int ldb, double beta, double *c,
                   int ldc);
/* BLIS has only this one unless it is configured for CBLAS. The last two are the letters' lengths.
 */
typedef void fortran_gemm(const char *turn_a, const char *turn_b, const int *m, const int *n,
                          const int *k, const void *alpha, const void *a, const int *lda,
                          const void *b, const int *ldb, const void *beta, void *c, const int *ldc,
                          size_t, size_t);

struct blas {
    void *gemm; /* of the problem's precision */
    int is_fortran;
};

#ifdef LINKS_CBLAS
sgemm cblas_sgemm;
dgemm cblas_dgemm;
#define LINKED_GEMM(f64) ((f64) ? (void *)cblas_dgemm : (void *)cblas_sgemm)
#else
#define LINKED_GEMM(f64) NULL
#endif

static void *library_holding(void *function)
{
    Dl_info found;
    return dladdr(function, &found) ? dlopen(found.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
}

static perflab_status find_gemm(perflab_case *c, int f64, void **library, struct blas *blas)
{
    PERFLAB_TRY(open_given(c, "blas_path", library));
    for (const struct cpu_library *known = known_blas; known->choice; known++)
        if (perflab_is(c, "blas", known->choice))
            PERFLAB_TRY(open_wanted(c, known, "blas_path", library));
    if (!*library && (blas->gemm = LINKED_GEMM(f64))) {
        *library = library_holding(blas->gemm);
        return PERFLAB_OK;
    }
    if (!*library)
        PERFLAB_TRY(open_wanted(c, &known_blas[0], "blas_path", library));
    const char *name = f64 ? "cblas_dgemm" : "cblas_sgemm";
    blas->is_fortran = !symbol_in(*library, name);
    blas->gemm = symbol_in(*library, !blas->is_fortran ? name : f64 ? "dgemm_" : "sgemm_");
    return blas->gemm ? PERFLAB_OK : perflab_decline(c, "the library has no %s", name);
}

static perflab_status prepare(perflab_case *c)
{
    const struct problem *p = c->problem;
    if (p->n > INT_MAX || p->k > INT_MAX)
        return perflab_decline(c, "CBLAS counts the length of a row in 32 bits: n and k must be "
                                  "below 2^31");
    struct blas *blas = c->prepared = perflab_keep(c, sizeof *blas);
    void *library = NULL;
    PERFLAB_TRY(find_gemm(c, p->type == PERFLAB_F64, &library, blas));
    start_blas(c, library, blas->gemm);
    return PERFLAB_OK;
}

static void multiply(const struct blas *blas, int f64, int m, int n, int k, const void *a,
                     const void *b, void *c)
{
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    const void *zero = f64 ? (const void *)&doubles[0] : &floats[0];
    const void *one = f64 ? (const void *)&doubles[1] : &floats[1];
    /* Fortran is column-major, so it is asked for the transpose: C' = B' A'. */
    if (blas->is_fortran)
        ((fortran_gemm *)blas->gemm)("N", "N", &n, &m, &k, one, b, &n, a, &k, zero, c, &n, 1, 1);
    else if (f64)
        ((dgemm *)blas->gemm)(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, a, k, b, n, 0, c,
                              n);
    else
        ((sgemm *)blas->gemm)(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, a, k, b, n, 0, c,
                              n);
}

/* More rows than CBLAS can count go in several calls. */
static perflab_status run(perflab_case *c, const struct product *product)
{
    const struct problem *p = c->problem;
    const int64_t bytes = element_bytes(p->type);
    const int most_rows = 1 << 30;
    for (int64_t top = 0; top < p->m; top += most_rows)
        multiply(c->prepared, p->type == PERFLAB_F64,
                 p->m - top < most_rows ? (int)(p->m - top) : most_rows, (int)p->n, (int)p->k,
                 (const char *)product->a + top * p->k * bytes, product->b,
                 (char *)product->c + top * p->n * bytes);
    return PERFLAB_OK;
}

const struct method cpu_blas = {.prepare = prepare, .run = run};
