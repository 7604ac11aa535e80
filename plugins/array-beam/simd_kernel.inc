/* One instruction set's kernel. simd.c includes this with NAMED, LANES and TARGET defined. The
 * arithmetic is that of tuned.cu, with polynomials for every sine and cosine. */
#define VECTOR NAMED(vector)
#define INLINE TARGET __attribute__((always_inline)) static inline

typedef float VECTOR __attribute__((vector_size(LANES * sizeof(float))));

/* What a band needs of an element: half its phasor in each middle channel, and 2 cos b. */
#define SEED NAMED(seed)
typedef struct {
    VECTOR re[2], im[2], twice_cos;
} SEED;

/* q = base_share * base + hertz * slope */
INLINE void NAMED(find_wave)(const struct bundle *bundle, float base_share, float hertz, VECTOR *q)
{
    for (int axis = 0; axis < 3; axis++) {
        VECTOR base, slope;
        memcpy(&base, bundle->base[axis], sizeof base);
        memcpy(&slope, bundle->slope[axis], sizeof slope);
        q[axis] = base_share * base + hertz * slope;
    }
}

INLINE VECTOR NAMED(phase)(const VECTOR *q, struct element p)
{
    return q[0] * p.x + q[1] * p.y + q[2] * p.z;
}

/* Moves `part` into `total` and leaves behind what rounding dropped. */
INLINE void NAMED(carry)(VECTOR *total, VECTOR *part)
{
    const VECTOR sum = *total + *part;
    *part -= sum - *total;
    *total = sum;
}

/* re + i im is half the sum of the phasors. */
INLINE void NAMED(store)(const struct job *job, const struct bundle *bundle, uint64_t channel,
                         VECTOR re, VECTOR im)
{
    const uint64_t *first = job->obs.first + bundle->station;
    const float weight = 2 / (float)(first[1] - first[0]);
    const VECTOR square = re * re + im * im;
    for (int lane = 0; lane < bundle->count && channel < job->obs.channels; lane++)
        *gain_at(job, bundle->sights[lane], channel, bundle->station) =
            weight * sqrtf(square[lane]);
}

INLINE void NAMED(sum_channel)(const struct job *job, const struct bundle *bundle, uint64_t channel)
{
    const uint64_t first = job->obs.first[bundle->station];
    const uint64_t end = job->obs.first[bundle->station + 1];
    VECTOR q[3], total[2] = {0}, part[2] = {0};
    NAMED(find_wave)(bundle, 1, detuning(job, channel), q);
    for (uint64_t start = first; start < end; start += STAGE) {
        const uint64_t stop = end - start < STAGE ? end : start + STAGE;
        for (uint64_t e = start; e < stop; e++) {
            const VECTOR phase = NAMED(phase)(q, job->elements[e]);
            const VECTOR r = FRACTION(phase), w = r * r, sine = SIN_PI(r, w);
            part[0] += sine * sine;
            part[1] += sine * COS_PI(w);
        }
        NAMED(carry)(&total[0], &part[0]);
        NAMED(carry)(&total[1], &part[1]);
    }
    NAMED(store)(job, bundle, channel, (float)(end - first) / 2 - total[0], total[1]);
}

/* Two short loops overlap their long chains better than one would. */
INLINE void NAMED(find_seeds)(const VECTOR *lower, const VECTOR *step,
                              const struct element *elements, int count, SEED *seeds)
{
    for (int e = 0; e < count; e++) {
        const VECTOR phase = NAMED(phase)(lower, elements[e]);
        const VECTOR r = FRACTION(phase), w = r * r, sine = SIN_PI(r, w);
        seeds[e].re[0] = 0.5F - sine * sine;
        seeds[e].im[0] = sine * COS_PI(w);
    }
    for (int e = 0; e < count; e++) {
        const VECTOR phase = NAMED(phase)(step, elements[e]);
        const VECTOR r = FRACTION(phase), w = r * r, half = COS_PI(w), twice_half = half + half;
        const VECTOR cosine = twice_half * half - 1, sine = twice_half * SIN_PI(r, w);
        seeds[e].re[1] = seeds[e].re[0] * cosine - seeds[e].im[0] * sine;
        seeds[e].im[1] = seeds[e].im[0] * cosine + seeds[e].re[0] * sine;
        seeds[e].twice_cos = cosine + cosine;
    }
}

/* Adds one middle channel times each factor. One at a time, their sums fit AVX2's registers. */
INLINE void NAMED(add_side)(const SEED *seeds, int count, int pairs, int side, VECTOR *total,
                            VECTOR *rest)
{
    VECTOR part[2 * MAX_PAIRS];
#pragma GCC unroll 16
    for (int i = 0; i < 2 * pairs; i++)
        part[i] = rest[i];
    for (int e = 0; e < count; e++) {
        VECTOR factor[MAX_PAIRS];
        factor[0] = (VECTOR){0} + 2;
        factor[1] = seeds[e].twice_cos;
        part[0] += seeds[e].re[side];
        part[1] += seeds[e].im[side];
#pragma GCC unroll 8
        for (int j = 1; j < pairs; j++) {
            if (j > 1)
                factor[j] = NEXT_FACTOR(factor, j);
            part[2 * j] += seeds[e].re[side] * factor[j];
            part[2 * j + 1] += seeds[e].im[side] * factor[j];
        }
    }
#pragma GCC unroll 16
    for (int i = 0; i < 2 * pairs; i++) {
        rest[i] = part[i];
        NAMED(carry)(&total[i], &rest[i]);
    }
}

/* The switch makes `pairs` a constant, which puts the sums in registers. */
INLINE void NAMED(add_seeds)(const SEED *seeds, int count, uint32_t pairs, int side, VECTOR *total,
                             VECTOR *rest)
{
#define CASE(constant)                                                                             \
    case constant:                                                                                 \
        NAMED(add_side)(seeds, count, constant, side, total, rest);                                \
        break
    switch (pairs) {
        CASE(2);
        CASE(3);
        CASE(4);
        CASE(5);
        CASE(6);
        CASE(7);
        CASE(8);
    }
#undef CASE
}

INLINE void NAMED(sum_band)(const struct job *job, const struct bundle *bundle, uint64_t channel)
{
    const uint32_t pairs = job->bands.pairs;
    const uint64_t end = job->obs.first[bundle->station + 1], middle = channel + pairs - 1;
    VECTOR lower[3], step[3], total[2][2 * MAX_PAIRS] = {0}, rest[2][2 * MAX_PAIRS] = {0};
    NAMED(find_wave)(bundle, 1, detuning(job, middle), lower);
    NAMED(find_wave)(bundle, 0, (float)job->bands.step, step);
    SEED seeds[STAGE];
    for (uint64_t start = job->obs.first[bundle->station]; start < end; start += STAGE) {
        const int count = end - start < STAGE ? (int)(end - start) : STAGE;
        NAMED(find_seeds)(lower, step, job->elements + start, count, seeds);
        for (int side = 0; side < 2; side++)
            NAMED(add_seeds)(seeds, count, pairs, side, total[side], rest[side]);
    }
    for (uint32_t i = 2; i < 2 * pairs; i++) {
        total[0][i] -= total[1][i - 2];
        total[1][i] -= total[0][i - 2];
    }
    for (uint32_t j = 0; j < pairs; j++) {
        NAMED(store)(job, bundle, middle - j, total[0][2 * j], total[0][2 * j + 1]);
        NAMED(store)(job, bundle, middle + 1 + j, total[1][2 * j], total[1][2 * j + 1]);
    }
}

TARGET static void NAMED(sum)(const struct job *job, const struct bundle *bundle)
{
    const uint32_t pairs = job->bands.pairs;
    for (uint64_t channel = 0; channel < job->obs.channels; channel += pairs ? 2 * pairs : 1) {
        if (pairs)
            NAMED(sum_band)(job, bundle, channel);
        else
            NAMED(sum_channel)(job, bundle, channel);
    }
}

static const struct simd_kernel NAMED(kernel) = {LANES, NAMED(sum)};

#undef VECTOR
#undef SEED
#undef INLINE
#undef NAMED
#undef LANES
#undef TARGET
