/* A kernel in a module's PTX, as instructions in basic blocks. The compiler's own text is expected,
 * as a cubin holds it: without .loc and .file. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_LINES_PTX_H
#define PERFLAB_WORKER_DEVICE_CUDA_LINES_PTX_H

#include "util/arena.h"

enum memory_space {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL
};

enum access_kind {
    ACCESS_NONE,
    ACCESS_PLAIN,
    ACCESS_ATOMIC,
    ACCESS_COPY,  /* from global to shared memory */
    ACCESS_MATRIX /* each of the first lanes gives a row's address */
};

struct ptx_access {
    enum access_kind kind;
    enum memory_space space;
    int bytes, lanes; /* for each lane; those that give an address */
    const char *base; /* a register, a variable or a number */
    long offset;
};

struct ptx_instruction {
    const char *start;  /* in the module's text */
    const char *guard;  /* such as "%p1" or "!%p1"; or "" */
    const char *opcode; /* such as "ld.global.f32" */
    const char *operands;
    int line;
    size_t block;
    struct ptx_access access;
};

struct ptx_block {
    const char *start; /* where code can be put that runs whenever the block does */
    size_t first, count, access_count;
    size_t next[2]; /* the blocks that may follow; NO_BLOCK for none */
    bool starts_function, is_in_kernel;
    bool polls; /* so how often it runs depends on the speed of other warps */
};

#define NO_BLOCK ((size_t)-1)

struct text_range {
    const char *start, *end;
};

/* The kernel, and every function of the module that it could call. */
struct ptx_kernel {
    const char *text;
    const char *header_end;
    struct ptx_instruction *instructions;
    struct ptx_block *blocks;
    struct text_range *omitted; /* the other kernels, and debugging information */
    const char **variables;     /* the names of those in global and constant memory */
    size_t count, block_count, omitted_count, variable_count;
    size_t entry; /* the kernel's first block */
    bool has_indirect_calls;
};

/* False if the text has no such kernel. The result points into `text`. */
bool ptx_read_kernel(const char *text, const char *name, struct arena *arena,
                     struct ptx_kernel *kernel);
/* Whether the opcode has that part, as "ld.global.f32" has "ld" and "f32". */
bool ptx_has(const struct ptx_instruction *instruction, const char *part);

#endif
