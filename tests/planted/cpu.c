/* Kernels with one flaw each, and twins without it. A comment on its line names each flaw. */
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

// clang-format off
static inline float cubic(float x)
{
    return ((0.3F * x + 0.2F) * x + 0.5F) * x + 1;
}

void memory(long n, const float *x, float *y)
{
    for (long i = 0; i < n; i++)
        y[i] = 2 * x[i]; /* memory */
}

void arithmetic(long n, const float *x, float *y)
{
    for (long i = 0; i < n; i++) {
        float sum = 0;
#pragma GCC unroll 8
        for (int k = 1; k <= 8; k++)
            sum += (((x[i] * (float)k + 1) * x[i] + 2) * x[i] + 3) * x[i]; /* arithmetic */
        y[i] = sum;
    }
}

void scalar(long n, const float *x, float *y)
{
    for (long i = 0; i < n; i++) {
        y[i] = ((0.3F * x[i] + 0.2F) * x[i] + 0.5F) * x[i] + 1; /* scalar */
        __asm__ volatile("");
    }
}

void scalar_fixed(long n, const float *x, float *y)
{
    for (long i = 0; i < n; i++)
        y[i] = cubic(x[i]);
}

void strided(long n, const float *x, float *y)
{
    for (long column = 0; column < 1024; column++)
        for (long i = column; i < n; i += 1024)
            y[i] = 2 * x[i]; /* strided */
}

void product(long n, const float *a, const float *b, float *c)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) {
            float sum = 0;
            for (long k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j]; /* strided: product */
            c[i * n + j] = sum;
        }
}

void product_fixed(long n, const float *a, const float *b, float *restrict c)
{
    for (long i = 0; i < n; i++) {
        for (long j = 0; j < n; j++)
            c[i * n + j] = 0;
        for (long k = 0; k < n; k++)
            for (long j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

void dependency(long n, const float *x, float *total)
{
    float sum = 0;
    for (long i = 0; i < n; i++)
        sum += x[i]; /* dependency */
    *total = sum;
}

void dependency_fixed(long n, const float *x, float *total)
{
    float sums[64] = {0};
    for (long i = 0; i < n; i += 64)
        for (int k = 0; k < 64; k++)
            sums[k] += x[i + k];
    *total = 0;
    for (int k = 0; k < 64; k++)
        *total += sums[k];
}

void branches(long n, const float *x, float *y)
{
    for (long i = 0; i < n; i++) {
        if (x[i] > 0) { /* branches */
            __asm__ volatile("");
            y[i] = 2 * x[i];
        } else {
            y[i] = x[i];
        }
    }
}

void branches_fixed(long n, const float *x, float *y)
{
    for (long i = 0; i < n; i++)
        y[i] = x[i] * (x[i] > 0 ? 2.F : 1.F);
}

void division(long n, long divisor, const float *x, float *y)
{
    for (long i = 0; i < n; i++)
        y[i] = x[i] + (float)(i % divisor); /* slow-instruction: division */
}

void division_fixed(long n, long divisor, const float *x, float *y)
{
    for (int i = 0; i < (int)n; i++)
        y[i] = x[i] + (float)(i & (int)(divisor - 1));
}

void power(long n, float exponent, const float *x, float *y)
{
    for (long i = 0; i < n; i++)
        y[i] = powf(fabsf(x[i]), exponent); /* slow-instruction: power */
}

void power_fixed(long n, float exponent, const float *x, float *y)
{
    (void)exponent;
    for (long i = 0; i < n; i++)
        y[i] = x[i] * x[i];
}

/* Its twin has a scale that keeps the numbers normal. */
void denormals(long n, float scale, const float *x, float *y)
{
    for (long i = 0; i < n; i++)
        y[i] = x[i] + sqrtf(fabsf(x[i] * scale)) * scale * scale * scale; /* denormals */
}

void page_faults(long n, const float *x, float *y)
{
    const size_t bytes = (size_t)n * sizeof *x;
    float *half = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long i = 0; i < n; i++)
        half[i] = x[i] / 2; /* page-faults */
    for (long i = 0; i < n; i++)
        y[i] = 4 * half[i];
    munmap(half, bytes);
}

void page_faults_fixed(long n, const float *x, float *half, float *y)
{
    for (long i = 0; i < n; i++)
        half[i] = x[i] / 2;
    for (long i = 0; i < n; i++)
        y[i] = 4 * half[i];
}

/* Its twin has the threads' counts far apart. */
void false_sharing(long n, long apart, const float *x, float *total)
{
    static _Alignas(128) volatile int counts[1024 * 64];
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        counts[thread * apart] = counts[thread * apart + 1] = 0;
#pragma omp parallel
    {
        volatile int *own = &counts[omp_get_thread_num() * apart];
#pragma omp for
        for (long i = 0; i < n; i++)
            own[x[i] > 0] += 1; /* contention: false sharing */
    }
    *total = 0;
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        *total += (float)counts[thread * apart + 1];
}

void locks(long n, const float *x, float *total)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int count = 0;
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        pthread_mutex_lock(&lock), count += x[i] > 0, pthread_mutex_unlock(&lock); /* contention: locks */
    }
    *total = (float)count;
}

void locks_fixed(long n, const float *x, float *total)
{
    int count = 0;
#pragma omp parallel for reduction(+ : count)
    for (long i = 0; i < n; i++)
        count += x[i] > 0;
    *total = (float)count;
}

/* Only the first rows have much work. Its twin hands them out in small pieces. */
void imbalance(long n, long piece, const float *x, float *y)
{
#pragma omp parallel for schedule(static, piece)
    for (long row = 0; row < n / 1024; row++)
        for (int round = 0; round < (row < n / 4096 ? 200 : 1); round++)
            for (long i = row * 1024; i < (row + 1) * 1024; i++)
                y[i] = ((0.3F * x[i] + 0.2F) * x[i] + 0.5F) * x[i] + (float)round; /* imbalance */
}

/* Its twin runs the first loop in parallel too. */
void serial(long n, int is_parallel, const float *x, float *y)
{
    if (is_parallel) {
#pragma omp parallel for
        for (long row = 0; row < n; row += 1024)
            for (int round = 0; round < 60; round++)
                for (long i = row; i < row + 1024; i++)
                    y[i] = cubic(x[i]) + (float)round;
    } else {
        for (long row = 0; row < n; row += 1024)
            for (int round = 0; round < 60; round++)
                for (long i = row; i < row + 1024; i++)
                    y[i] = ((0.3F * x[i] + 0.2F) * x[i] + 0.5F) * x[i] + 1 + (float)round; /* serial */
    }
#pragma omp parallel for
    for (long row = 0; row < n; row += 1024)
        for (int round = 0; round < 20; round++)
            for (long i = row; i < row + 1024; i++)
                y[i] = 0.5F * y[i] + cubic(x[i]);
}
