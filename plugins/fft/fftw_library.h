/* A library with FFTW's interface, chosen at run time. What perflab calls is declared here, so that
 * MKL serves where there is no fftw3.h. */
#ifndef FFT_FFTW_LIBRARY_H
#define FFT_FFTW_LIBRARY_H

#include <perflab/plugin.h>

/* FFTW has a library for each precision, and that with its threads brings the rest. */
#define FFTW_F32_FILE "libfftw3f_omp.so.3"
#define FFTW_F64_FILE "libfftw3_omp.so.3"

enum {
    FFTW_FORWARD = -1,
    FFTW_MEASURE = 0,
    FFTW_ESTIMATE = 1 << 6,
    FFTW_WISDOM_ONLY = 1 << 21
};

struct fftw_axis {
    ptrdiff_t length, input_stride, output_stride;
};

/* The functions of one precision, by FFTW's names. */
struct fftw {
    void *(*plan_guru64_dft)(int rank, const struct fftw_axis *axes, int batch_rank,
                             const struct fftw_axis *batch, void *input, void *output, int sign,
                             unsigned flags);
    void *(*plan_guru64_dft_r2c)(int rank, const struct fftw_axis *axes, int batch_rank,
                                 const struct fftw_axis *batch, void *input, void *output,
                                 unsigned flags);
    void (*execute_dft)(void *plan, void *input, void *output);
    void (*execute_dft_r2c)(void *plan, void *input, void *output);
    void (*destroy_plan)(void *plan);
    void (*cleanup)(void); /* or NULL */

    /* In MKL these three do nothing. */
    int has_planner;
    void (*set_timelimit)(double seconds);
    int (*import_wisdom_from_filename)(const char *path);
    int (*export_wisdom_to_filename)(const char *path);
};

/* Opens what `fftw` and `fftw_path` ask for, and gives it the case's threads. */
perflab_status fftw_open(perflab_case *c, perflab_type type, struct fftw *fftw);
/* That also forgets all wisdom, so the next case starts cold. */
void fftw_close(const struct fftw *fftw);

#endif
