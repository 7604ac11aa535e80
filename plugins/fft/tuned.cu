/* gpu/tuned: a kernel for each pass of a plan, or for two together. The prelude defines real, pair,
 * PASSES, EACH_PASS and CONVOLVES. */
#include "passes.h"

#include "butterfly.cuh"
#include "chip.cuh"
#include "tile_access.cuh"

#include "convolution.cuh"
#include "real_input.cuh"

/* Of butterfly `b`, whose R elements lie APART from each other. */
template <unsigned APART, unsigned R> INLINE unsigned first_element(unsigned b)
{
    return b + b / APART * (APART * (R - 1));
}

/* A thread's `turn`th butterfly. Before a transposing store, neighbours take the same line. */
template <int P, int S> INLINE unsigned butterfly_number(unsigned turn)
{
    constexpr tile t = PASS<P>.tile;
    constexpr unsigned per_line = t.points / t.stages[S].radix, lines = t.lines;
    const unsigned own = threadIdx.x + turn * (unsigned)t.threads;
    return t.transposes && S == t.stage_count - 1 ? own % per_line * lines + own / per_line : own;
}

/* The twiddles between passes are merged into those of the stages, up to a convolution's filter. */
static __device__ constexpr number done_by_passes(const pass &p, int stage)
{
    for (int s = 0; s < stage; s++)
        if (p.tile.stages[s].convolves)
            return 1;
    return p.done;
}

template <int P, int S, unsigned R>
INLINE void transform(complex (&v)[R], const job &own, unsigned b)
{
    constexpr stage s = PASS<P>.tile.stages[S];
    constexpr line_number<P> before = done_by_passes(PASS<P>, S);
    constexpr unsigned inner = s.inner, done = s.done;
    const unsigned from = first_element<s.length / R * inner, R>(b);
    constexpr double circle = 1.0 * before * done;
    typedef typename integer_for<(circle > 0x1p31)>::type integer;
    const integer k = place_of<P>(own, from).j % before + integer{b / inner % done} * before;
    if constexpr (!s.permutes)
        butterfly<(circle > 1)>(v, k * (real)(1 / circle));
    if constexpr (s.convolves != 0) {
        filter<P, s.length / R * inner>(v, own, from);
        butterfly<false>(v);
    }
}

/* How the threads go through stage S. */
template <int P, int S> struct stage_shape {
    static constexpr tile t = PASS<P>.tile;
    static constexpr stage s = t.stages[S];
    static constexpr unsigned R = s.radix, threads = t.threads;
    static constexpr unsigned count = t.points * t.lines / R, turns = (count - 1) / threads + 1;
    /* How far apart a butterfly's elements lie in the tile, before and after. */
    static constexpr unsigned apart = s.length / R * s.inner;
    static constexpr unsigned apart_after = s.convolves ? s.inner : s.done * s.inner;

    /* Calls `visit` with each of the thread's turns, and that turn's butterfly. */
    template <class function> INLINE void each_turn(function visit)
    {
#pragma unroll
        for (unsigned turn = 0; turn < turns; turn++)
            if ((turn + 1) * threads <= count || threadIdx.x + turn * threads < count)
                visit(turn, butterfly_number<P, S>(turn));
    }
};

template <int P, int S, unsigned R> INLINE void take(complex (&v)[R], const job &own, unsigned b)
{
    constexpr unsigned apart = stage_shape<P, S>::apart;
    const unsigned from = first_element<apart, R>(b);
    if constexpr (S == 0 && !(PASS<P>.cluster && PASS<P>.follows)) {
        load<P, apart>(v, own, from);
    } else {
#pragma unroll
        for (unsigned r = 0; r < R; r++)
            if constexpr (S == 0)
                v[r] = (memory + from)[r * apart];
            else if constexpr (PASS<P>.tile.stages[S].permutes != 0)
                v[r] = memory[padded<P, S - 1>(permuted<P, apart>(own, from, r))];
            else
                v[r] = (memory + padded<P, S - 1>(from))[padded<P, S - 1>(r * apart)];
    }
}

/* After Bluestein's convolution, only a line's first n points matter. */
template <int P, int S, unsigned R>
INLINE void share(const complex (&v)[R], const job &own, unsigned b)
{
    constexpr unsigned apart = stage_shape<P, S>::apart_after;
    constexpr bool is_cut = PASS<P>.unchirps && S == PASS<P>.tile.stage_count - 1;
    const unsigned to = first_element<apart, R>(b);
#pragma unroll
    for (unsigned r = 0; r < R; r++)
        if constexpr (PASS<P>.tile.stages[S].permutes != 0)
            memory[padded<P, S>(permuted<P, apart>(own, to, r))] = v[r];
        else if (!is_cut || r * apart < PASS<P>.edge)
            (memory + padded<P, S>(to))[padded<P, S>(r * apart)] = v[r];
}

/* Whether a thread may write where another has still to read. */
template <int P, int S> static __device__ constexpr bool overwrites_others()
{
    if constexpr (S == 0) {
        return PASS<P>.cluster && PASS<P>.follows;
    } else {
        constexpr stage before = PASS<P>.tile.stages[S - 1], s = PASS<P>.tile.stages[S];
        return stage_shape<P, S>::apart != stage_shape<P, S>::apart_after ||
               s.padding != before.padding || (s.padding && s.period != before.period);
    }
}

template <int P, int S> INLINE void run_stages(const job &own)
{
    typedef stage_shape<P, S> shape;
    constexpr pass p = PASS<P>;
    constexpr unsigned R = shape::R, apart = shape::apart_after;
    constexpr bool is_last = S == p.tile.stage_count - 1, is_real = p.untangles || p.pairs;
    /* Before a stage that only copies, the results are in shared memory already. */
    constexpr bool copies = R == 1 && S > 0;

    complex v[shape::turns][R];
    shape::each_turn([&](unsigned turn, unsigned b) { take<P, S>(v[turn], own, b); });
    if constexpr (!is_last || (is_real && !copies)) {
        if constexpr (overwrites_others<P, S>())
            __syncthreads();
        shape::each_turn([&](unsigned turn, unsigned b) {
            transform<P, S>(v[turn], own, b);
            share<P, S>(v[turn], own, b);
        });
        __syncthreads();
    }

    if constexpr (!is_last) {
        run_stages<P, S + 1>(own);
    } else if constexpr (p.pairs != 0) {
        separate<P, S - copies>(own);
    } else if constexpr (p.untangles != 0) {
        shape::each_turn([&](unsigned turn, unsigned b) {
            untangle<P, S - copies, apart>(v[turn], own, first_element<apart, R>(b));
        });
    } else if constexpr (p.cluster && p.leads) {
        arrive_in_cluster();
        shape::each_turn([&](unsigned turn, unsigned b) { transform<P, S>(v[turn], own, b); });
        await_cluster();
        shape::each_turn([&](unsigned turn, unsigned b) {
            store<P, apart>(v[turn], own, first_element<apart, R>(b));
        });
    } else {
        shape::each_turn([&](unsigned turn, unsigned b) {
            transform<P, S>(v[turn], own, b);
            store<P, apart>(v[turn], own, first_element<apart, R>(b));
        });
    }
}

template <int P> INLINE void run_tile(const pass_arguments &a, unsigned tile)
{
    constexpr unsigned ahead = PASS<P>.ahead;
    if constexpr (ahead != 0)
        prefetch_rows<P>(a.source, PASS<P>.backwards ? tile - ahead : tile + ahead);
    if constexpr (PASS<P>.follows != 0)
        run_stages<P, 0>({a.target, a.second_target, a.table, a.filter, tile});
    else
        run_stages<P, 0>({a.source, a.target, a.table, a.filter, tile});
}

/* Calls `visit` with each group that a tile has lines of, and their count. */
template <int P, class function> INLINE void each_group(unsigned tile, function visit)
{
    constexpr line_number<P> all = PASS<P>.lines, size = PASS<P>.group_lines;
    const line_number<P> first = first_line<P>(tile), end = min(first + tile_lines<P>, all);
    if constexpr (size % tile_lines<P> == 0)
        visit(first / size, tile_lines<P>);
    else
        for (line_number<P> group = first / size; group * size < end; group++)
            visit(group, min(end, (group + 1) * size) - max(first, group * size));
}

/* After the head start, the tiles of passes P and P + 1 alternate in proportion to their counts. */
template <int P> INLINE unsigned second_tiles_before(unsigned block)
{
    constexpr unsigned start = PASS<P>.head_start;
    return block < start ? 0 : number{block - start} * tiles<P + 1> / (tiles<P> + tiles<P + 1>);
}

/* Blocks start in order, and the head start is longer than a group, so no block waits for a later
 * one. The last kernel only clears the counts, so nothing else need wait for it. */
template <int P> INLINE void join_through_cache(const pass_arguments &a)
{
    const unsigned second = second_tiles_before<P>(blockIdx.x), first = blockIdx.x - second;
    if (second_tiles_before<P>(blockIdx.x + 1) > second) {
        if (threadIdx.x == 0) {
            await_last_kernel();
            each_group<P + 1>(second, [&](number group, unsigned) {
                while (load_acquire(a.finished_lines + group) < PASS<P>.group_lines)
                    continue;
            });
        }
        __syncthreads();
        run_tile<P + 1>(a, second);
    } else if (first < tiles<P>) {
        run_tile<P>(a, first);
        __syncthreads();
        if (threadIdx.x == 0) {
            await_last_kernel();
            each_group<P>(first, [&](number group, unsigned lines) {
                add_release(a.finished_lines + group, lines);
            });
        }
    }
}

/* Once all blocks have their points in registers, each sends its results to those that need them.
 */
template <int P> INLINE void join_in_cluster(const pass_arguments &a)
{
    constexpr tile second = PASS<P + 1>.tile;
    if (threadIdx.x == 0)
        expect_bytes(received_bytes<P>(), second.lines * second.points * sizeof(complex));
    run_tile<P>(a, blockIdx.x);
    await_bytes(received_bytes<P>());
    run_tile<P + 1>(a, blockIdx.x);
}

/* It does not let the next kernel start early, since that one's blocks would then crowd onto the
 * multiprocessors that are free first. */
template <int P> INLINE void run_pass(const pass_arguments &a)
{
    constexpr pass p = PASS<P>;
    __builtin_assume(threadIdx.x < p.tile.threads);
    if constexpr (p.leads && !p.cluster) {
        join_through_cache<P>(a);
    } else {
        await_last_kernel();
        if constexpr (p.leads != 0)
            join_in_cluster<P>(a);
        else
            run_tile<P>(a, p.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x);
    }
}

#define DEFINE_PASS(P)                                                                             \
    extern "C" __global__ void __launch_bounds__(                                                  \
        PASS<P>.tile.threads, PASS<P>.tile.resident_blocks) fft_pass_##P(pass_arguments arguments) \
    {                                                                                              \
        run_pass<P>(arguments);                                                                    \
    }

EACH_PASS(DEFINE_PASS)

extern "C" __global__ void fft_clear(clear_arguments p)
{
    allow_next_kernel();
    const number i = (number)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < p.length)
        p.counts[i] = 0;
}
