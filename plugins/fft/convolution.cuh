/* Bluestein's and Rader's convolutions, for lengths with a large prime factor. */

/* Where an element of the tile lies during Rader's convolution. */
template <int P, unsigned STRIDE>
INLINE unsigned permuted(const job &own, unsigned index, unsigned r)
{
    constexpr tile t = PASS<P>.tile;
    constexpr unsigned points = t.points, step = t.in_columns ? t.lines : 1;
    const unsigned point = t.in_columns || t.lines == 1 ? index / step : index % points;
    return index - point * step +
           __ldg((const unsigned short *)own.table + point + r * point_step<P, STRIDE>) * step;
}

/* Rader's first point stays outside the convolution. `sum` is that of the others, and gives bin 0.
 * The point is also a part of every other bin, and so goes into `filtered`, the constant term. */
template <int P>
INLINE void take_first_point(const job &own, const place<P> &at, complex sum, complex &filtered)
{
    constexpr pass p = PASS<P>;
    if (!at.exists)
        return;
    const complex point = read(own, at, at.outer * p.source_length * p.inner + at.column, 0);
    const complex total = point + sum;
    complex *bin = (complex *)own.target + at.outer * p.target_length * p.inner + at.column;
    *bin = {total.re, p.pairs ? 0 : total.im};
    if (has_partner(at))
        bin[p.target_length] = {total.im, 0};
    filtered = filtered + point;
}

/* Bluestein's needs the inverse, which is a forward transform with conjugates before and after.
 * Rader's is a correlation, and two forward transforms give that. */
template <int P, unsigned STRIDE, unsigned R>
INLINE void filter(complex (&v)[R], const job &own, unsigned index)
{
    constexpr pass p = PASS<P>;
    const place<P> at = place_of<P>(own, index);
    const pair *gains = (const pair *)own.filter + at.j + at.point * p.across;
    const complex sum = v[0];
#pragma unroll
    for (unsigned r = 0; r < R; r++) {
        const pair gain = __ldg(gains + r * point_step<P, STRIDE> * p.across);
        const complex filtered = v[r] * complex{gain.x, gain.y};
        v[r] = p.permutes ? filtered : conjugate(filtered);
    }
    if (p.permutes && at.point == 0)
        take_first_point(own, at, sum, v[0]);
}

#if CONVOLVES
/* Bluestein: j k = (j^2 + k^2 - (k - j)^2) / 2 makes a transform of any length a convolution. */
extern "C" __global__ void fft_chirp(filter_arguments p)
{
    const convolution &c = p.convolution;
    const number i = (number)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= c.length)
        return;
    const number lag = i < c.bins ? i : c.length - i;
    double sine = 0, cosine = 0;
    if (lag < p.edge)
        sincospi((double)(lag * lag % (2 * p.edge)) / p.edge, &sine, &cosine);
    ((complex *)p.response)[i] = {(real)(cosine / c.length), (real)(sine / c.length)};
    if (lag < p.edge && (i < c.bins || lag >= c.bins))
        ((complex *)p.table)[lag] = {(real)cosine, (real)-sine};
}

/* The axes' lengths are coprime, so a cyclic shift of the line is one along each of them. */
INLINE unsigned place_in_axes(const convolution &c, unsigned point)
{
    unsigned place = 0;
    for (int axis = 2; axis >= 0; axis--)
        if (const unsigned length = c.axes[axis])
            place = place * length + point % length;
    return place;
}

/* Rader: modulo a prime, j k = g^(a + b) where j = g^a and k = g^b. So in the order of these
 * logarithms, the transform of all points but the first is a cyclic correlation. */
extern "C" __global__ void fft_logarithms(filter_arguments p)
{
    const convolution &c = p.convolution;
    const unsigned exponent = blockIdx.x * blockDim.x + threadIdx.x, n = p.edge;
    if (exponent >= c.length)
        return;
    unsigned power = 1;
    for (unsigned bits = exponent, square = c.generator; bits;
         bits /= 2, square = square * square % n)
        power = bits % 2 ? power * square % n : power;
    ((unsigned short *)p.table)[power - 1] = place_in_axes(c, exponent);
    double sine, cosine;
    sincospi(2.0 * power / n, &sine, &cosine);
    ((complex *)p.response)[place_in_axes(c, c.length - exponent)] = {(real)(cosine / c.length),
                                                                      (real)(-sine / c.length)};
}
#endif
