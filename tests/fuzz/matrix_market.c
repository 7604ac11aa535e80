/* The sparse example's reader: a refusal has a message, and every entry lies inside the matrix. */
#include "fuzz.h"

#include "../../examples/spmv/matrix_market.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = input_as_file(data, size);
    struct matrix matrix;
    const bool read = matrix_market_read(file, &matrix);
    fclose(file);
    REQUIRE(read || *matrix.problem);
    if (!read)
        return 0;
    for (size_t i = 0; i < matrix.count; i++) {
        const struct entry *entry = &matrix.entries[i];
        REQUIRE(entry->row >= 0 && entry->row < matrix.rows);
        REQUIRE(entry->column >= 0 && entry->column < matrix.columns);
    }
    free(matrix.entries);
    return 0;
}
