/* A station's beam as a table over the wave q, which the host plans and the GPU fills and reads.
 *
 * A station's sum depends on the source, time and channel only through q. It is smooth in q,
 * because the station is small. So every call tabulates the complex sum once, and interpolates
 * each output from 7 x 7 x 3 nodes, whatever the number of elements. This is a non-uniform
 * Fourier transform.
 *
 * - Horizontally, the nodes are twice as close as the widest station needs. The weights of the
 *   taps are the window of Barnett, Magland and af Klinteberg (2019), and each element is
 *   divided by the window's response.
 * - Vertically, each element is shared among 2 to 8 flat planes, and a quadratic spline joins
 *   the levels. There are enough planes and levels that each adds at most 1.5e-5 to a term.
 * - Within a plane the phase separates by axis, so filling its nodes is a matrix product. One
 *   quadrant's sums give all four, and the corners that no source reaches are left out.
 * - A thread reads the nodes once for four neighbouring times of a source. Times that lie too
 *   far apart for that take up to four times as long, which is not counted as work. */
#ifndef ARRAY_BEAM_TABLE_H
#define ARRAY_BEAM_TABLE_H

#include <stdint.h>

enum {
    TABLE_TAPS = 6, /* along each horizontal axis */
    LEVEL_TAPS = 3, /* along the vertical one */
    FEWEST_PLANES = 2,
    MOST_PLANES = 8,

    /* A block fills a square tile of one quadrant and its mirror images, on all levels. */
    TABLE_TILE = 16,
    TABLE_COLUMNS = 4, /* of a thread */
    TABLE_BLOCK = TABLE_TILE * TABLE_TILE / TABLE_COLUMNS,
    TABLE_STAGE = 16, /* elements in shared memory */
    TABLE_RUN = 1024, /* elements in one f32 sum, which would drift if it had many more */

    /* A block has a warp for each of a few stations, and each thread looks up a few times. */
    PATCH_EDGE = TABLE_TAPS + 1,
    LOOKUP_TIMES = 4,
    LOOKUP_LANES = 32,
    LOOKUP_SIGHTS = LOOKUP_TIMES * LOOKUP_LANES,
    LOOKUP_STATIONS = 8,
    LOOKUP_BLOCK = LOOKUP_LANES * LOOKUP_STATIONS
};

struct __attribute__((aligned(8))) phasor {
    float re, im;
};

/* What an element adds to each plane. */
struct __attribute__((aligned(16))) plane_weights {
    float at[MOST_PLANES];
};

/* Row or column i stands for (i + 1/2 - half) step, and level l for lowest + (l - 1/2) level_step.
 * All are in turns a metre. */
struct table {
    struct phasor *values;         /* scratch: [station][level][row][column] */
    struct plane_weights *weights; /* scratch: one for each element */
    uint32_t half;                 /* of the rows, and of the columns: whole tiles */
    uint32_t levels;
    uint32_t planes;
    float step, level_step, lowest;
    float radius;               /* in steps: no node further from the middle is read */
    float heights[MOST_PLANES]; /* of the planes, in metres */
};

/* The shared memory of a block that looks up. */
struct lookup_stage {
    uint64_t sights[LOOKUP_SIGHTS];
    float gains[LOOKUP_STATIONS][LOOKUP_SIGHTS + 4]; /* padded, for the banks */
};

#endif
