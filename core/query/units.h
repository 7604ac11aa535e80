/* The units and the range of the values that charts and tables show. */
#ifndef PERFLAB_QUERY_UNITS_H
#define PERFLAB_QUERY_UNITS_H

#include <math.h>
#include <stdbool.h>

/* GFLOP/s are shown as TFLOP/s, and GB/s as TB/s, once the range of the values reaches this. */
#define THOUSANDS_FROM 1e4

enum unit {
    UNIT_PLAIN,
    UNIT_COUNT, /* 10k, 64Mi */
    UNIT_RATE,  /* 2.5G */
    UNIT_SECONDS,
    UNIT_TIMES
};

/* False for NaN, and for what is too large or too small to be a measurement. The limits keep the
 * arithmetic of ranges and ticks finite. */
static inline bool is_drawable(double value)
{
    return value == 0 || (fabs(value) >= 1e-60 && fabs(value) <= 1e60);
}

#endif
