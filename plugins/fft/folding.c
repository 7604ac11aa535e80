/* The check by folding, for ranks 2 and 3, and for short or many transforms of rank 1.
 *
 * A line is a run along the last axis. Let w = exp(-2 pi i / n). Summing output lines with
 * weights p[k] along another axis is the same as summing input lines with the weights P[j] = sum
 * of p[k] w^(j k), and then transforming that one line. The weights are random and of modulus 1.
 * The few transforms of length n are computed from their definition. */
#include "problem.h"
#include "verify.h"
#include "wide.h"

#include <stdlib.h>

enum {
    /* A bad bin stands out from the rounding of m lines by 1 / sqrt(m), which bounds a group. */
    MOST_LINES = 1 << 18,
    USUAL_LINES = 1 << 17,
    PARTS = 64,    /* of a sum, for threads to share */
    TILE_LINES = 8 /* summed in registers */
};

/* Weights along one axis: of output indices [first, first + count), and of every input index. */
struct probe {
    uint64_t edge, first, count;
    struct wide *output, *input;
};

/* A group is some whole transforms, or some slabs along the first axis of one of rank 3. An axis
 * that the rank lacks has edge 1. */
struct folding {
    const perflab_case *c;
    const struct problem *problem;
    uint64_t transforms, slabs; /* in a group */
    struct probe slab, row;
    struct wide *roots;                          /* exp(-2 pi i k / n) */
    struct wide *input_weights, *output_weights; /* of a group's lines */
    struct wide *parts, *input_line, *output_line;
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Bin k of the transform of a line that is zero outside [first, first + count). */
static struct wide transform_at(const struct folding *f, const struct wide *values, uint64_t first,
                                uint64_t count, uint64_t k)
{
    const uint64_t n = f->problem->n;
    struct wide sum = wide_of(0, 0);
    for (uint64_t j = 0, power = first * k % n; j < count; j++) {
        sum = wide_plus(sum, wide_times(values[j], f->roots[power]));
        power = power + k < n ? power + k : power + k - n;
    }
    return sum;
}

static void draw_probe(const struct folding *f, struct probe *probe, uint32_t sequence,
                       uint64_t first, uint64_t count)
{
    probe->first = first;
    probe->count = count;
    for (uint64_t k = 0; k < count; k++)
        probe->output[k] = wide_turned(perflab_random(f->c, sequence, first + k));
#pragma omp parallel for
    for (uint64_t j = 0; j < probe->edge; j++)
        probe->input[j] = transform_at(f, probe->output, first, count, j);
}

static void weigh_lines(const struct folding *f)
{
    struct wide *input = f->input_weights, *output = f->output_weights;
    for (uint64_t transform = 0; transform < f->transforms; transform++) {
        const struct wide own = wide_turned(perflab_random(f->c, 0, transform));
        for (uint64_t slab = 0; slab < f->slab.edge; slab++)
            for (uint64_t row = 0; row < f->row.edge; row++) {
                *input++ = wide_times(wide_times(own, f->slab.input[slab]), f->row.input[row]);
                if (slab < f->slab.count)
                    *output++ =
                        wide_times(wide_times(own, f->slab.output[slab]), f->row.output[row]);
            }
    }
}

/* A run of lines, with a weight for each. */
struct lines {
    struct points points;
    uint64_t first, count, length;
    const struct wide *weights;
};

static void fold_part(const struct lines lines, uint64_t begin, uint64_t end, struct wide *sums)
{
    memset(sums, 0, lines.length * sizeof *sums);
    for (uint64_t top = begin; top < end; top += TILE_LINES)
        for (uint64_t column = 0; column < lines.length; column++) {
            struct wide sum = sums[column];
            for (uint64_t line = top; line < smaller(top + TILE_LINES, end); line++) {
                const uint64_t index = (lines.first + line) * lines.length + column;
                sum =
                    wide_plus(sum, wide_times(lines.weights[line], point_at(lines.points, index)));
            }
            sums[column] = sum;
        }
}

static void fold(const struct folding *f, const struct lines lines, struct wide *sums)
{
    const uint64_t parts = smaller(PARTS, lines.count);
#pragma omp parallel for
    for (uint64_t part = 0; part < parts; part++)
        fold_part(lines, lines.count * part / parts, lines.count * (part + 1) / parts,
                  f->parts + part * lines.length);
    memset(sums, 0, lines.length * sizeof *sums);
    for (uint64_t part = 0; part < parts; part++)
        for (uint64_t column = 0; column < lines.length; column++)
            sums[column] = wide_plus(sums[column], f->parts[part * lines.length + column]);
}

static double group_error(const struct folding *f, uint64_t first, uint64_t transforms)
{
    const struct problem *p = f->problem;
    const struct lines input = {points_of(p->input, p->real_input), first * p->lines,
                                transforms * p->lines, p->n, f->input_weights};
    const struct lines output = {
        points_of(p->output, false), first * p->lines + f->slab.first * f->row.edge,
        transforms * f->slab.count * f->row.edge, p->bins, f->output_weights};
    fold(f, input, f->input_line);
    fold(f, output, f->output_line);
#pragma omp parallel for
    for (uint64_t k = 0; k < p->bins; k++)
        f->parts[k] = transform_at(f, f->input_line, 0, p->n, k);

    double worst = 0;
    for (uint64_t k = 0; k < p->bins; k++)
        worst = perflab_worse(worst, wide_distance(f->output_line[k], f->parts[k]));
    return worst / (spectrum_rms(f->c, first, transforms) * sqrt(output.count));
}

static double largest_error(struct folding *f)
{
    const struct problem *p = f->problem;
    draw_probe(f, &f->row, 1, 0, f->row.edge);
    double worst = 0;
    for (uint64_t slab = 0; slab < f->slab.edge; slab += f->slabs) {
        draw_probe(f, &f->slab, 2, slab, smaller(f->slabs, f->slab.edge - slab));
        weigh_lines(f);
        for (uint64_t first = 0; first < p->batch; first += f->transforms)
            worst = perflab_worse(worst,
                                  group_error(f, first, smaller(f->transforms, p->batch - first)));
    }
    return worst;
}

perflab_status error_by_folding(perflab_case *c, double *error)
{
    const struct problem *p = c->problem;
    struct folding f = {.c = c,
                        .problem = p,
                        .transforms = smaller(p->batch, (USUAL_LINES + p->lines - 1) / p->lines),
                        .slab.edge = p->rank > 2 ? p->n : 1,
                        .row.edge = p->rank > 1 ? p->n : 1};
    f.slabs = smaller(f.slab.edge, (MOST_LINES + f.row.edge - 1) / f.row.edge);

    struct wide **const short_arrays[] = {&f.roots,      &f.input_line,  &f.output_line,
                                          &f.slab.input, &f.slab.output, &f.row.input,
                                          &f.row.output, &f.parts};
    const size_t short_count = sizeof short_arrays / sizeof *short_arrays;
    const uint64_t lines = f.transforms * p->lines;
    struct wide *memory = calloc(2 * lines + (short_count + PARTS) * p->n, sizeof *memory);
    if (!memory)
        return perflab_fail(c, "no memory for the check");
    f.input_weights = memory;
    f.output_weights = memory + lines;
    for (size_t i = 0; i < short_count; i++) /* f.parts comes last, and takes the rest */
        *short_arrays[i] = memory + 2 * lines + i * p->n;

#pragma omp parallel for
    for (uint64_t k = 0; k < p->n; k++)
        f.roots[k] = wide_root(1, k, p->n);
    *error = largest_error(&f);
    free(memory);
    return PERFLAB_OK;
}
