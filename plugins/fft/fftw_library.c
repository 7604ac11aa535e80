#include "fftw_library.h"

#include "../common/cpu_library.h"

static const struct cpu_library fftw_f32 = {"fftw", "fftwf_the_planner", {FFTW_F32_FILE}};
static const struct cpu_library fftw_f64 = {"fftw", "fftw_the_planner", {FFTW_F64_FILE}};
static const struct cpu_library mkl = {"mkl", MKL_MARK, {MKL_FILES}};

static perflab_status find_library(perflab_case *c, int f64, void **library)
{
    PERFLAB_TRY(open_given(c, "fftw_path", library));
    if (perflab_is(c, "fftw", "mkl"))
        return open_wanted(c, &mkl, "fftw_path", library);
    const struct cpu_library *own = f64 ? &fftw_f64 : &fftw_f32;
    if (perflab_is(c, "fftw", "fftw"))
        return open_wanted(c, own, "fftw_path", library);
    if (*library || find_wanted(c, own, library) || find_wanted(c, &mkl, library))
        return PERFLAB_OK;
    return perflab_decline(c,
                           "FFTW is not installed: %s was not found. Install it (libfftw3-dev, or "
                           "conda-forge's fftw), or MKL (pip install mkl), or set fftw_path",
                           own->files[0]);
}

static void *function_of(void *library, int f64, const char *name)
{
    char whole[64];
    snprintf(whole, sizeof whole, "fftw%s_%s", f64 ? "" : "f", name);
    return symbol_in(library, whole);
}

static perflab_status start_fftw(perflab_case *c, void *library, int f64, struct fftw *fftw)
{
    int (*start_threads)(void) = function_of(library, f64, "init_threads");
    void (*use_threads)(int) = function_of(library, f64, "plan_with_nthreads");
    const char *version = function_of(library, f64, "version");
    if (version)
        perflab_library(c, "FFTW", version);
    else
        name_by_file(c, "FFT", (void *)fftw->plan_guru64_dft);
    if (start_threads && !start_threads())
        return perflab_fail(c, "FFTW could not start its threads");
    if (use_threads)
        use_threads(c->threads);
    else if (c->threads > 1)
        perflab_warn(c, "the library has no threads: set fftw_path to its _omp version");
    fftw->cleanup = function_of(library, f64, start_threads ? "cleanup_threads" : "cleanup");
    return PERFLAB_OK;
}

#define FIND(name) (fftw->name = function_of(library, f64, #name))

perflab_status fftw_open(perflab_case *c, perflab_type type, struct fftw *fftw)
{
    const int f64 = type == PERFLAB_F64;
    void *library = NULL;
    PERFLAB_TRY(find_library(c, f64, &library));
    if (!FIND(plan_guru64_dft) || !FIND(plan_guru64_dft_r2c) || !FIND(execute_dft) ||
        !FIND(execute_dft_r2c) || !FIND(destroy_plan))
        return perflab_decline(c, "the library lacks FFTW's interface in %s, such as %s",
                               f64 ? "f64" : "f32",
                               f64 ? "fftw_plan_guru64_dft" : "fftwf_plan_guru64_dft");
    if (symbol_in(library, MKL_MARK)) {
        start_mkl(c, library);
        return PERFLAB_OK;
    }
    fftw->has_planner =
        FIND(set_timelimit) && FIND(import_wisdom_from_filename) && FIND(export_wisdom_to_filename);
    return start_fftw(c, library, f64, fftw);
}

void fftw_close(const struct fftw *fftw)
{
    if (fftw->cleanup)
        fftw->cleanup();
}
