#include <math.h>
#include <stddef.h>

/* Overwrites the lower triangle of a positive definite matrix with its Cholesky factor. */
void cholesky(int n, double *a)
{
    for (size_t i = 0; i < (size_t)n; i++) {
        for (size_t j = 0; j <= i; j++) {
            double rest = a[i * n + j];
            for (size_t k = 0; k < j; k++)
                rest -= a[i * n + k] * a[j * n + k];
            a[i * n + j] = j < i ? rest / a[j * n + j] : sqrt(rest);
        }
    }
}
