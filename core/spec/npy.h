/* NumPy's .npy files, of numbers only. A function that fails gives its reason, to be freed. */
#ifndef PERFLAB_SPEC_NPY_H
#define PERFLAB_SPEC_NPY_H

#include "spec/workload_spec.h"

#include <stdio.h>

struct shape {
    size_t rank;
    uint64_t sizes[MAX_RANK];
    bool is_column_major;
};

struct npy_header {
    struct shape shape;
    perflab_type type;
    bool is_byte_swapped;
};

uint64_t shape_count(const struct shape *shape);
/* "(3, 4)". The caller frees it. */
char *shape_text(const struct shape *shape);
/* Sizes of 1 make no difference, and nor does the order in memory. */
bool shapes_agree(const struct shape *a, const struct shape *b);

/* Leaves the stream at the data, all of which is there. */
char *npy_read_header(FILE *file, struct npy_header *header);
/* Converts the data to the type of `to`, and to the order asked for. `to` has room for it, and for
 * two parts of each complex number. */
char *npy_read_data(FILE *file, const struct npy_header *header, bool is_column_major,
                    perflab_buffer *to);
/* Opens a file and reads its header. `*file` is NULL after a failure. */
char *npy_open(const char *path, FILE **file, struct npy_header *header);

/* `type` is that of `from`, or the complex one whose parts it holds. bf16 and the 8-bit floating
 * types, which NumPy lacks, are written as f32. False, with errno set, if that fails. */
bool npy_write(const char *path, const perflab_buffer *from, perflab_type type,
               const struct shape *shape);

#endif
