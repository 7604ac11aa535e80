/* What each machine instruction of a kernel does in one call, worked out from the probes in its
 * PTX.
 */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_LINES_EXECUTED_WORK_H
#define PERFLAB_WORKER_DEVICE_CUDA_LINES_EXECUTED_WORK_H

#include "worker/device/cuda/lines/access_pattern.h"
#include "worker/device/cuda/lines/cubin.h"

struct block_findings {
    double runs, lanes; /* in all the warps; and in one run, on average */
    const uint64_t *log;
    size_t logged_runs;
};

/* Of one instruction, or summed over many. Instructions are counted once for a warp. */
struct executed_work {
    double instructions, lanes;
    double idle; /* those instructions that full warps would spare */
    double f64_instructions, conversions, tensor_instructions;
    struct traffic traffic;
    const struct ptx_instruction *origin; /* or NULL */
    size_t branch;                        /* the instruction that leaves its lanes idle */
};

/* One item for each instruction of `code`, from one for each block of `ptx`. */
struct executed_work *executed_work_of(const struct kernel_code *code, const struct ptx_kernel *ptx,
                                       const struct block_findings *blocks, struct arena *arena);
void add_executed_work(struct executed_work *sum, const struct executed_work *more);
void put_executed_work(const struct executed_work *sum, json_t *holder);

#endif
