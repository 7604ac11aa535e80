/* The plan of gpu/tuned, which the host makes and the kernels are compiled for. Every field is a
 * `number`, so that a plan can be written out as a flat initialiser.
 *
 * Both levels are Stockham's algorithm. A step of radix R on an axis of length L takes the points
 * j + r L / R, turns them by r (j mod done) / (done R) of a circle, transforms them, and puts them
 * `done` apart; `done` is the product of the earlier radices. A pass is such a step through global
 * memory, and a stage is one through shared memory, within a pass's tile of lines. */
#ifndef FFT_PASSES_H
#define FFT_PASSES_H

typedef unsigned long long number;

enum {
    MAX_STAGES = 12,
    CACHE_LINE_BYTES = 128
};

struct stage {
    number radix, length, done; /* radix 1 only copies, so that global accesses are in runs */
    number inner;               /* elements between the axis's points, in the tile */
    /* A convolution's turning point: the last step of one transform, the filter, and the first of
     * the next. */
    number convolves;
    number permutes; /* it only copies, to or from the order of Rader's logarithms */
    number period,
        padding; /* its results leave a gap after every `period`, to spread over the banks */
};

struct tile {
    number points, lines; /* points of a line, which may span several axes */
    number in_columns;    /* the lines are interleaved, since they are neighbours in memory */
    number transposes;    /* and each is then stored as a row */
    number threads, resident_blocks, shared_bytes;
    number stage_count;
    struct stage stages[MAX_STAGES];
};

struct pass {
    number lines;         /* in all: line = (outer across + j) inner + column */
    number across, inner; /* values of j; elements between the axis's points, in memory */
    number done, target_done;
    number source_length, target_length; /* of the axis; what lies beyond is zero, or dropped */
    number kept;                         /* results of a line that are stored */
    number edge;                         /* the problem's n */
    number real_source, chirps, unchirps;
    /* Rader's convolution: the tile has all points but the first. Its first and last stages only
     * copy, to and from the order of the points' logarithms. */
    number permutes;
    /* There are three ways to halve the work for real input. */
    number untangles; /* a line was read as a complex one of half the length */
    number pairs;     /* a line of the tile is two real lines, as its real and imaginary parts */
    number mirrors;   /* results in the upper half stand for their conjugates in the lower */
    number backwards; /* starts with what the last pass left in the L2 cache */
    number streams;   /* its source is to leave the L2 cache first, to make room for its results */
    number ahead;     /* a block prefetches the tile that is so many after its own */
    /* Two passes may share a kernel, so that what lies between them stays on the chip. Their lines
     * then form groups, and a group of the second needs only that group of the first. */
    number leads, follows, group_lines;
    number cluster;    /* blocks that hold a group in shared memory; 0 if the L2 cache holds it */
    number head_start; /* then so many tiles of the first pass start before any of the second */
    struct tile tile;
};

struct pass_arguments {
    const void *source;
    void *target;
    const void *table, *filter; /* the table is the chirp, or the logarithms */
    void *second_target;
    unsigned *finished_lines; /* of each group */
};

struct clear_arguments {
    unsigned *counts;
    number length;
};

struct convolution {
    number length;    /* 0 for none */
    number bins;      /* of the transform, that it gives */
    number generator; /* of the integers modulo n, if it is Rader's; else 0 */
    number axes[3]; /* Rader's is cut into axes of coprime lengths, with no twiddles between them */
};

/* `response` is what the filter is the spectrum of. Bluestein's table[j] is exp(-pi i j^2 / edge).
 * Rader's table[j - 1] is the place in the tile of the power of the generator that gives j,
 * modulo `edge`. */
struct filter_arguments {
    void *table, *response;
    number edge;
    struct convolution convolution;
};

#endif
