/* gpu/tuned: a kernel for each pass of a plan. The prelude defines real, pair, PASSES and
 * EACH_PASS. */
#include "passes.h"

#include "butterfly.cuh"

static __device__ constexpr pass planned(int index)
{
    constexpr pass passes[] = {PASSES};
    return passes[index];
}

template <int P> constexpr number tiles = (planned(P).lines - 1) / planned(P).tile.lines + 1;

/* After the lead, the tiles of passes P and P + 1 alternate in proportion to their counts. */
template <int P> INLINE unsigned second_tiles_before(unsigned block)
{
    constexpr unsigned lead = planned(P).lead;
    return block < lead ? 0 : (block - lead) * tiles<P + 1> / (tiles<P> + tiles<P + 1>);
}

template <int P> INLINE number first_line()
{
    constexpr pass p = planned(P);
    if constexpr (p.lead != 0)
        return (blockIdx.x - second_tiles_before<P>(blockIdx.x)) * p.tile.lines;
    else if constexpr (p.group_lines != 0)
        return second_tiles_before<P - 1>(blockIdx.x) * p.tile.lines;
    else
        return (p.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * p.tile.lines;
}

/* What another multiprocessor has just written must not come from this one's L1 cache. */
template <int P> INLINE complex read(const complex *from)
{
    constexpr pass p = planned(P);
    if (!p.group_lines)
        return *from;
    const pair value = p.lead ? __ldcs((const pair *)from) : __ldcg((const pair *)from);
    return {value.x, value.y};
}

/* Where an element of the block's tile belongs. */
struct place {
    number outer, j, column;
    unsigned point;
    bool exists; /* the last tile is filled up with copies */
};

/* Rows whose LENGTH in memory is that in the tile are one run, which spares many registers. */
template <int P, number LENGTH = 0> INLINE place place_of(unsigned index)
{
    constexpr pass p = planned(P);
    constexpr unsigned lines = p.tile.lines, points = p.tile.points;
    if constexpr (!p.tile.in_columns && LENGTH == points) {
        constexpr unsigned last_elements = p.lines % lines * points;
        const bool exists =
            !last_elements || first_line<P>() < p.lines / lines * lines || index < last_elements;
        return {first_line<P>(), 0, 0, exists ? index : 0, exists};
    }
    const number wanted = first_line<P>() + (p.tile.in_columns ? index % lines : index / points);
    const bool exists = p.lines % lines == 0 || wanted < p.lines;
    const number line = exists ? wanted : p.lines - 1;
    return {line / (p.inner * p.across), line / p.inner % p.across, line % p.inner,
            p.tile.in_columns ? index / lines : index % points, exists};
}

/* Elements STRIDE apart in the tile are this many points apart in their line. */
template <int P, unsigned STRIDE>
constexpr unsigned point_step = planned(P).tile.in_columns ? STRIDE / planned(P).tile.lines
                                                           : STRIDE;

template <int P, unsigned STRIDE, unsigned R>
INLINE void load(complex (&v)[R], const pass_arguments &memory, unsigned index)
{
    constexpr pass p = planned(P);
    constexpr number step = point_step<P, STRIDE> * p.across;
    const place at = place_of<P, p.source_length>(index);
    const number first = at.j + at.point * p.across + p.permutes;
    const number start = (at.outer * p.source_length + first) * p.inner + at.column;
#pragma unroll
    for (unsigned r = 0; r < R; r++) {
        v[r] = {};
        if (p.chirps && (r * step >= p.source_length || first >= p.source_length - r * step))
            continue;
        if (p.real_source)
            v[r].re = ((const real *)memory.source + start)[r * step * p.inner];
        else
            v[r] = read<P>((const complex *)memory.source + start + r * step * p.inner);
        if (p.chirps)
            v[r] = v[r] * ((const complex *)memory.table + first)[r * step];
    }
    if constexpr (p.done > 1) {
        constexpr number circle = p.done * p.tile.points;
        const number k = at.j % p.done;
        const complex shared_turn = root<circle>(k * at.point);
        twiddle<circle>(v, k * point_step<P, STRIDE>);
#pragma unroll
        for (unsigned r = 0; r < R; r++)
            v[r] = v[r] * shared_turn;
    }
}

/* Rader's first point stays outside the convolution. `sum` is that of the others, and gives bin 0.
 * The point is also a part of every other bin, and so goes into `filtered`, the constant term. */
template <int P>
INLINE void take_first_point(const pass_arguments &memory, place at, complex sum, complex &filtered)
{
    constexpr pass p = planned(P);
    const number start = at.outer * p.source_length * p.inner + at.column;
    if (!at.exists)
        return;
    const complex point = p.real_source ? complex{((const real *)memory.source)[start], 0}
                                        : ((const complex *)memory.source)[start];
    ((complex *)memory.target)[at.outer * p.target_length * p.inner + at.column] = point + sum;
    filtered = filtered + point;
}

/* Bluestein's needs the inverse, which is a forward transform with conjugates before and after.
 * Rader's is a correlation, and two forward transforms give that. */
template <int P, unsigned STRIDE, unsigned R>
INLINE void filter(complex (&v)[R], const pass_arguments &memory, unsigned index)
{
    constexpr pass p = planned(P);
    const place at = place_of<P>(index);
    const complex *gains = (const complex *)memory.filter + at.j + at.point * p.across;
    const complex sum = v[0];
#pragma unroll
    for (unsigned r = 0; r < R; r++) {
        const complex filtered = v[r] * gains[r * point_step<P, STRIDE> * p.across];
        v[r] = p.permutes ? filtered : conjugate(filtered);
    }
    if (p.permutes && at.point == 0)
        take_first_point<P>(memory, at, sum, v[0]);
}

template <int P, unsigned STRIDE, unsigned R>
INLINE void store(const complex (&v)[R], const pass_arguments &memory, unsigned index)
{
    constexpr pass p = planned(P);
    constexpr number done = p.target_done, step = point_step<P, STRIDE> * done;
    constexpr bool is_cut = p.mirrors || p.target_length < p.across * p.kept;
    const place at = place_of<P, p.target_length>(index);
    const number first = (at.j / done * p.kept + at.point) * done + at.j % done + p.permutes;
    complex *axis = (complex *)memory.target + at.outer * p.target_length * p.inner + at.column;
    if (!at.exists)
        return;
#pragma unroll
    for (unsigned r = 0; r < R; r++) {
        const number bin = first + r * step;
        if (p.kept < p.tile.points && at.point + r * point_step<P, STRIDE> >= p.kept)
            continue;
        if (!is_cut || bin < p.target_length)
            axis[bin * p.inner] =
                p.unchirps ? conjugate(v[r]) * ((const complex *)memory.table)[bin] : v[r];
        else if (p.mirrors && at.j > 0 && 2 * at.j < done)
            axis[(p.edge - bin) * p.inner] = conjugate(v[r]);
    }
}

/* Where an element of the tile lies during Rader's convolution. */
template <int P> INLINE unsigned permuted(const pass_arguments &memory, unsigned index)
{
    constexpr tile t = planned(P).tile;
    constexpr unsigned points = t.points, step = t.in_columns ? t.lines : 1;
    const unsigned point = index / step % points;
    return index + (((const unsigned short *)memory.table)[point] - point) * step;
}

/* Where stage S leaves an element. The plan's periods make this additive over a butterfly. */
template <int P, int S> INLINE unsigned padded(unsigned index)
{
    constexpr stage s = planned(P).tile.stages[S];
    return index + index / (unsigned)s.period * (unsigned)s.padding;
}

/* Parts the spectra of the even and the odd points, and joins them into bins k and n / 2 - k. */
template <int P> INLINE void untangle(const pass_arguments &memory, const complex *shared)
{
    constexpr pass p = planned(P);
    constexpr int LAST = p.tile.stage_count - 1;
    constexpr unsigned n = p.edge, half = n / 2, pairs = half / 2 + 1;
    constexpr unsigned rows = p.tile.points / half, count = p.tile.lines * rows * pairs;
    complex *target = (complex *)memory.target + first_line<P>() * p.target_length;
#pragma unroll 4
    for (unsigned i = threadIdx.x; i < count; i += p.tile.threads) {
        const unsigned k = i % pairs, row = i / pairs, within = row % rows;
        if (p.lines % p.tile.lines != 0 && first_line<P>() + row / rows >= p.lines)
            return;
        const unsigned opposite = row - within + (n - within / n) % n * n + (n - within % n) % n;
        const complex a = shared[padded<P, LAST>(row * half + k)];
        const complex b = conjugate(shared[padded<P, LAST>(opposite * half + (k ? half - k : 0))]);
        const complex even = (real)0.5 * (a + b);
        const complex odd = (real)0.5 * times_minus_i(a - b) * root<n>(k);
        target[row * (half + 1) + k] = even + odd;
        if (2 * k != half)
            target[opposite * (half + 1) + half - k] = conjugate(even - odd);
    }
}

/* Of butterfly `b`, whose R elements lie APART from each other. */
template <unsigned APART, unsigned R> INLINE unsigned first_element(unsigned b)
{
    return b + b / APART * (APART * (R - 1));
}

/* A thread's `turn`th butterfly. Before a transposing store, neighbours take the same line. */
template <int P, int S> INLINE unsigned butterfly_number(unsigned turn)
{
    constexpr tile t = planned(P).tile;
    constexpr unsigned per_line = t.points / t.stages[S].radix, lines = t.lines;
    const unsigned own = threadIdx.x + turn * (unsigned)t.threads;
    return t.transposes && S == t.stage_count - 1 ? own % per_line * lines + own / per_line : own;
}

/* A block that has its multiprocessor to itself asks for the tile of one that will follow it. */
template <int P> INLINE void prefetch_later_tile(const pass_arguments &memory)
{
#ifdef __CUDA_ARCH__
    constexpr pass p = planned(P);
    constexpr number line_bytes =
        p.source_length * (p.real_source ? sizeof(real) : sizeof(complex));
    unsigned multiprocessors;
    asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
    const number line =
        first_line<P>() + (p.backwards ? -p.tile.lines : p.tile.lines) * multiprocessors;
    if (line < p.lines / p.tile.lines * p.tile.lines)
        for (unsigned i = threadIdx.x * 128; i < p.tile.lines * line_bytes;
             i += p.tile.threads * 128)
            asm volatile("prefetch.global.L2 [%0];" ::"l"((const char *)memory.source +
                                                          line * line_bytes + i));
#endif
}

template <int P, int S> INLINE void run_stages(const pass_arguments &memory, complex *shared)
{
    constexpr pass p = planned(P);
    constexpr stage s = p.tile.stages[S];
    constexpr unsigned R = s.radix, inner = s.inner, done = s.done, threads = p.tile.threads;
    constexpr unsigned count = p.tile.points * p.tile.lines / R,
                       turns = (count + threads - 1) / threads;
    constexpr unsigned apart = s.length / R * inner,
                       apart_after = s.convolves ? inner : done * inner;
    constexpr bool is_last = S == p.tile.stage_count - 1, stores = is_last && !p.untangles;
    const auto is_busy = [](unsigned turn) {
        return (turn + 1) * threads <= count || threadIdx.x + turn * threads < count;
    };

    complex v[turns][R];
#pragma unroll
    for (unsigned turn = 0; turn < turns; turn++) {
        const unsigned b = butterfly_number<P, S>(turn), from = first_element<apart, R>(b);
        if (!is_busy(turn))
            continue;
        if constexpr (S == 0) {
            load<P, apart>(v[turn], memory, from);
        } else if constexpr (p.permutes && is_last) {
            v[turn][0] = shared[padded<P, S - 1>(permuted<P>(memory, from))];
        } else {
#pragma unroll
            for (unsigned r = 0; r < R; r++)
                v[turn][r] = (shared + padded<P, S - 1>(from))[padded<P, S - 1>(r * apart)];
        }
    }
    if (S > 0 && !stores)
        __syncthreads();
#pragma unroll
    for (unsigned turn = 0; turn < turns; turn++) {
        const unsigned b = butterfly_number<P, S>(turn);
        const unsigned to = first_element<apart_after, R>(b);
        if (!is_busy(turn))
            continue;
        if constexpr (done > 1)
            twiddle<done * R>(v[turn], b / inner % done);
        butterfly(v[turn]);
        if constexpr (s.convolves != 0) {
            filter<P, apart>(v[turn], memory, first_element<apart, R>(b));
            butterfly(v[turn]);
        }
        if constexpr (stores) {
            store<P, apart_after>(v[turn], memory, to);
        } else if constexpr (p.permutes && S == 0) {
            shared[padded<P, S>(permuted<P>(memory, to))] = v[turn][0];
        } else {
#pragma unroll
            for (unsigned r = 0; r < R; r++)
                (shared + padded<P, S>(to))[padded<P, S>(r * apart_after)] = v[turn][r];
        }
    }
    if (!stores)
        __syncthreads();
    if constexpr (S == 0 && p.tile.resident_blocks == 1 && !p.tile.in_columns && !p.group_lines)
        prefetch_later_tile<P>(memory);
    if constexpr (!is_last)
        run_stages<P, S + 1>(memory, shared);
    else if constexpr (!stores)
        untangle<P>(memory, shared);
}

extern __shared__ complex memory[];

/* Calls `visit` with each group that the block's tile has lines of, and their count. */
template <int P, class function> INLINE void each_group(function visit)
{
    constexpr pass p = planned(P);
    const number first = first_line<P>(), end = min(first + p.tile.lines, p.lines);
    for (number group = first / p.group_lines; group * p.group_lines < end; group++)
        visit(group, min(end, (group + 1) * p.group_lines) - max(first, group * p.group_lines));
}

/* Blocks start in order, and the lead is longer than a group, so no block waits for a later one. */
template <int P> INLINE void run_joined(const pass_arguments &first)
{
    if (second_tiles_before<P>(blockIdx.x + 1) > second_tiles_before<P>(blockIdx.x)) {
        if (threadIdx.x == 0)
            each_group<P + 1>([&](number group, number) {
                constexpr unsigned all = planned(P).group_lines;
                while (((volatile unsigned *)first.finished_lines)[group] < all)
                    continue;
                __threadfence();
            });
        __syncthreads();
        run_stages<P + 1, 0>({first.target, first.second_target, first.table, first.filter},
                             memory);
    } else if (first_line<P>() < tiles<P> * number{planned(P).tile.lines}) {
        run_stages<P, 0>(first, memory);
        __syncthreads();
        if (threadIdx.x == 0)
            each_group<P>([&](number group, number lines) {
                __threadfence();
                atomicAdd(first.finished_lines + group, (unsigned)lines);
            });
    }
}

template <int P> INLINE void run_pass(const pass_arguments &arguments)
{
    if constexpr (planned(P).lead != 0)
        run_joined<P>(arguments);
    else
        run_stages<P, 0>(arguments, memory);
}

#define DEFINE_PASS(P)                                                                             \
    extern "C" __global__ void __launch_bounds__(planned(P).tile.threads,                          \
                                                 planned(P).tile.resident_blocks)                  \
        fft_pass_##P(pass_arguments arguments)                                                     \
    {                                                                                              \
        run_pass<P>(arguments);                                                                    \
    }

EACH_PASS(DEFINE_PASS)

extern "C" __global__ void fft_clear(clear_arguments p)
{
    const number i = (number)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < p.length)
        p.counts[i] = 0;
}

/* Bluestein: j k = (j^2 + k^2 - (k - j)^2) / 2 makes a transform of any length a convolution. */
extern "C" __global__ void fft_chirp(filter_arguments p)
{
    const number i = (number)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= p.length)
        return;
    const number lag = i < p.bins ? i : p.length - i;
    double sine = 0, cosine = 0;
    if (lag < p.edge)
        sincospi((double)(lag * lag % (2 * p.edge)) / p.edge, &sine, &cosine);
    ((complex *)p.response)[i] = {(real)(cosine / p.length), (real)(sine / p.length)};
    if (lag < p.edge && (i < p.bins || lag >= p.bins))
        ((complex *)p.table)[lag] = {(real)cosine, (real)-sine};
}

/* Rader: modulo a prime, j k = g^(a + b) where j = g^a and k = g^b. So in the order of these
 * logarithms, the transform of all points but the first is a cyclic correlation. */
extern "C" __global__ void fft_logarithms(filter_arguments p)
{
    const unsigned exponent = blockIdx.x * blockDim.x + threadIdx.x, n = p.edge;
    if (exponent >= p.length)
        return;
    unsigned power = 1;
    for (unsigned bits = exponent, square = p.generator; bits;
         bits /= 2, square = square * square % n)
        power = bits % 2 ? power * square % n : power;
    ((unsigned short *)p.table)[power - 1] = exponent;
    double sine, cosine;
    sincospi(2.0 * power / n, &sine, &cosine);
    ((complex *)p.response)[exponent ? p.length - exponent : 0] = {(real)(cosine / p.length),
                                                                   (real)(-sine / p.length)};
}
