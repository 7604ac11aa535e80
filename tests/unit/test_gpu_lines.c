/* All of a GPU's hot lines that needs no GPU: real cubins, with invented samples and addresses. */
#include "unit.h"

#include "protocol/hot_lines.h"
#include "protocol/metrics.h"
#include "util/layout.h"
#include "util/memory.h"
#include "worker/device/backends.h"
#include "worker/device/cuda/lines/line_blame.h"
#include "worker/device/cuda/lines/sass.h"
#include "worker/device/cuda/nvrtc_facts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct traffic strided(struct ptx_access access, uint64_t first, unsigned stride,
                              int sharing)
{
    uint64_t addresses[WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++)
        addresses[lane] = first + (uint64_t)(lane / sharing) * stride;
    access.lanes = access.lanes ? access.lanes : WARP_LANES;
    return traffic_of(&access, addresses);
}

static void a_request_costs_its_sectors(void **state)
{
    (void)state;
    static const struct {
        int bytes;
        unsigned first, stride;
        double sectors, fewest, cache_lines;
    } rows[] = {{4, 0, 4, 4, 4, 1}, {4, 4, 4, 5, 4, 2},     {4, 0, 0, 1, 1, 1},
                {4, 0, 8, 8, 4, 2}, {16, 0, 16, 16, 16, 4}, {4, 0, 4096, 32, 4, 32},
                {1, 0, 1, 1, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct traffic got =
            strided((struct ptx_access){ACCESS_PLAIN, SPACE_GENERIC, .bytes = rows[i].bytes},
                    4096 + rows[i].first, rows[i].stride, 1);
        assert_near(got.sectors, rows[i].sectors, 0);
        assert_near(got.fewest_sectors, rows[i].fewest, 0);
        assert_near(got.cache_lines, rows[i].cache_lines, 0);
        assert_near(got.shared_cycles + got.local_sectors, 0, 0);
    }
}

static void a_shared_access_costs_its_fullest_bank(void **state)
{
    (void)state;
    static const struct {
        enum access_kind kind;
        int bytes, stride, sharing, lanes;
        double cycles, fewest;
    } rows[] = {{ACCESS_PLAIN, 4, 4, 1, 32, 1, 1},      {ACCESS_PLAIN, 4, 128, 1, 32, 32, 1},
                {ACCESS_PLAIN, 4, 132, 1, 32, 1, 1},    {ACCESS_PLAIN, 4, 0, 1, 32, 1, 1},
                {ACCESS_PLAIN, 1, 1, 1, 32, 1, 1},      {ACCESS_PLAIN, 8, 8, 1, 32, 2, 2},
                {ACCESS_PLAIN, 16, 16, 1, 32, 4, 4},    {ACCESS_PLAIN, 16, 32, 1, 32, 8, 4},
                {ACCESS_PLAIN, 16, 16, 2, 32, 2, 2},    {ACCESS_ATOMIC, 4, 0, 1, 32, 32, 32},
                {ACCESS_MATRIX, 16, 128, 1, 16, 16, 2}, {ACCESS_MATRIX, 16, 144, 1, 16, 2, 2}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct ptx_access access = {rows[i].kind, SPACE_GENERIC, rows[i].bytes,
                                          .lanes = rows[i].lanes};
        const struct traffic got =
            strided(access, IN_SHARED_MEMORY, (unsigned)rows[i].stride, rows[i].sharing);
        assert_near(got.shared_cycles, rows[i].cycles, 0);
        assert_near(got.fewest_shared_cycles, rows[i].fewest, 0);
        assert_near(got.requests, 0, 0);
    }
}

static void ptx_is_read_as_blocks_and_accesses(void **state)
{
    (void)state;
    static const char text[] =
        ".version 8.0\n.target sm_90\n.address_size 64\n"
        ".global .align 4 .b8 table[2] = {1, 2};\n.shared .b32 tile;\n"
        ".entry kk() { ret; }\n"
        ".visible .entry k(.param .u64 p) {\n"
        ".reg .b64 %rd<2>; ld.param.u64 %rd1, [p]; // not; code }\n"
        "again: .pragma \"a;b\";\n"
        "@!%p1 ld.global.nc.L2::128B.v2.bf16x2 {%r1, %r2}, [%rd1+-8];\n"
        "{ wait: mbarrier.try_wait.shared::cta.b64 q, [%r1], 0; @!q bra wait; }\n"
        "cp.async.cg.shared.global [ %r1 + 0 ], [ %rd1 + 32 ], 0x10, %r2;\n"
        "@%p1 bra again;\n"
        "ret; }\n";
    struct arena arena = {0};
    struct ptx_kernel kernel;
    assert_false(ptx_read_kernel(text, "kkk", &arena, &kernel));
    assert_true(ptx_read_kernel(text, "k", &arena, &kernel));
    assert_true(kernel.variable_count == 1 && text_equal(kernel.variables[0], "table"));
    assert_true(kernel.block_count == 5 && kernel.omitted_count == 1 && kernel.count == 7);
    assert_true(kernel.blocks[3].next[0] == 4 && kernel.blocks[3].next[1] == 1);
    assert_true(kernel.blocks[0].access_count == 0 && kernel.blocks[1].access_count == 1);
    assert_true(kernel.blocks[2].polls && !kernel.blocks[3].polls);
    const struct ptx_instruction *load = &kernel.instructions[1], *copy = &kernel.instructions[4];
    assert_true(load->line == 10 && text_equal(load->guard, "!%p1"));
    assert_true(load->access.bytes == 8 && load->access.offset == -8);
    assert_true(copy->access.bytes == 16 && copy->access.offset == 32);
    assert_false(kernel.has_indirect_calls);
    assert_true(text_equal(copy->access.base, "%rd1") && copy->access.space == SPACE_GLOBAL);
    assert_true(ptx_read_kernel(
        ".address_size 64\n.entry k() { { p : .callprototype _ (); call %rd1, (), p; } }", "k",
        &arena, &kernel));
    assert_true(kernel.has_indirect_calls);
    arena_free(&arena);
}

#ifdef HAVE_NVRTC_H

/* The kernel is not the first, since callers are numbered within each. */
static const char source[] =
    "#line 1 \"mine.cu\"\n"
    "extern \"C\" __global__ void k(const float *x, float *y, int n) {\n"
    "    __shared__ __align__(16) float tile[1024];\n"
    "    float v = x[threadIdx.x * n];\n"
    "    tile[threadIdx.x] = v + 1;\n"
    "    __syncthreads();\n"
    "    const float *own = tile + 4 * threadIdx.x; v = own[0] + own[1] + own[2] + own[3];\n"
    "    if (threadIdx.x % 4 == 0) {\n"
    "        _Pragma(\"unroll\") for (int i = 0; i < 200; i++) v = v * v + 0.25f;\n"
    "    }\n"
    "    atomicAdd(y + threadIdx.x, v); // <b>\n"
    "}\n"
    "extern \"C\" __global__ void other(int *y) {\n"
    "    y[1] = y[2];\n"
    "    atomicAdd(y, 1);\n"
    "}\n"
    "extern \"C\" __global__ void power(double *y) {\n"
    "    double v = pow(y[0], y[1]);\n"
    "    y[2] = v;\n"
    "}\n";

enum {
    LOAD_LINE = 3,
    SHARED_LINE = 6,
    BRANCH_LINE = 7,
    ATOMIC_LINE = 10,
    POWER_LINE = 17
};

static const int capabilities[] = {75, 80, 90, 100, 120};

/* False if this NVRTC does not know the chip. */
static bool compile_for(int capability, const char *name, struct arena *arena,
                        struct kernel_code *code)
{
    if (!architecture_for(capability, false).is_native)
        return false;
    const struct strings none = {0};
    struct compiled compiled;
    const enum compile_result result = backend_compile(
        PERFLAB_CUDA, &(struct compile_job){source, capability, false, &none, &none}, &compiled);
    if (result == COMPILE_UNAVAILABLE)
        skip();
    assert_int_equal(result, COMPILE_OK);
    const struct span cubin = {compiled.image, compiled.size};
    assert_false(cubin_has_kernel(cubin, "o"));
    assert_true(cubin_read_kernel(cubin, name, arena, code));
    compiled_free(&compiled);
    return true;
}

static struct hot_lines lines_of(const struct kernel_profile *kernel, struct arena *arena)
{
    json_t *reply = json_object();
    put_gpu_lines(kernel, 1, source, reply);
    const struct hot_lines lines = hot_lines_read(reply, arena);
    json_decref(reply);
    assert_true(lines.count > 0);
    return lines;
}

static size_t find_instruction(const struct kernel_code *code, enum sass_kind kind, int bytes)
{
    for (size_t i = 0; i < code->count; i++)
        if (sass_kind_of(&code->instructions[i]) == kind &&
            sass_access_bytes(&code->instructions[i]) == bytes)
            return i;
    fail_msg("no instruction of kind %d moves %d bytes", kind, bytes);
    return 0;
}

static struct hot_line line_of_sample(const struct kernel_code *code, size_t index,
                                      enum warp_state state, struct arena *arena)
{
    const struct kernel_profile kernel = {
        "k", 0.5, *code, .samples = arena_take(arena, code->count, sizeof *kernel.samples)};
    kernel.samples[index][state] = 100;
    return *lines_of(&kernel, arena).items;
}

static void samples_go_to_the_users_line_and_a_wait_to_its_load(void **state)
{
    (void)state;
    for (size_t c = 0; c < COUNT_OF(capabilities); c++) {
        struct arena arena = {0};
        struct kernel_code code;
        if (!compile_for(capabilities[c], "k", &arena, &code))
            continue;
        struct hot_line line = line_of_sample(&code, find_instruction(&code, SASS_GLOBAL, 0),
                                              STATE_AWAITS_MEMORY_QUEUE, &arena);
        assert_string_equal(line.file, "mine.cu");
        assert_int_equal(line.line, ATOMIC_LINE);
        assert_string_equal(line.text, "atomicAdd(y + threadIdx.x, v); // <b>");
        assert_near(line.share, 0.5, 1e-12);
        const size_t load = find_instruction(&code, SASS_GLOBAL, 4);
        size_t user = load + 1;
        while (!(sass_waits_for(&code.instructions[user]) & sass_sets(&code.instructions[load])))
            assert_true(++user < code.count);
        assert_int_equal(line_of_sample(&code, user, STATE_ISSUING, &arena).line, LOAD_LINE + 1);
        line = line_of_sample(&code, user, STATE_AWAITS_MEMORY, &arena);
        assert_int_equal(line.line, LOAD_LINE);
        assert_near(line.lost[CAUSE_LATENCY], 0.5, 1e-12);
        assert_int_equal(code.instructions[find_instruction(&code, SASS_SHARED, 16)].place->line,
                         SHARED_LINE);
        arena_free(&arena);
    }
}

static void a_subroutine_of_the_compilers_counts_for_its_call(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct kernel_profile kernel = {"power", .share = 1};
    assert_true(compile_for(90, kernel.name, &arena, &kernel.code));
    kernel.samples = arena_take(&arena, kernel.code.count, sizeof *kernel.samples);
    for (size_t i = 0; i < kernel.code.count; i++)
        kernel.samples[i][STATE_ISSUING] = 1;
    const struct hot_line first = *lines_of(&kernel, &arena).items;
    assert_true(first.line == POWER_LINE && first.share > 0.9);
    arena_free(&arena);
}

/* What the probes would find in one warp. */
static struct block_findings *findings_of(const struct ptx_kernel *ptx, unsigned stride,
                                          struct arena *arena)
{
    struct block_findings *blocks = arena_take(arena, ptx->block_count, sizeof *blocks);
    for (size_t b = 0; b < ptx->block_count; b++) {
        const struct ptx_block *block = &ptx->blocks[b];
        uint64_t *log = arena_take(arena, block->access_count * WARP_LANES + 1, sizeof *log);
        blocks[b] = (struct block_findings){1, block->count > 150 ? 8 : 32, log, 1};
        for (size_t i = block->first; i < block->first + block->count; i++) {
            const struct ptx_instruction *one = &ptx->instructions[i];
            const uint64_t step = !ptx_has(one, "ld") ? 4 : ptx_has(one, "shared") ? 16 : stride;
            for (uint64_t lane = 0; one->access.kind && lane < WARP_LANES; lane++)
                *log++ = lane * step + (uint64_t)one->access.offset;
        }
    }
    return blocks;
}

static void probes_put_each_waste_on_its_line(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct kernel_profile kernel = {"k", .share = 1};
    struct ptx_kernel ptx;
    assert_true(compile_for(90, "k", &arena, &kernel.code));
    assert_true(ptx_read_kernel(kernel.code.ptx, "k", &arena, &ptx));
    kernel.work = executed_work_of(&kernel.code, &ptx, findings_of(&ptx, 4096, &arena), &arena);
    struct executed_work sum = {0};
    for (size_t i = 0; i < kernel.code.count; i++)
        add_executed_work(&sum, &kernel.work[i]);
    json_t *reply = json_object();
    put_executed_work(&sum, reply);
    /* The four reads of the tile would conflict, if they had not become one. */
    assert_near(get_metric(reply, METRIC_SHARED_CYCLES), 1 + 4, 0);
    assert_near(get_metric(reply, METRIC_BANK_CONFLICTS), 0, 0);
    assert_near(get_metric(reply, METRIC_SECTORS_PER_REQUEST), (32 + 4) / 2.0, 0);
    assert_near(get_metric(reply, METRIC_ATOMIC_REQUESTS), 0.5, 0);
    assert_near(get_metric(reply, METRIC_INSTRUCTIONS), 225, 15);
    json_decref(reply);
    const struct hot_lines lines = lines_of(&kernel, &arena);
    assert_true(lines.are_estimated);
    assert_int_equal(lines.items[0].line, BRANCH_LINE);
    assert_true(lines.items[0].lost[CAUSE_DIVERGENCE] > 0.4);
    for (size_t i = 0; i < lines.count; i++)
        assert_int_equal(lines.items[i].lost[CAUSE_UNCOALESCED] > 0,
                         lines.items[i].line == LOAD_LINE);
    arena_free(&arena);
}

static void the_assembler_takes_a_kernel_with_probes(void **state)
{
    (void)state;
    for (size_t c = 0; c < COUNT_OF(capabilities); c++) {
        struct arena arena = {0};
        struct kernel_code code;
        struct ptx_kernel ptx;
        if (!compile_for(capabilities[c], "k", &arena, &code))
            continue;
        assert_true(ptx_read_kernel(code.ptx, "k", &arena, &ptx));
        const char *text = arena_adopt(&arena, ptx_with_probes(&ptx));
        assert_null(strstr(text, "other"));
        /* NOLINTNEXTLINE(cert-env33-c): the command is fixed */
        FILE *assembler = popen(
            arena_format(&arena,
                         "PATH='%s/../bin:%s/../../../bin':$PATH ptxas -arch=sm_%d -o /dev/null -",
                         CUDA_LIBDIR, CUDA_LIBDIR, capabilities[c]),
            "we");
        assert_non_null(assembler);
        fputs(text, assembler);
        assert_int_equal(pclose(assembler), 0);
        arena_free(&arena);
    }
}

#endif

int main(void)
{
    setenv("PERFLAB_CACHE", "off", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_costs_its_sectors),
        cmocka_unit_test(a_shared_access_costs_its_fullest_bank),
        cmocka_unit_test(ptx_is_read_as_blocks_and_accesses),
#ifdef HAVE_NVRTC_H
        cmocka_unit_test(samples_go_to_the_users_line_and_a_wait_to_its_load),
        cmocka_unit_test(a_subroutine_of_the_compilers_counts_for_its_call),
        cmocka_unit_test(probes_put_each_waste_on_its_line),
        cmocka_unit_test(the_assembler_takes_a_kernel_with_probes),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
