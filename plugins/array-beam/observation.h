/* An observation, and the reader of its file format (docs/workloads/array-beam.md). */
#ifndef ARRAY_BEAM_OBSERVATION_H
#define ARRAY_BEAM_OBSERVATION_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Angles are in radians, lengths in metres and frequencies in hertz. */
struct observation {
    uint64_t stations, times, sources, channels;
    double pointing[2]; /* right ascension and declination */
    double pointing_frequency;
    double *frequencies;
    double *dates;     /* Julian */
    double *positions; /* for each source: right ascension and declination */
    double *sites;     /* for each station: longitude and latitude */
    uint64_t *first;   /* station n has the elements from first[n] up to first[n + 1] */
    double *offsets;   /* for each element: north, west and up */
    double *gains;     /* NULL unless a file gives them */
};

struct observation_error {
    char text[256]; /* "line 7: ..." */
};

/* On failure there is nothing to free. Memory grows with the file, whatever its `dims` claim. */
bool observation_read(FILE *file, struct observation *obs, struct observation_error *error);
void observation_free(struct observation *obs);

#endif
