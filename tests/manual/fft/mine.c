#include <math.h>

void transform(int n, int batch, const float *input, float *output)
{
    const double turn = 2 * acos(-1);
    for (long first = 0; first < (long)n * batch; first += n)
        for (long k = 0; k < n; k++) {
            double re = 0, im = 0;
            for (long j = 0; j < n; j++) {
                const double angle = -turn * (double)(j * k % n) / n;
                const float *x = &input[2 * (first + j)];
                re += x[0] * cos(angle) - x[1] * sin(angle);
                im += x[0] * sin(angle) + x[1] * cos(angle);
            }
            output[2 * (first + k)] = (float)re;
            output[2 * (first + k) + 1] = (float)im;
        }
}
