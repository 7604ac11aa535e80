#include "blas_threads.h"

#include <sched.h>
#include <strings.h>

#define OPENBLAS_MARK "openblas_get_config"
#define BLIS_MARK "bli_info_get_version_str"

enum {
    OPENBLAS_ON_OPENMP = 2
};

const struct cpu_library known_blas[] = {
    {"openblas", OPENBLAS_MARK, {OPENBLAS_FILE, "libopenblas.so"}},
    {"blis", BLIS_MARK, {"libblis.so.4", "libblis-mt.so", "libblis.so.5", "libblis.so"}},
    {"mkl", MKL_MARK, {MKL_FILES}},
    {0},
};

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

static void describe_openblas(perflab_case *c, const char *config, const char *kernels)
{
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

static void warn_of_threads(perflab_case *c, const char *name, int threads)
{
    if (threads < c->threads)
        perflab_warn(c, "this build of %s uses only %d of the %d threads", name, threads,
                     c->threads);
}

static void start_openblas(perflab_case *c, void *library)
{
    const char *(*config)(void) = symbol_in(library, OPENBLAS_MARK);
    const char *(*kernels)(void) = symbol_in(library, "openblas_get_corename");
    void (*set_threads)(int) = symbol_in(library, "openblas_set_num_threads");
    int (*get_threads)(void) = symbol_in(library, "openblas_get_num_threads");
    int (*threading)(void) = symbol_in(library, "openblas_get_parallel");
    /* Only the build on POSIX threads has it. */
    int (*pin)(int, size_t, cpu_set_t *) = symbol_in(library, "openblas_setaffinity");
    describe_openblas(c, config(), kernels ? kernels() : "its own");
    if (set_threads)
        set_threads(c->threads);
    const int given = get_threads ? get_threads() : 1;
    const int threads = given < c->threads ? given : c->threads;
    warn_of_threads(c, "OpenBLAS", threads);
    c->uses_openmp = threading && threading() == OPENBLAS_ON_OPENMP && shares_openmp(library);
    /* OpenBLAS numbers the calling thread last, and that one takes the first processor. */
    for (int i = 0; pin && !c->uses_openmp && i < threads; i++) {
        cpu_set_t mask;
        CPU_ZERO(&mask);
        CPU_SET(c->cpus[(i + 1) % threads], &mask);
        pin(i, sizeof mask, &mask);
    }
}

/* Its integers are of 32 or 64 bits; in a register, either reads rightly as these. */
static void start_blis(perflab_case *c, void *library)
{
    const char *(*release)(void) = symbol_in(library, BLIS_MARK);
    void (*start)(void) = symbol_in(library, "bli_init");
    int (*kernels)(void) = symbol_in(library, "bli_arch_query_id");
    const char *(*name_of)(int) = symbol_in(library, "bli_arch_string");
    void (*set_threads)(int64_t) = symbol_in(library, "bli_thread_set_num_threads");
    int (*has_threads)(void) = symbol_in(library, "bli_info_get_enable_threading");
    if (start)
        start();
    char version[128];
    snprintf(version, sizeof version, "%s, %s kernels", release(),
             kernels && name_of ? name_of(kernels()) : "its own");
    perflab_library(c, "BLIS", version);
    if (set_threads && has_threads && has_threads())
        set_threads(c->threads);
    else
        warn_of_threads(c, "BLIS", 1);
    c->uses_openmp = shares_openmp(library);
}

void start_blas(perflab_case *c, void *library, void *gemm)
{
    if (symbol_in(library, MKL_MARK)) {
        start_mkl(c, library);
    } else if (symbol_in(library, BLIS_MARK)) {
        start_blis(c, library);
    } else if (symbol_in(library, OPENBLAS_MARK)) {
        start_openblas(c, library);
    } else {
        name_by_file(c, "BLAS", gemm);
        c->uses_openmp = shares_openmp(library);
        if (!c->uses_openmp)
            perflab_warn(c,
                         "this CBLAS is confined to %d processors but chooses its own thread count",
                         c->threads);
    }
}
