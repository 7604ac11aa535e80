/* Prints the seconds that one N x N transform in f64 takes FFTW in a plain loop. */
#include "plain_loop.h"

#ifdef HAVE_FFTW
#include <fftw3.h>
#include <string.h>

static void transform(const void *plan)
{
    fftw_execute(*(const fftw_plan *)plan);
}

int main(int argc, char **argv)
{
    if (argc < 4 || (strcmp(argv[1], "c2c") != 0 && strcmp(argv[1], "r2c") != 0) ||
        !small_count(argv[2]) || !small_count(argv[3])) {
        fputs("usage: plain_fft c2c|r2c N THREADS [WISDOM]...\n", stderr);
        return 2;
    }
    const int n = small_count(argv[2]);
    const size_t count = 2 * (size_t)n * n;
    fftw_init_threads();
    fftw_plan_with_nthreads(small_count(argv[3]));
    for (int i = 4; i < argc; i++)
        fftw_import_wisdom_from_filename(argv[i]);

    void *input = random_array(count, sizeof(double)),
         *output = random_array(count, sizeof(double));
    fftw_plan plan = strcmp(argv[1], "r2c") == 0
                         ? fftw_plan_dft_r2c_2d(n, n, input, output, FFTW_MEASURE)
                         : fftw_plan_dft_2d(n, n, input, output, FFTW_FORWARD, FFTW_MEASURE);
    for (size_t i = 0; i < count; i++) /* planning may have left zeros */
        ((double *)input)[i] = 2 * drand48() - 1;
    print_median(transform, &plan);
    fftw_destroy_plan(plan);
    fftw_cleanup_threads();
    free(input);
    free(output);
    return 0;
}
#else
int main(void)
{
    fputs("built without FFTW\n", stderr);
    return EXIT_UNAVAILABLE;
}
#endif
