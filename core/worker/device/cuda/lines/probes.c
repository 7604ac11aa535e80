#include "worker/device/cuda/lines/probes.h"

#include "util/strbuf.h"

#include <stdlib.h>
#include <string.h>

#define AT PROBES_VARIABLE "+%zu"
#define SCRATCH "{ .reg .pred %%pl_p, %%pl_q; .reg .b32 %%pl_r<6>; .reg .b64 %%pl_d<4>;\n"

/* In each run of warp_mask + 1 warps, a hash picks one. */
static void add_prologue(struct strbuf *to)
{
    strbuf_format(to, "\n.reg .pred %%pl_counts, %%pl_logs; .reg .b64 %%pl_log;\n" SCRATCH);
    strbuf_add(to,
               "mov.u32 %pl_r0, %ctaid.z; mov.u32 %pl_r1, %nctaid.y; mov.u32 %pl_r2, %ctaid.y;\n"
               "mad.lo.u32 %pl_r0, %pl_r0, %pl_r1, %pl_r2;\n"
               "mov.u32 %pl_r1, %nctaid.x; mov.u32 %pl_r2, %ctaid.x;\n"
               "cvt.u64.u32 %pl_d0, %pl_r2; mad.wide.u32 %pl_d0, %pl_r0, %pl_r1, %pl_d0;\n"
               "mov.u32 %pl_r0, %tid.z; mov.u32 %pl_r1, %ntid.y; mov.u32 %pl_r2, %tid.y;\n"
               "mad.lo.u32 %pl_r0, %pl_r0, %pl_r1, %pl_r2;\n"
               "mov.u32 %pl_r3, %ntid.x; mov.u32 %pl_r2, %tid.x;\n"
               "mad.lo.u32 %pl_r0, %pl_r0, %pl_r3, %pl_r2; shr.u32 %pl_r0, %pl_r0, 5;\n"
               "mov.u32 %pl_r2, %ntid.z; mul.lo.u32 %pl_r1, %pl_r1, %pl_r2;\n"
               "mad.lo.u32 %pl_r1, %pl_r1, %pl_r3, 31; shr.u32 %pl_r1, %pl_r1, 5;\n"
               "cvt.u64.u32 %pl_d1, %pl_r1; cvt.u64.u32 %pl_d2, %pl_r0;\n"
               "mad.lo.u64 %pl_d0, %pl_d0, %pl_d1, %pl_d2;\n");
    strbuf_format(to, "ld.global.u64 %%pl_d3, [" AT "]; ld.global.u64 %%pl_d1, [" AT "];\n",
                  offsetof(struct probes, is_counting), offsetof(struct probes, warp_mask));
    strbuf_add(to, "popc.b64 %pl_r0, %pl_d1; shr.u64 %pl_d2, %pl_d0, %pl_r0;\n"
                   "mad.lo.u64 %pl_d2, %pl_d2, %pl_d2, 12345;\n"
                   "mul.lo.u64 %pl_d2, %pl_d2, 0x9E3779B97F4A7C15; shr.u64 %pl_d2, %pl_d2, 32;\n"
                   "xor.b64 %pl_d0, %pl_d0, %pl_d2; and.b64 %pl_d0, %pl_d0, %pl_d1;\n"
                   "setp.ne.u64 %pl_p, %pl_d3, 0; setp.eq.and.u64 %pl_counts, %pl_d0, 0, %pl_p;\n"
                   "mov.u64 %pl_log, 0; }\n");
}

/* Sets %pl_r0 to the active lanes, and %pl_p in the first of them. */
static void add_election(struct strbuf *to)
{
    strbuf_add(to, "activemask.b32 %pl_r0; mov.u32 %pl_r1, %lanemask_lt;\n"
                   "and.b32 %pl_r1, %pl_r1, %pl_r0; setp.eq.u32 %pl_p, %pl_r1, 0;\n");
}

static void add_clock(struct strbuf *to, const char *guard, const char *operation, size_t offset)
{
    strbuf_format(to, SCRATCH);
    add_election(to);
    if (*guard)
        strbuf_format(to, "setp.eq.and.u32 %%pl_p, %%pl_r1, 0, %s;\n", guard);
    strbuf_format(
        to,
        "mov.u32 %%pl_r0, %%smid; and.b32 %%pl_r0, %%pl_r0, %d;\n"
        "mov.u64 %%pl_d0, " PROBES_VARIABLE "; mad.wide.u32 %%pl_d0, %%pl_r0, %zu, %%pl_d0;\n"
        "mov.u64 %%pl_d1, %%clock64; @%%pl_p red.global.%s.u64 [%%pl_d0+%zu], %%pl_d1; }\n",
        MOST_MULTIPROCESSORS - 1, sizeof((struct probes *)0)->clocks[0], operation, offset);
}

/* The run's number is in %pl_r3 of the first active lane. A hash again picks among neighbours. */
static void add_choice_of_run(struct strbuf *to, size_t at, size_t access_count)
{
    strbuf_format(
        to,
        "brev.b32 %%pl_r1, %%pl_r0; clz.b32 %%pl_r1, %%pl_r1;\n"
        "shfl.sync.idx.b32 %%pl_r3, %%pl_r3, %%pl_r1, 31, %%pl_r0;\n"
        "ld.global.u32 %%pl_r2, [" AT "]; ld.global.u64 %%pl_log, [" AT "];\n"
        "shr.u32 %%pl_r4, %%pl_r3, %%pl_r2; mad.lo.u32 %%pl_r5, %%pl_r4, %%pl_r4, 12345;\n"
        "mul.lo.u32 %%pl_r5, %%pl_r5, 0x9E3779B1; brev.b32 %%pl_r5, %%pl_r5;\n"
        "xor.b32 %%pl_r5, %%pl_r5, %%pl_r3; bfe.u32 %%pl_r5, %%pl_r5, 0, %%pl_r2;\n"
        "setp.ne.u64 %%pl_p, %%pl_log, 0; setp.lt.and.u32 %%pl_p, %%pl_r4, %d, %%pl_p;\n"
        "setp.eq.and.u32 %%pl_logs, %%pl_r5, 0, %%pl_p; mov.u32 %%pl_r1, %%laneid;\n"
        "mad.lo.u32 %%pl_r4, %%pl_r4, %zu, %%pl_r1; mad.wide.u32 %%pl_log, %%pl_r4, 8, %%pl_log;\n",
        at + offsetof(struct block_probe, log_shift), at + offsetof(struct block_probe, log),
        LOGGED_RUNS, access_count * WARP_LANES);
}

static void add_block_probe(struct strbuf *to, const struct ptx_block *block, size_t number)
{
    const size_t at = sizeof(struct probes) + number * sizeof(struct block_probe);
    if (block->starts_function)
        add_prologue(to);
    if (block->starts_function && block->is_in_kernel)
        add_clock(to, "", "min", offsetof(struct probes, clocks[0].first));
    strbuf_format(to, SCRATCH "mov.pred %%pl_logs, 0; @!%%pl_counts bra.uni $pl_skip%zu;\n",
                  number);
    add_election(to);
    strbuf_format(to,
                  "popc.b32 %%pl_r2, %%pl_r0; cvt.u64.u32 %%pl_d0, %%pl_r2; mov.u32 %%pl_r3, 0;\n"
                  "@%%pl_p red.global.add.u64 [" AT "], %%pl_d0;\n"
                  "@%%pl_p atom.global.add.u32 %%pl_r3, [" AT "], 1;\n",
                  at + offsetof(struct block_probe, lanes),
                  at + offsetof(struct block_probe, runs));
    if (block->access_count)
        add_choice_of_run(to, at, block->access_count);
    strbuf_format(to, "$pl_skip%zu: }\n", number);
}

/* An address in shared memory may be in a register of either size, and cvt takes both. */
static void add_access_probe(struct strbuf *to, const struct ptx_instruction *one, size_t number)
{
    const struct ptx_access *access = &one->access;
    const bool is_short = access->space == SPACE_SHARED || access->space == SPACE_LOCAL;
    strbuf_format(to, SCRATCH);
    if (!is_short)
        strbuf_format(to, "mov.b64 %%pl_d0, %s;\n", access->base);
    else if (*access->base == '%')
        strbuf_format(to, "cvt.u64.u32 %%pl_d0, %s;\n", access->base);
    else
        strbuf_format(to, "mov.u32 %%pl_r0, %s; cvt.u64.u32 %%pl_d0, %%pl_r0;\n", access->base);
    strbuf_format(to, "add.s64 %%pl_d0, %%pl_d0, %ld;\n", access->offset);
    if (is_short)
        strbuf_add(to, "and.b64 %pl_d0, %pl_d0, 0xffffff;\n");
    if (access->space == SPACE_GENERIC)
        strbuf_format(
            to,
            "isspacep.shared %%pl_p, %%pl_d0; isspacep.local %%pl_q, %%pl_d0;\n"
            "@%%pl_p or.b64 %%pl_d0, %%pl_d0, %llu; @%%pl_q or.b64 %%pl_d0, %%pl_d0, %llu;\n",
            (unsigned long long)IN_SHARED_MEMORY, (unsigned long long)IN_LOCAL_MEMORY);
    strbuf_format(
        to, "and.pred %%pl_p, %%pl_logs, %s; @%%pl_p st.global.u64 [%%pl_log+%zu], %%pl_d0; }\n",
        *one->guard ? one->guard : "%pl_logs", number * WARP_LANES * sizeof(uint64_t));
}

struct copier {
    const struct ptx_kernel *kernel;
    struct strbuf text;
    const char *copied;
    size_t omitted;
};

static struct strbuf *copy_up_to(struct copier *copier, const char *end)
{
    const struct text_range *range = copier->omitted < copier->kernel->omitted_count
                                         ? &copier->kernel->omitted[copier->omitted]
                                         : NULL;
    const bool omits = range && range->start < end;
    char *part = strndup(copier->copied, (size_t)((omits ? range->start : end) - copier->copied));
    strbuf_add(&copier->text, part ? part : "");
    free(part);
    copier->copied = omits ? range->end : end;
    copier->omitted += omits;
    return omits ? copy_up_to(copier, end) : &copier->text;
}

char *ptx_with_probes(const struct ptx_kernel *kernel)
{
    struct copier copier = {kernel, .copied = kernel->text};
    strbuf_format(copy_up_to(&copier, kernel->header_end),
                  "\n.visible .global .align 128 .b8 " PROBES_VARIABLE "[%zu];",
                  probes_bytes(kernel));
    for (size_t b = 0; b < kernel->block_count; b++) {
        const struct ptx_block *block = &kernel->blocks[b];
        add_block_probe(copy_up_to(&copier, block->start), block, b);
        size_t accesses = 0;
        for (size_t i = block->first; i < block->first + block->count; i++) {
            const struct ptx_instruction *one = &kernel->instructions[i];
            if (one->access.kind)
                add_access_probe(copy_up_to(&copier, one->start), one, accesses++);
            else if (ptx_has(one, "exit") || (ptx_has(one, "ret") && block->is_in_kernel))
                add_clock(copy_up_to(&copier, one->start), one->guard, "max",
                          offsetof(struct probes, clocks[0].last));
        }
    }
    return strbuf_take(copy_up_to(&copier, strchr(copier.copied, '\0')));
}
