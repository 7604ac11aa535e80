#include "gemm.h"

#ifdef HAVE_CBLAS

#include <cblas.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <strings.h>

#ifdef HAVE_OPENBLAS_GET_CONFIG

/* The widest vectors that one of OpenBLAS's x86 kernel sets uses. A name that is not listed is
 * taken to be newer than these. */
static perflab_simd simd_of_kernels(const char *name)
{
    static const char *const before_avx2[] = {
        "Generic",   "Unknown",    "Katmai",      "Coppermine", "Northwood",  "Prescott",
        "Banias",    "Atom",       "Core2",       "Penryn",     "Dunnington", "Nehalem",
        "Athlon",    "Opteron",    "Nano",        "Barcelona",  "Bobcat",     "Opteron_SSE3",
        "Bulldozer", "Piledriver", "Sandybridge", "Steamroller"};
    for (size_t i = 0; i < sizeof before_avx2 / sizeof *before_avx2; i++)
        if (strcasecmp(name, before_avx2[i]) == 0)
            return PERFLAB_PORTABLE;
    if (!strcasecmp(name, "Haswell") || !strcasecmp(name, "Zen") || !strcasecmp(name, "Excavator"))
        return PERFLAB_AVX2;
    return PERFLAB_AVX512;
}

static void describe_library(perflab_case *c)
{
    const char *config = openblas_get_config(), *kernels = openblas_get_corename();
    static const char prefix[] = "OpenBLAS ";
    const size_t skip = strncmp(config, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
    char version[128];
    snprintf(version, sizeof version, "%.*s, %s kernels", (int)strcspn(config + skip, " "),
             config + skip, kernels);
    perflab_library(c, "OpenBLAS", version);

    const int wide = c->simd == PERFLAB_AVX512;
    if (simd_of_kernels(kernels) < c->simd)
        perflab_warn(c,
                     "OpenBLAS chose its %s kernels, which are older than this %s processor: "
                     "update it, or set OPENBLAS_CORETYPE=%s",
                     kernels, wide ? "AVX-512" : "AVX2", wide ? "SkylakeX" : "Haswell");
}

#ifdef HAVE_OPENBLAS_SETAFFINITY
/* The OpenMP and serial builds, which a system can swap in, lack it. */
#pragma weak openblas_setaffinity

/* OpenBLAS numbers the calling thread last, and that one takes the first processor. */
static void pin_threads(const perflab_case *c, int threads)
{
    for (int i = 0; openblas_setaffinity && i < threads; i++) {
        cpu_set_t mask;
        CPU_ZERO(&mask);
        CPU_SET(c->cpus[(i + 1) % threads], &mask);
        openblas_setaffinity(i, sizeof mask, &mask);
    }
}
#endif

static void take_threads(perflab_case *c)
{
    describe_library(c);
    openblas_set_num_threads(c->threads);
    const int threads = openblas_get_num_threads();
    if (threads < c->threads)
        perflab_warn(c, "this build of OpenBLAS uses only %d of the %d threads", threads,
                     c->threads);
#ifdef HAVE_OPENBLAS_SETAFFINITY
    pin_threads(c, threads < c->threads ? threads : c->threads);
#endif
}

#else

static void take_threads(perflab_case *c)
{
    perflab_warn(c, "this CBLAS is confined to %d processors but chooses its own thread count",
                 c->threads);
}

#endif

static perflab_status prepare(perflab_case *c)
{
    const struct problem *p = c->problem;
    if (p->n > INT_MAX || p->k > INT_MAX)
        return perflab_decline(c, "CBLAS counts the length of a row in 32 bits: n and k must be "
                                  "below 2^31");
    take_threads(c);
    return PERFLAB_OK;
}

/* More rows than CBLAS can count go in several calls. */
static perflab_status run(perflab_case *c, const struct product *product)
{
    const struct problem *p = c->problem;
    const int n = (int)p->n, k = (int)p->k, most_rows = 1 << 30;
    for (int64_t top = 0; top < p->m; top += most_rows) {
        const int m = p->m - top < most_rows ? (int)(p->m - top) : most_rows;
        if (p->type == PERFLAB_F64)
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1,
                        (const double *)product->a + top * k, k, product->b, n, 0,
                        (double *)product->c + top * n, n);
        else
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1,
                        (const float *)product->a + top * k, k, product->b, n, 0,
                        (float *)product->c + top * n, n);
    }
    return PERFLAB_OK;
}

const struct method cpu_blas = {.prepare = prepare, .run = run};

#else

const struct method cpu_blas;

#endif
