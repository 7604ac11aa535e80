/* How a tile is loaded and stored. */

extern __shared__ complex memory[];

static __device__ constexpr pass planned(int index)
{
    constexpr pass passes[] = {PASSES};
    return passes[index];
}

template <int P> constexpr pass PASS = planned(P);

/* A block's part in a pass. */
struct job {
    const void *source;
    void *target;
    const void *table, *filter;
    unsigned tile;
};

template <bool IS_LARGE> struct integer_for {
    typedef unsigned type;
};

template <> struct integer_for<true> {
    typedef number type;
};

template <int P> using line_number = typename integer_for<(PASS<P>.lines >> 30) != 0>::type;
template <int P> constexpr unsigned tile_lines = PASS<P>.tile.lines << PASS<P>.pairs;
template <int P> constexpr unsigned tiles = (PASS<P>.lines - 1) / tile_lines<P> + 1;

template <int P> INLINE line_number<P> first_line(unsigned tile)
{
    return line_number<P>{tile} * tile_lines<P>;
}

/* Where an element of the block's tile belongs. */
template <int P> struct place {
    line_number<P> outer, j, column;
    unsigned point;
    bool exists; /* the last tile is filled up with copies */
};

/* Untangling needs columns j and across - j together, so the two halves of a tile have those.
 * Columns 0 and across / 2 need only themselves, and make the first pair. */
template <int P> INLINE place<P> paired_column(line_number<P> first, unsigned line, unsigned point)
{
    constexpr line_number<P> all = PASS<P>.lines / 2, half = PASS<P>.across / 2;
    constexpr unsigned in_tile = PASS<P>.tile.lines / 2;
    const line_number<P> wanted = first / 2 + line % in_tile;
    const bool exists = all % in_tile == 0 || wanted < all;
    const line_number<P> couple = exists ? wanted : all - 1, j = couple % half;
    return {couple / half, line < in_tile ? j : j ? 2 * half - j : half, 0, point, exists};
}

/* Rows whose LENGTH in memory is that in the tile are one run, which spares many registers. */
template <int P, number LENGTH = 0> INLINE place<P> place_of(const job &own, unsigned index)
{
    constexpr pass p = PASS<P>;
    constexpr unsigned lines = p.tile.lines, points = p.tile.points;
    constexpr line_number<P> all = p.lines, inner = p.inner, across = p.across;
    const line_number<P> first = first_line<P>(own.tile);
    const unsigned line = lines == 1 ? 0 : p.tile.in_columns ? index % lines : index / points;
    const unsigned point = lines == 1 ? index : p.tile.in_columns ? index / lines : index % points;
    if constexpr (p.tile.in_columns && p.untangles) {
        return paired_column<P>(first, line, point);
    } else if constexpr (!p.tile.in_columns && !p.pairs && LENGTH == points) {
        constexpr unsigned last_elements = all % lines * points;
        const bool exists = !last_elements || first < all / lines * lines || index < last_elements;
        return {first, 0, 0, exists ? index : 0, exists};
    } else if constexpr (inner % lines == 0 && !p.pairs) {
        return {first / (inner * across), first / inner % across, first % inner + line, point,
                true};
    } else {
        const line_number<P> wanted = first + (line << p.pairs);
        const bool exists = all % tile_lines<P> == 0 || wanted < all;
        const line_number<P> at = exists ? wanted : all - 1;
        return {at / (inner * across), at / inner % across, at % inner, point, exists};
    }
}

/* Whether a real line has another after it, to be its imaginary part. */
template <int P> INLINE bool has_partner(const place<P> &at)
{
    return PASS<P>.pairs && (PASS<P>.lines % 2 == 0 || at.outer + 1 < PASS<P>.lines);
}

/* What another multiprocessor has just written must not come from this one's L1 cache. A few
 * columns are read with the rest of their cache lines, which the next blocks need. */
template <int P>
INLINE complex read(const job &own, const place<P> &at, number start, number offset)
{
    constexpr pass p = PASS<P>;
    constexpr bool is_narrow =
        p.tile.in_columns && p.tile.lines * sizeof(complex) < CACHE_LINE_BYTES;
    if constexpr (p.real_source) {
        const real *from = (const real *)own.source + start + offset;
        const auto get = [](const real *point) { return PASS<P>.streams ? __ldcs(point) : *point; };
        return {get(from), has_partner(at) ? get(from + p.source_length) : 0};
    } else {
        const pair *from = (const pair *)own.source + start + offset;
        const pair value = p.follows   ? __ldcg(from)
                           : p.streams ? __ldcs(from)
                           : is_narrow ? load_with_line(from)
                                       : *from;
        return {value.x, value.y};
    }
}

/* The results of two joined passes must not push what lies between them out of the L2 cache. */
template <int P> INLINE void write(complex *to, complex value)
{
    if constexpr (PASS<P>.follows && !PASS<P>.cluster)
        __stcs((pair *)to, pair{value.re, value.im});
    else
        *to = value;
}

/* Elements STRIDE apart in the tile are this many points apart in their line. */
template <int P, unsigned STRIDE>
constexpr unsigned point_step = PASS<P>.tile.in_columns ? STRIDE / PASS<P>.tile.lines : STRIDE;

template <int P, unsigned STRIDE, unsigned R>
INLINE void load(complex (&v)[R], const job &own, unsigned index)
{
    constexpr pass p = PASS<P>;
    constexpr number step = point_step<P, STRIDE> * p.across;
    const place<P> at = place_of<P, p.source_length>(own, index);
    const number first = at.j + at.point * p.across + p.permutes;
    const number start = (at.outer * p.source_length + first) * p.inner + at.column;
#pragma unroll
    for (unsigned r = 0; r < R; r++) {
        v[r] = {};
        if (p.chirps && (r * step >= p.source_length || first >= p.source_length - r * step))
            continue;
        v[r] = read(own, at, start, r * step * p.inner);
        if (p.chirps)
            v[r] = v[r] * ((const complex *)own.table + first)[r * step];
    }
}

/* In a cluster, the last element of a block's shared memory counts what it has been sent. */
template <int P> INLINE number *received_bytes()
{
    return (number *)(memory + PASS<P>.tile.shared_bytes / sizeof(complex) - 1);
}

/* In a cluster, the first pass's line is the second's point, and its result the second's column. */
template <int P> INLINE void hand_over(const place<P> &at, unsigned column, complex value)
{
    constexpr pass next = PASS<P + 1>;
    constexpr unsigned lines = next.tile.lines, points = next.tile.points, half = lines / 2;
    constexpr unsigned across = next.across;
    const unsigned point = PASS<P>.tile.in_columns ? at.j : at.outer % points;
    unsigned rank = column / lines, line = column % lines;
    if constexpr (next.untangles) {
        const bool is_upper = column >= across / 2;
        const unsigned couple = !is_upper ? column : column == across / 2 ? 0 : across - column;
        rank = couple / half;
        line = couple % half + is_upper * half;
    }
    send(rank, memory, point * lines + line, value, received_bytes<P>());
}

template <int P, unsigned STRIDE, unsigned R>
INLINE void store(const complex (&v)[R], const job &own, unsigned index)
{
    constexpr pass p = PASS<P>;
    constexpr line_number<P> done = p.target_done;
    constexpr number step = point_step<P, STRIDE> * p.target_done;
    constexpr bool is_cut = p.mirrors || p.target_length < p.across * p.kept;
    constexpr bool sends = p.cluster && p.leads;
    constexpr number LENGTH = sends ? 0 : p.target_length;
    const place<P> at = place_of<P, LENGTH>(own, index);
    const number first = (at.j / done * p.kept + at.point) * done + at.j % done + p.permutes;
    complex *axis = (complex *)own.target + at.outer * p.target_length * p.inner + at.column;
    if (!at.exists)
        return;
#pragma unroll
    for (unsigned r = 0; r < R; r++) {
        const number bin = first + r * step;
        if (p.kept < p.tile.points && at.point + r * point_step<P, STRIDE> >= p.kept)
            continue;
        if constexpr (sends)
            hand_over(at, at.point + r * point_step<P, STRIDE>, v[r]);
        else if (!is_cut || bin < p.target_length)
            write<P>(axis + bin * p.inner,
                     p.unchirps ? conjugate(v[r]) * ((const complex *)own.table)[bin] : v[r]);
        else if (p.mirrors && at.j > 0 && 2 * at.j < done)
            write<P>(axis + (p.edge - bin) * p.inner, conjugate(v[r]));
    }
}

/* Where stage S leaves an element. The plan's periods make this additive over a butterfly. */
template <int P, int S> INLINE unsigned padded(unsigned index)
{
    constexpr stage s = PASS<P>.tile.stages[S];
    return index + index / (unsigned)s.period * (unsigned)s.padding;
}

/* Asks the L2 cache for a later block's rows, so that memory is busy while blocks compute. */
template <int P> INLINE void prefetch_rows(const void *source, unsigned tile)
{
    constexpr pass p = PASS<P>;
    constexpr unsigned element = p.real_source ? sizeof(real) : sizeof(complex);
    constexpr unsigned bytes = tile_lines<P> * p.source_length * element;
    const char *start =
        (const char *)source + number{tile} * bytes + threadIdx.x * CACHE_LINE_BYTES;
    if (tile >= p.lines / tile_lines<P>)
        return;
#pragma unroll
    for (unsigned offset = 0; offset < bytes; offset += p.tile.threads * CACHE_LINE_BYTES)
        if (offset + threadIdx.x * CACHE_LINE_BYTES < bytes)
            prefetch_to_l2(start + offset);
}
