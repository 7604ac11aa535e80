// Common kernels, each in several sound forms and with typical mistakes, for tolerance.bats.
// BITS is that of the buffers' type: 16 for bf16, 32 or 64.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

enum Form {
    WIDE, // the reference: as PLAIN, in a wider type
    PLAIN,
    PAIRWISE, // sums as a tree, and a map's other formula
    LANES,    // sums backwards in eight parts, and a map's other formula
    // The mistakes.
    COARSE_INPUTS, // rounded to the next lower precision
    LAST_UNDONE,
    HALF_UNDONE,
    BIASED, // by less than an element's tolerance
    OWN_MISTAKE,
    // Those that only a kernel with a sum can make.
    LAST_TERM_DROPPED,
    TERMS_DROPPED, // one in 128
    COARSE_SUM
};

#if BITS == 64
typedef double Stored, Usual;
typedef long double Wide;
constexpr int COARSE_DIGITS = 24, SUM_DIGITS = 24;
constexpr double BIAS = 6e-11;
#else
typedef float Usual;
typedef double Wide;
#if BITS == 32
typedef float Stored;
constexpr int COARSE_DIGITS = 11, SUM_DIGITS = 11;
constexpr double BIAS = 6e-5;
#else
struct Stored {
    uint16_t bits;
    Stored(float value)
    {
        uint32_t word;
        std::memcpy(&word, &value, sizeof word);
        bits = (word + 0x7fff + (word >> 16 & 1)) >> 16;
    }
    operator float() const
    {
        const uint32_t word = uint32_t(bits) << 16;
        float value;
        std::memcpy(&value, &word, sizeof value);
        return value;
    }
};
constexpr int COARSE_DIGITS = 4, SUM_DIGITS = 8;
constexpr double BIAS = 1e-2;
#endif
#endif

template <class T> T rounded(T value, int digits)
{
    int exponent;
    const T fraction = std::frexp(value, &exponent);
    return std::ldexp(std::nearbyint(std::ldexp(fraction, digits)), exponent - digits);
}

template <class T> struct Kernels {
    int form;
    long n, k; // outputs; terms or columns
    const Stored *as, *bs;
    Stored *ys;

    T read(const Stored *from, long i) const
    {
        const T value = Usual(from[i]);
        return form == COARSE_INPUTS ? rounded(value, COARSE_DIGITS) : value;
    }
    T a(long i) const
    {
        return read(as, i);
    }
    T b(long i) const
    {
        return read(bs, i);
    }
    T y(long i) const
    {
        return read(ys, i);
    }
    bool other() const
    {
        return form == PAIRWISE || form == LANES;
    }
    bool errs() const
    {
        return form == OWN_MISTAKE;
    }

    // Stores from + change. Work that is left undone leaves `from`.
    void put(long i, T change, T from = 0) const
    {
        if ((form == LAST_UNDONE && i == n - 1) || (form == HALF_UNDONE && i >= n / 2))
            change = 0;
        ys[i] = Usual(from + (form == BIASED ? change * T(1 + BIAS) : change));
    }

    template <class F> T tree(long first, long end, F term) const
    {
        const long middle = (first + end) / 2;
        return end - first == 1 ? term(first) : tree(first, middle, term) + tree(middle, end, term);
    }

    template <class F> T sum(long count, F term) const
    {
        count -= form == LAST_TERM_DROPPED ? 1 : form == TERMS_DROPPED ? (count + 127) / 128 : 0;
        if (form == PAIRWISE)
            return tree(0, count, term);
        T lanes[8] = {};
        for (long i = 0; i < count; i++) {
            T &lane = lanes[form == LANES ? i % 8 : 0];
            lane += term(form == LANES ? count - 1 - i : i);
            lane = form == COARSE_SUM ? rounded(lane, SUM_DIGITS) : lane;
        }
        return tree(0, 8, [&](long i) { return lanes[i]; });
    }

    template <class F> void map(F of) const
    {
        for (long i = 0; i < n; i++)
            put(i, of(a(i), i));
    }

    template <class F> void update(F change) const
    {
        for (long i = 0; i < n; i++)
            put(i, change(i), Usual(ys[i]));
    }

    // Of a square matrix of n elements.
    T product(long i) const
    {
        const long edge = std::lround(std::sqrt(n)), row = i / edge, column = i % edge;
        return sum(k, [&](long j) {
            return a(row * k + j) * b(errs() ? column * k + j : j * edge + column);
        });
    }

    void scan() const
    {
        const long block = form == PAIRWISE ? 32 : form == LANES ? 1024 : n;
        T before = 0;
        for (long first = 0; first < n; first += block) {
            T own = 0;
            for (long i = first; i < std::min(n, first + block); i++) {
                put(i, before + (errs() ? own : own + a(i)));
                own += a(i);
            }
            before += own;
        }
    }

    void normalise(bool centres) const
    {
        for (long row = 0; row < n; row += k) {
            const T mean = centres ? sum(k, [&](long j) { return a(row + j); }) / k : 0;
            const T squares =
                sum(k, [&](long j) { return (a(row + j) - mean) * (a(row + j) - mean); });
            const T deviation = std::sqrt(squares / (errs() && centres ? k - 1 : k) +
                                          T(errs() && !centres ? 1e-2 : 1e-5));
            for (long i = row; i < row + k; i++)
                put(i, other() ? (a(i) - mean) * (1 / deviation) : (a(i) - mean) / deviation);
        }
    }

    T largest(long row) const
    {
        T most = a(row);
        for (long j = 1; j < k - (errs() ? 1 : 0); j++)
            most = std::max(most, a(row + j));
        return most;
    }

    void softmax() const
    {
        for (long row = 0; row < n; row += k) {
            const T shift = other() ? 0 : largest(row);
            const T total = sum(k, [&](long j) { return std::exp(a(row + j) - shift); });
            for (long i = row; i < row + k; i++)
                put(i, errs() && a(i) < 0 ? 0 : std::exp(a(i) - shift) / total);
        }
    }

    void run(int kernel) const;
};

// In the order of the table in tolerance.bats.
template <class T> void Kernels<T>::run(int kernel) const
{
    using std::exp;
    const auto row_sum = [&](long i, auto term) {
        return sum(k, [&](long j) { return term(i * k + j); });
    };
    switch (kernel) {
    case 0: // 1 / x^3
        return map([&](T x, long) {
            const T r = 1 / x;
            return errs() && std::abs(x) > T(0.01) ? 0 : other() ? r * r * r : 1 / (x * x * x);
        });
    case 1:
        return map([&](T x, long) {
            return errs() && x < T(0.25) ? 0
                   : other()             ? std::exp2(x * T(20 / M_LN2l))
                                         : exp(20 * x);
        });
    case 2: // GELU
        return map([&](T x, long) {
            const T u = std::sqrt(2 / T(M_PIl)) * (x + (errs() ? 0 : T(0.044715L) * x * x * x));
            return other() ? x / (1 + exp(-2 * u)) : x / 2 * (1 + std::tanh(u));
        });
    case 3:
        return map([&](T x, long) {
            return errs()    ? x * x / 2
                   : other() ? 2 * std::sin(x / 2) * std::sin(x / 2)
                             : 1 - std::cos(x);
        });
    case 4: // the logistic function
        return map([&](T x, long) {
            return errs() && x < -3 ? 0 : other() ? (1 + std::tanh(x / 2)) / 2 : 1 / (1 + exp(-x));
        });
    case 5: // softplus
        return map([&](T x, long) {
            const T tail = errs() ? exp(-std::abs(x)) : std::log1p(exp(-std::abs(x)));
            return other() || errs() ? std::max(x, T(0)) + tail : std::log(1 + exp(x));
        });
    case 6:
        return map([&](T x, long i) {
            return errs()    ? std::abs(x) + std::abs(b(i))
                   : other() ? std::hypot(x, b(i))
                             : std::sqrt(x * x + b(i) * b(i));
        });
    case 7: // a polynomial with roots in its range
        return map([&](T x, long) {
            return other() ? (x - T(0.5)) * (x + T(0.25)) * x
                           : ((x - T(0.25)) * x - T(errs() ? 0.12 : 0.125)) * x;
        });
    case 8: // a residual connection
        for (long i = 0; i < n; i++)
            put(i, other() ? b(i) / 64 : b(errs() ? i ^ 1 : i) * T(1.0 / 64), a(i));
        return;
    case 9: // a sum of positive numbers, and one that cancels
    case 10:
        return put(0,
                   sum(k, [&](long j) { return a(errs() ? j & ~1 : j) * (errs() ? T(1.05) : 1); }));
    case 11:
        return put(0, sum(k, [&](long j) { return a(j) * (errs() ? a(j) : b(j)); }));
    case 12: // the 2-norm
        return put(0, std::pow(sum(k, [&](long j) { return a(j) * a(j); }), T(errs() ? 1 : 0.5)));
    case 13:
        return put(0, largest(0));
    case 14: // the variance of each row
        for (long i = 0; i < n; i++) {
            const T mean = row_sum(i, [&](long j) { return a(j); }) / k;
            put(i,
                row_sum(i, [&](long j) { return (a(j) - mean) * (a(j) - mean); }) / (k - errs()));
        }
        return;
    case 15: // log-sum-exp
        for (long i = 0; i < n; i++) {
            const T shift = other() ? 0 : largest(i * k);
            put(i, (errs() ? 0 : shift) +
                       std::log(row_sum(i, [&](long j) { return exp(a(j) - shift); })));
        }
        return;
    case 16: // of positive numbers, and of signed ones
    case 17:
        return scan();
    case 18: // a step of the heat equation
        for (long i = 0; i < n; i++) {
            const T sides = a((i + n - 1) % n) + a((i + 1) % n), rate = T(errs() ? 0.13 : 0.125);
            if (other())
                put(i, ((1 - 2 * rate) * a(i) + rate * sides) - a(i), a(i));
            else
                put(i, rate * (sides - 2 * a(i)), a(i));
        }
        return;
    case 19: // a central difference
        return map([&](T x, long i) {
            const T left = errs() ? x : a((i + n - 1) % n), right = a((i + 1) % n),
                    scale = T(1 / 0.6L);
            return other() ? right * scale - left * scale : (right - left) * scale;
        });
    case 20: // a convolution
        return map([&](T, long i) {
            return sum(k, [&](long j) { return a((i + j) % n) * b(errs() ? k - 1 - j : j); });
        });
    case 21: // a matrix times a vector
        for (long i = 0; i < n; i++)
            put(i, row_sum(i, [&](long j) { return a(j) * b(errs() ? (j + 1) % k : j % k); }));
        return;
    case 22: // a product of signed matrices, and of positive ones
    case 23:
        return map([&](T, long i) { return product(i); });
    case 24: // ReLU of a product
        return map([&](T, long i) { return std::max(T(0), product(i)); });
    case 25:
        return normalise(false);
    case 26:
        return normalise(true);
    case 27:
        return softmax();
    case 28: // a step of gradient descent, as small as the type can show
        return update(
            [&](long i) { return T(BITS == 16 ? 5e-2 : 1e-5) * (errs() ? a(i) : -a(i)); });
    case 29: // weight decay
        return update([&](long i) {
            const T rate = T(BITS == 16 ? 5e-2 : 1e-3) * (errs() ? 2 : 1);
            return other() ? y(i) * (1 - rate) - y(i) : -rate * y(i);
        });
    case 30: // a moving average
        return update([&](long i) {
            const T share = T(errs() ? 0.11L : 0.1L);
            return other() ? (1 - share) * y(i) + share * a(i) - y(i) : share * (a(i) - y(i));
        });
    default: // a small product, added in place; LANES adds each term by itself
        return update([&](long i) {
            const long edge = std::lround(std::sqrt(n));
            T value = y(i);
            for (long j = 0; form == LANES && j < k; j++)
                value += a(i / edge * k + j) * b(j * edge + i % edge) / 64;
            return form == LANES ? value - y(i) : product(i) / 64;
        });
    }
}

void compute(int kernel, int form, long n, long k, const void *a, const void *b, void *y)
{
    const Stored *as = static_cast<const Stored *>(a), *bs = static_cast<const Stored *>(b);
    if (form == WIDE)
        Kernels<Wide>{form, n, k, as, bs, static_cast<Stored *>(y)}.run(kernel);
    else
        Kernels<Usual>{form, n, k, as, bs, static_cast<Stored *>(y)}.run(kernel);
}
