/* Complex arithmetic, and transforms of a few points in one thread's registers. */

#define INLINE static __device__ __forceinline__

struct __align__(2 * sizeof(real)) complex
{
    real re, im;
};

INLINE complex operator+(complex a, complex b)
{
    return {a.re + b.re, a.im + b.im};
}

INLINE complex operator-(complex a, complex b)
{
    return {a.re - b.re, a.im - b.im};
}

INLINE complex operator*(complex a, complex b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE complex operator*(real a, complex b)
{
    return {a * b.re, a * b.im};
}

INLINE complex conjugate(complex a)
{
    return {a.re, -a.im};
}

INLINE complex times_minus_i(complex a)
{
    return {a.im, -a.re};
}

INLINE void turn_by_half_circles(float angle, float &cosine, float &sine)
{
    sincospif(angle, &sine, &cosine);
}

INLINE void turn_by_half_circles(double angle, double &cosine, double &sine)
{
    sincospi(angle, &sine, &cosine);
}

/* exp(-2 pi i k / N). Arithmetic is cheaper than a table's memory traffic. */
template <number N, class integer> INLINE complex root(integer k)
{
    complex w;
    turn_by_half_circles((real)k * (real)(-2.0 / N), w.re, w.im);
    return w;
}

/* Multiplies v[r] by root(k r). Only the powers of four are computed afresh. */
template <number N, unsigned R, class integer> INLINE void twiddle(complex (&v)[R], integer k)
{
    complex w[R] = {};
    unsigned power = 1;
#pragma unroll
    for (unsigned r = 1; r < R; r++) {
        power = r == 2 * power ? r : power;
        w[r] = r != power         ? w[power] * w[r - power]
               : r == 2 || r == 8 ? w[r / 2] * w[r / 2]
                                  : root<N>(k * r);
        v[r] = v[r] * w[r];
    }
}

/* cos(2 pi k / n) at compile time, by Taylor's series within an eighth of a circle. */
static __device__ constexpr double cosine(int k, int n)
{
    k = (k % n + n) % n;
    if (2 * k > n)
        k = n - k;
    const double sign = 4 * k > n ? -1 : 1;
    const int quarters = 4 * k > n ? 2 * n - 4 * k : 4 * k;
    const bool as_sine = 2 * quarters > n;
    const double x = 1.57079632679489661923 * (as_sine ? n - quarters : quarters) / n;
    double sum = 1;
    for (int term = 20 + as_sine; term > 1; term -= 2)
        sum = 1 - sum * x * x / (term * (term - 1));
    return sign * (as_sine ? x * sum : sum);
}

template <int R> struct fixed_roots {
    complex at[R] = {};
    __device__ constexpr fixed_roots()
    {
        for (int k = 0; k < R; k++)
            at[k] = {(real)cosine(k, R), (real)cosine(4 * k + R, 4 * R)};
    }
};

static __device__ constexpr unsigned first_factor(unsigned radix)
{
    unsigned factor = radix > 4 && radix % 4 == 0 ? 4 : 2;
    while (factor < radix && radix % factor != 0)
        factor++;
    return factor;
}

/* Opposite points share their cosines and sines, which halves the work. */
template <unsigned R> INLINE void odd_butterfly(complex (&v)[R])
{
    constexpr fixed_roots<R> w;
    const complex first = v[0];
    complex sums[R / 2 + 1], differences[R / 2 + 1];
#pragma unroll
    for (unsigned j = 1; j <= R / 2; j++) {
        sums[j] = v[j] + v[R - j];
        differences[j] = v[j] - v[R - j];
        v[0] = v[0] + sums[j];
    }
#pragma unroll
    for (unsigned k = 1; k <= R / 2; k++) {
        complex even = first + w.at[k].re * sums[1], odd = w.at[k].im * differences[1];
#pragma unroll
        for (unsigned j = 2; j <= R / 2; j++) {
            even = even + w.at[j * k % R].re * sums[j];
            odd = odd + w.at[j * k % R].im * differences[j];
        }
        v[k] = even - times_minus_i(odd);
        v[R - k] = even + times_minus_i(odd);
    }
}

template <unsigned R> INLINE void butterfly(complex (&v)[R])
{
    constexpr unsigned A = first_factor(R), B = R / A;
    if constexpr (R == 2) {
        const complex sum = v[0] + v[1];
        v[1] = v[0] - v[1];
        v[0] = sum;
    } else if constexpr (B == 1) {
        odd_butterfly(v);
    } else if constexpr (B > 1) {
        constexpr fixed_roots<R> w;
        complex middle[A][B];
#pragma unroll
        for (unsigned b = 0; b < B; b++) {
            complex column[A];
#pragma unroll
            for (unsigned a = 0; a < A; a++)
                column[a] = v[a * B + b];
            butterfly(column);
#pragma unroll
            for (unsigned a = 0; a < A; a++)
                middle[a][b] = a * b == 0       ? column[a]
                               : 4 * a * b == R ? times_minus_i(column[a])
                                                : column[a] * w.at[a * b];
        }
#pragma unroll
        for (unsigned a = 0; a < A; a++) {
            butterfly(middle[a]);
#pragma unroll
            for (unsigned b = 0; b < B; b++)
                v[b * A + a] = middle[a][b];
        }
    }
}
