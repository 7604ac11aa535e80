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

constexpr double TAU = 6.28318530717958647693;

static __device__ constexpr double taylor_term(double x, int power)
{
    return power ? taylor_term(x, power - 1) * x / power : 1;
}

/* The sum of Taylor's terms from the POWERth on, in steps of two, over x^POWER. */
template <unsigned K, unsigned N, int POWER> INLINE real series(real square)
{
    constexpr double negligible = sizeof(real) == 4 ? 0x1p-27 : 0x1p-56;
    constexpr double term = taylor_term(TAU * K / N, POWER);
    constexpr real coefficient = POWER & 2 ? -term : term;
    if constexpr (taylor_term(TAU * K / N, POWER + 2) < negligible)
        return coefficient;
    else
        return fma(series<K, N, POWER + 2>(square), square, coefficient);
}

/* exp(-2 pi i x K / N), for x up to 1. Arithmetic is cheaper than a table's memory traffic, and
 * most angles are so small that they need no reduction and only a few terms. */
template <unsigned K, unsigned N> INLINE complex root(real x)
{
    complex w;
    if constexpr (4 * K <= N) {
        w = {series<K, N, 0>(x * x), -x * series<K, N, 1>(x * x)};
    } else if constexpr (2 * K <= N) {
        w = times_minus_i(root<1, 4>(fma(x, (real)(4.0 * K / N), (real)-1)));
    } else {
        turn_by_half_circles(x * (real)(-2.0 * K / N), w.re, w.im);
    }
    return w;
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

/* a exp(-2 pi i k / N), for a k that is known when the loops are unrolled. */
template <unsigned N> INLINE complex turned(complex a, unsigned k)
{
    constexpr fixed_roots<N> w;
    const unsigned quarters = N % 4 == 0 ? 4 * k / N : 0, rest = k - quarters * (N / 4);
    a = rest ? a * w.at[rest] : a;
    a = quarters & 1 ? times_minus_i(a) : a;
    return quarters & 2 ? complex{-a.re, -a.im} : a;
}

static __device__ constexpr unsigned largest_prime_factor(unsigned n)
{
    for (unsigned factor = 2; factor < n; factor++)
        if (n % factor == 0)
            return largest_prime_factor(n / factor);
    return n;
}

/* Sets a and b to a + w b and a - w b, in six operations. */
INLINE void add_and_subtract(complex &a, complex &b, complex w)
{
    const complex sum = {fma(-w.im, b.im, fma(w.re, b.re, a.re)),
                         fma(w.im, b.re, fma(w.re, b.im, a.im))};
    b = {fma((real)2, a.re, -sum.re), fma((real)2, a.im, -sum.im)};
    a = sum;
}

INLINE void add_and_subtract(complex &a, complex &b)
{
    const complex sum = a + b;
    b = a - b;
    a = sum;
}

/* Opposite points share their cosines and sines, which halves the work. So v[j] is given as the
 * sum of points j and R - j, and v[R - j] as their difference. */
template <unsigned R> INLINE void odd_butterfly(complex (&v)[R])
{
    constexpr fixed_roots<R> w;
    complex result[R] = {v[0]};
#pragma unroll
    for (unsigned k = 1; k <= R / 2; k++) {
        complex even = v[0] + w.at[k].re * v[1], odd = v[R - 1];
#pragma unroll
        for (unsigned j = 2; j <= R / 2; j++) {
            even = even + w.at[j * k % R].re * v[j];
            odd = odd + w.at[j * k % R].im / w.at[k].im * v[R - j];
        }
        result[0] = result[0] + v[k];
        result[k] = even + -w.at[k].im * times_minus_i(odd);
        result[R - k] = even + w.at[k].im * times_minus_i(odd);
    }
#pragma unroll
    for (unsigned k = 0; k < R; k++)
        v[k] = result[k];
}

/* w[a] = root<a, N>(x). Only the powers of four are computed afresh. */
template <unsigned N, unsigned A, unsigned POWER = 1> INLINE void powers(complex (&w)[A], real x)
{
    if constexpr (POWER < A) {
        if constexpr (POWER == 2 || POWER == 8)
            w[POWER] = w[POWER / 2] * w[POWER / 2];
        else
            w[POWER] = root<POWER, N>(x);
#pragma unroll
        for (unsigned a = POWER + 1; a < 2 * POWER && a < A; a++)
            w[a] = w[POWER] * w[a - POWER];
        powers<N, A, 2 * POWER>(w, x);
    }
}

/* v[k] becomes the sum of v[r] exp(-2 pi i r (k + shift) / R). The shift, from 0 to 1, stands for a
 * stage's twiddles. Merged into those between the prime factors of R, they cost little. */
template <bool IS_SHIFTED, unsigned DONE = 1, unsigned R>
INLINE void butterfly(complex (&v)[R], real shift = 0)
{
    if constexpr (DONE < R) {
        constexpr unsigned A = largest_prime_factor(R / DONE), N = DONE * A;
        complex w[A] = {}, result[R];
        if constexpr (IS_SHIFTED)
            powers<N>(w, shift);
#pragma unroll
        for (unsigned b = 0; b < R / A; b++) {
            const unsigned k = b % DONE;
            complex column[A] = {v[b]};
#pragma unroll
            for (unsigned a = A / 2 + 1 - (A == 2); a < A; a++) {
                const unsigned partner = A == 2 ? 0 : A - a;
                column[partner] = v[b + partner * (R / A)];
                column[a] = v[b + a * (R / A)];
                if (partner)
                    column[partner] = IS_SHIFTED
                                          ? column[partner] * turned<N>(w[partner], partner * k)
                                          : turned<N>(column[partner], partner * k);
                if (IS_SHIFTED || 4 * a * k % N != 0) {
                    constexpr fixed_roots<N> fixed;
                    add_and_subtract(column[partner], column[a],
                                     IS_SHIFTED ? turned<N>(w[a], a * k) : fixed.at[a * k]);
                } else {
                    column[a] = turned<N>(column[a], a * k);
                    add_and_subtract(column[partner], column[a]);
                }
            }
            if constexpr (A > 2)
                odd_butterfly(column);
#pragma unroll
            for (unsigned a = 0; a < A; a++)
                result[(b - k) * A + k + a * DONE] = column[a];
        }
#pragma unroll
        for (unsigned r = 0; r < R; r++)
            v[r] = result[r];
        butterfly<IS_SHIFTED, N>(v, shift);
    }
}
