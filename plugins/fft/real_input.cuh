/* The spectra of real data, from those of complex lines that held two real points in each. Bin k of
 * such a line and the conjugate of bin -k give the spectra of its real and its imaginary parts. */

/* Of the element at `index` in the tile, whose rows have ROW points, the one with the opposite
 * frequency along each axis. */
template <int P, unsigned ROW> INLINE unsigned opposite_in_rows(unsigned index)
{
    constexpr unsigned n = PASS<P>.edge, rows = PASS<P>.tile.points / ROW;
    const unsigned k = index % ROW, row = index / ROW, y = row % rows % n, z = row % rows / n;
    return (row - row % rows + (z ? n - z : 0) * n + (y ? n - y : 0)) * ROW + (k ? ROW - k : 0);
}

template <int P> INLINE unsigned opposite(const job &own, unsigned index)
{
    constexpr pass p = PASS<P>;
    constexpr unsigned lines = p.tile.lines, points = p.tile.points;
    if constexpr (p.tile.in_columns) {
        const place<P> at = place_of<P>(own, index);
        const unsigned point = at.j ? points - 1 - at.point : at.point ? points - at.point : 0;
        const bool is_alone = at.j == 0 || at.j == p.across / 2;
        return point * lines + (index + (is_alone ? 0 : lines / 2)) % lines;
    } else {
        return opposite_in_rows<P, p.edge / 2>(index);
    }
}

/* Joins the spectra of the even and the odd points, and stores the result. `v` is of the last
 * stage, and stage S has left all results in shared memory. */
template <int P, int S, unsigned APART, unsigned R>
INLINE void untangle(const complex (&v)[R], const job &own, unsigned index)
{
    constexpr pass p = PASS<P>;
    constexpr unsigned half = p.edge / 2;
    constexpr bool is_along_row = p.tile.in_columns || APART < half;
    constexpr unsigned STEPS = is_along_row ? R : 1;
    constexpr number step = is_along_row ? p.edge / 2 / R : APART / half * (half + 1);
    const place<P> at = place_of<P>(own, index);
    const number first = at.j + at.point * p.across;
    const unsigned k = p.tile.in_columns ? first : at.point % half;
    const number start = p.tile.in_columns ? first : at.point + at.point / half;
    complex *line = (complex *)own.target + at.outer * p.target_length + start;
    if (!at.exists)
        return;
    const complex w = (real)0.5 * times_minus_i(root<1, 2 * STEPS>(k * (real)(1.0 * STEPS / half)));
    const complex *others = memory + padded<P, S>(opposite<P>(own, index + (R - 1) * APART));
#pragma unroll
    for (unsigned r = 0; r < R; r++) {
        const complex b = conjugate(r ? others[padded<P, S>((R - 1 - r) * APART)]
                                      : memory[padded<P, S>(opposite<P>(own, index))]);
        const complex weight = complex{0.5, 0} + turned<2 * STEPS>(w, r % STEPS);
        const complex d = v[r] - b;
        write<P>(line + r * step, {fma(-d.im, weight.im, fma(d.re, weight.re, b.re)),
                                   fma(d.re, weight.im, fma(d.im, weight.re, b.im))});
        if (r % STEPS == 0 && k == 0)
            write<P>(line + r * step + half, b + (real)0.5 * (d - times_minus_i(d)));
    }
}

/* Parts the spectra of two real lines, which stage S has left in shared memory, and stores them. */
template <int P, int S> INLINE void separate(const job &own)
{
    constexpr pass p = PASS<P>;
    constexpr unsigned n = p.edge, bins = n / 2 + 1, points = p.tile.points;
    constexpr unsigned results = p.target_length - p.permutes, count = p.tile.lines * results;
    constexpr unsigned threads = p.tile.threads;
    const auto fetch = [&](unsigned line, unsigned point) {
        const unsigned short *logarithms = (const unsigned short *)own.table;
        const complex value = memory[padded<P, S>(
            line * points + (p.permutes ? __ldg(logarithms + point - 1) : point))];
        return p.unchirps ? conjugate(value) * ((const complex *)own.table)[point] : value;
    };
#pragma unroll
    for (unsigned turn = 0; turn * threads < count; turn++) {
        const unsigned wanted = threadIdx.x + turn * threads;
        const unsigned i = (turn + 1) * threads <= count ? wanted : min(wanted, count - 1);
        const unsigned line = p.tile.lines == 1 ? 0 : i / results;
        const unsigned bin = i - line * results + p.permutes;
        const unsigned point = p.target_length == bins ? bin : bin / bins * n + bin % bins;
        const complex a = fetch(line, point);
        const complex b = conjugate(fetch(
            line, p.target_length == bins ? point ? n - point : 0 : opposite_in_rows<P, n>(point)));
        const place<P> at = place_of<P>(own, line * points);
        complex *to = (complex *)own.target + at.outer * p.target_length + bin;
        if (at.exists && i == wanted)
            write<P>(to, (real)0.5 * (a + b));
        if (at.exists && i == wanted && has_partner(at))
            write<P>(to + p.target_length, (real)0.5 * times_minus_i(a - b));
    }
}
