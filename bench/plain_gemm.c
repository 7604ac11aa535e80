/* Prints the seconds that one CBLAS product takes in a plain loop. */
#include "plain_loop.h"

#ifdef HAVE_CBLAS
#include <cblas.h>
#include <string.h>

struct product {
    int n;
    void *a, *b, *c;
};

static void multiply_f32(const void *argument)
{
    const struct product *p = argument;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, p->n, p->n, p->n, 1, p->a, p->n, p->b,
                p->n, 0, p->c, p->n);
}

static void multiply_f64(const void *argument)
{
    const struct product *p = argument;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, p->n, p->n, p->n, 1, p->a, p->n, p->b,
                p->n, 0, p->c, p->n);
}

int main(int argc, char **argv)
{
    if (argc != 4 || (strcmp(argv[1], "f32") != 0 && strcmp(argv[1], "f64") != 0) ||
        !small_count(argv[2]) || !small_count(argv[3])) {
        fputs("usage: plain_gemm f32|f64 N THREADS\n", stderr);
        return 2;
    }
    const size_t size = strcmp(argv[1], "f64") == 0 ? sizeof(double) : sizeof(float);
    const size_t n = small_count(argv[2]);
#ifdef HAVE_OPENBLAS_GET_CONFIG
    openblas_set_num_threads(small_count(argv[3]));
#endif
    const struct product product = {n, random_array(n * n, size), random_array(n * n, size),
                                    random_array(n * n, size)};
    print_median(size == sizeof(double) ? multiply_f64 : multiply_f32, &product);
    free(product.a);
    free(product.b);
    free(product.c);
    return 0;
}
#else
int main(void)
{
    fputs("built without a CBLAS\n", stderr);
    return EXIT_UNAVAILABLE;
}
#endif
