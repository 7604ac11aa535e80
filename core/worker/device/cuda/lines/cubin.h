/* A kernel's machine code in a cubin, and the lines that each instruction comes from. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_LINES_CUBIN_H
#define PERFLAB_WORKER_DEVICE_CUDA_LINES_CUBIN_H

#include "util/arena.h"
#include "worker/device/device.h"

enum {
    INSTRUCTION_BYTES = 16
};

struct source_place {
    const char *file;
    int line;
    uint64_t file_bytes;               /* when it was compiled; 0 if unknown */
    const struct source_place *caller; /* into which it is inlined; or NULL */
};

struct gpu_instruction {
    uint64_t words[2];
    const struct source_place *place; /* NULL in a subroutine of the compiler's, as for pow */
    int ptx_line;                     /* or 0 */
};

struct kernel_code {
    struct gpu_instruction *instructions;
    size_t count;
    const char *ptx; /* the whole module's, which -lineinfo leaves in a cubin; or NULL */
};

bool cubin_has_lines(struct span cubin);
bool cubin_has_kernel(struct span cubin, const char *name);
/* False if it has no such kernel. */
bool cubin_read_kernel(struct span cubin, const char *name, struct arena *arena,
                       struct kernel_code *code);

#endif
