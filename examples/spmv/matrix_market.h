/* Reads Matrix Market files in coordinate format: real, integer or pattern; general, symmetric or
 * skew-symmetric. */
#ifndef MATRIX_MARKET_H
#define MATRIX_MARKET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct entry {
    int32_t row, column; /* from 0 */
    double value;
};

/* Entries are in the file's order, with a symmetric file's other half added. Repeats add up. */
struct matrix {
    int32_t rows, columns;
    struct entry *entries; /* the caller's to free */
    size_t count;
    char problem[160]; /* after a failure: "line 7: ..." */
};

/* On failure there is nothing to free. Memory follows the file's length, not its claims. */
bool matrix_market_read(FILE *file, struct matrix *matrix);

#endif
