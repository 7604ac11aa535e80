/* The loops of cpu_kernels.c, which includes this once for each instruction set. */

/* Every chain starts apart, or the compiler would merge them. */
#define DEFINE_PEAK(name, vector, multiply_add)                                                    \
    TARGET UNCHECKED static double name(int turns)                                                 \
    {                                                                                              \
        vector factor = {0}, chains[CHAINS];                                                       \
        const size_t lanes = sizeof factor / sizeof factor[0];                                     \
        for (size_t lane = 0; lane < lanes; lane++)                                                \
            factor[lane] = swing;                                                                  \
        chains[0] = factor;                                                                        \
        UNROLLED for (int i = 1; i < CHAINS; i++) chains[i] = chains[i - 1] + factor;              \
        for (int turn = 0; turn < turns; turn++) {                                                 \
            UNROLLED for (int i = 0; i < CHAINS; i++) chains[i] =                                  \
                multiply_add(chains[i], factor, chains[i]);                                        \
        }                                                                                          \
        UNROLLED for (int i = 1; i < CHAINS; i++) chains[0] += chains[i];                          \
        const volatile vector used = chains[0];                                                    \
        (void)used;                                                                                \
        return 2.0 * (double)lanes * CHAINS * turns;                                               \
    }

DEFINE_PEAK(NAMED(SET, f32), F32, FMA_F32)
DEFINE_PEAK(NAMED(SET, f64), F64, FMA_F64)

/* Each chain adds its neighbour, so that the compiler cannot turn the loop into a product. */
TARGET UNCHECKED static double NAMED(SET, i32)(int turns)
{
    typedef unsigned vector __attribute__((vector_size(sizeof(F32))));
    vector chains[CHAINS];
    UNROLLED for (int i = 0; i < CHAINS; i++) chains[i] = (vector){0} + (unsigned)(i - swing);
    for (int turn = 0; turn < turns; turn++) {
        UNROLLED for (int i = 0; i < CHAINS; i++) chains[i] += chains[(i + CHAINS / 2) % CHAINS];
    }
    UNROLLED for (int i = 1; i < CHAINS; i++) chains[0] ^= chains[i];
    const volatile vector used = chains[0];
    (void)used;
    const size_t lanes = sizeof used / sizeof used[0];
    return (double)lanes * CHAINS * turns;
}

/* Both of these are inlined with a constant `mix`, so that only its instructions are left. */
TARGET INLINED void NAMED(SET, move)(enum mix mix, volatile F32 *a, volatile F32 *b, F32 filler)
{
    if (mix == MIX_READ || mix == MIX_READ_AHEAD) {
        (void)*a;
        (void)*b;
    } else if (mix == MIX_UPDATE || mix == MIX_UPDATE_AHEAD) {
        *a = -*a;
        *b = -*b;
    } else if (mix == MIX_COPY) {
        *b = *a;
    } else if (mix == MIX_STREAM_WRITE) {
        STREAM((float *)a, filler);
        STREAM((float *)b, filler);
    } else {
        STREAM((float *)b, *a);
    }
}

TARGET INLINED void NAMED(SET, sweep)(enum mix mix, char *first, char *second, size_t bytes,
                                      F32 filler)
{
    const bool reads_both = mix == MIX_READ_AHEAD || mix == MIX_UPDATE_AHEAD;
    const bool ahead = reads_both || mix == MIX_STREAM_COPY_AHEAD;
    const size_t fronts = ahead ? TRAFFIC_GRAIN / LINE_BYTES : 1;
    const size_t run = TRAFFIC_GRAIN / fronts, apart = bytes / fronts;
    for (const char *end = first + apart; first < end; first += run, second += run) {
        UNROLLED
        for (size_t i = 0; i < TRAFFIC_GRAIN; i += sizeof(F32)) {
            const size_t at = i / run * apart + i % run;
            if (ahead && i % LINE_BYTES == 0)
                __builtin_prefetch(first + at + PREFETCH_BYTES, 0, 2);
            if (reads_both && i % LINE_BYTES == 0)
                __builtin_prefetch(second + at + PREFETCH_BYTES, 0, 2);
            NAMED(SET, move)(mix, (F32 *)(first + at), (F32 *)(second + at), filler);
        }
    }
}

TARGET UNCHECKED static double NAMED(SET, traffic)(enum mix mix, char *first, char *second,
                                                   size_t bytes, size_t passes)
{
    const F32 filler = (F32){0} + (float)swing;
    UNROLLED
    for (int each = 0; each < MIX_COUNT; each++)
        for (size_t pass = 0; each == (int)mix && pass < passes; pass++)
            NAMED(SET, sweep)(each, first, second, bytes, filler);
    FINISH_STREAMING();
    return (mix == MIX_UPDATE || mix == MIX_UPDATE_AHEAD ? 4.0 : 2.0) * (double)(bytes * passes);
}

static const struct cpu_kernels NAMED(SET, kernels) = {NAMED(SET, f32), NAMED(SET, f64),
                                                       NAMED(SET, i32), NAMED(SET, traffic)};

#undef DEFINE_PEAK
#undef SET
#undef TARGET
#undef F32
#undef F64
#undef FMA_F32
#undef FMA_F64
#undef CHAINS
#undef STREAM
