/* The call is made three times: with the probes off, to see how evenly the multiprocessors work; to
 * count the runs of each basic block; and to log the addresses of an even sample of those runs. */
#include "worker/device/cuda/instrumented_call.h"

#include "util/memory.h"
#include "worker/device/cuda/cuda_private.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuModuleGetFunction) X(cuModuleGetGlobal_v2) \
    X(cuModuleLoadDataEx) X(cuMemcpyHtoD_v2) X(cuMemcpyDtoH_v2) X(cuMemAlloc_v2) \
    X(cuMemFree_v2) X(cuMemsetD8_v2)
// clang-format on

enum {
    MOST_COUNTED_WARPS = 512,
    FEWEST_REGISTERS = 32,
    /* The driver takes about a second for each few thousand. */
    MOST_INSTRUCTIONS = 40000,
    RUN_BYTES = WARP_LANES * sizeof(uint64_t)
};

static struct {
    DRIVER_FUNCTIONS(SYMBOL_MEMBER)
} driver;

enum stage {
    TIME_MULTIPROCESSORS,
    COUNT_RUNS,
    LOG_ADDRESSES,
    STAGES
};

struct copy {
    struct instrumented_kernel *kernel;
    struct ptx_kernel ptx;
    CUmodule module; /* it stays loaded, as modules_serve_profilers explains */
    CUdeviceptr on_gpu, log;
    struct probes *probes;
    size_t log_bytes;
};

static int attribute_of(CUfunction function, CUfunction_attribute attribute)
{
    int value = 0;
    driver.cuFuncGetAttribute(&value, attribute, function);
    return value;
}

/* A toolkit may be a few minor versions ahead of the driver, and few kernels need those. */
static bool lower_version(char *ptx)
{
    char *version = strstr(ptx, ".version ");
    char *dot = version ? strchr(version + 1, '.') : NULL;
    if (!dot || dot[1] <= '0')
        return false;
    dot[1]--;
    return true;
}

/* With no more registers than the original, so that as many blocks fit. */
static const char *compile(struct copy *copy, const struct launched_kernel *original,
                           struct arena *arena)
{
    char log[1024] = "";
    const int registers = attribute_of(original->function, CU_FUNC_ATTRIBUTE_NUM_REGS);
    CUjit_option options[] = {CU_JIT_MAX_REGISTERS, CU_JIT_ERROR_LOG_BUFFER,
                              CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    uintptr_t values[] = {registers < FEWEST_REGISTERS ? FEWEST_REGISTERS : registers,
                          (uintptr_t)log, sizeof log};
    char *text = ptx_with_probes(&copy->ptx);
    CUresult status = CUDA_SUCCESS;
    do {
        values[2] = sizeof log;
        status = driver.cuModuleLoadDataEx(&copy->module, text, COUNT_OF(options), options,
                                           (void **)values);
    } while (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION && lower_version(text));
    free(text);
    return status == CUDA_SUCCESS
               ? NULL
               : arena_format(arena, "the driver does not compile a kernel's PTX (%d): %.*s",
                              status, (int)strcspn(log, "\n"), log);
}

/* NVIDIA's headers alone may define a thousand. */
static bool is_used(const struct ptx_kernel *ptx, const char *variable)
{
    for (size_t i = 0; i < ptx->count; i++)
        if (strstr(ptx->instructions[i].operands, variable))
            return true;
    return false;
}

static void link_variables(const struct copy *copy, struct launched_kernel *original,
                           struct arena *arena)
{
    for (size_t i = 0; i < copy->ptx.variable_count; i++) {
        struct variable_copy one = {0};
        const char *name = copy->ptx.variables[i];
        if (is_used(&copy->ptx, name) &&
            driver.cuModuleGetGlobal_v2(&one.original, &one.bytes, original->module, name) ==
                CUDA_SUCCESS &&
            driver.cuModuleGetGlobal_v2(&one.copy, NULL, copy->module, name) == CUDA_SUCCESS)
            *ARENA_APPEND(arena, original->variables, original->variable_count) = one;
    }
}

/* Gives the problem, or NULL. */
static const char *substitute(struct copy *copy, struct launched_kernel *original,
                              struct arena *arena)
{
    static const CUfunction_attribute settings[] = {
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED};
    const char *text = copy->kernel->code->ptx, *name = original->facts.name;
    if (!text || !ptx_read_kernel(text, name, arena, &copy->ptx))
        return "a kernel's module has no PTX of it, as after separate compilation";
    /* Those would lead into the original's code. */
    if (copy->ptx.has_indirect_calls)
        return "a kernel's module calls functions through pointers";
    if (copy->ptx.count > MOST_INSTRUCTIONS)
        return "a kernel is too long to be instrumented";
    const char *problem = compile(copy, original, arena);
    CUfunction function = NULL;
    if (problem || driver.cuModuleGetFunction(&function, copy->module, name) != CUDA_SUCCESS ||
        driver.cuModuleGetGlobal_v2(&copy->on_gpu, NULL, copy->module, PROBES_VARIABLE) !=
            CUDA_SUCCESS)
        return problem ? problem : "the driver does not load a kernel's instrumented copy";
    if (attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) <
        extent_of(original->facts.block))
        return "a kernel's instrumented copy needs too many registers";
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        driver.cuFuncSetAttribute(function, settings[i],
                                  attribute_of(original->function, settings[i]));
    link_variables(copy, original, arena);
    original->substitute = function;
    copy->probes = arena_take(arena, probes_bytes(&copy->ptx), 1);
    const double warps =
        extent_of(original->facts.grid) * ceil(extent_of(original->facts.block) / WARP_LANES);
    while (warps / (double)(copy->probes->warp_mask + 1) > MOST_COUNTED_WARPS)
        copy->probes->warp_mask = 2 * copy->probes->warp_mask + 1;
    return NULL;
}

static size_t log_bytes_of(const struct copy *copy, size_t block)
{
    return copy->probes->blocks[block].runs
               ? LOGGED_RUNS * copy->ptx.blocks[block].access_count * RUN_BYTES
               : 0;
}

static bool make_log(struct copy *copy)
{
    for (size_t b = 0; b < copy->ptx.block_count; b++)
        copy->log_bytes += log_bytes_of(copy, b);
    if (driver.cuMemAlloc_v2(&copy->log, copy->log_bytes + 1) != CUDA_SUCCESS ||
        driver.cuMemsetD8_v2(copy->log, (unsigned char)NO_ADDRESS, copy->log_bytes) != CUDA_SUCCESS)
        return device_fail("the GPU has no room for a log of addresses");
    CUdeviceptr next = copy->log;
    for (size_t b = 0; b < copy->ptx.block_count; b++) {
        struct block_probe *probe = &copy->probes->blocks[b];
        probe->log = log_bytes_of(copy, b) ? next : 0;
        next += log_bytes_of(copy, b);
        while (probe->runs >> probe->log_shift > LOGGED_RUNS)
            probe->log_shift++;
        probe->runs = 0;
        probe->lanes = 0;
    }
    return true;
}

static bool set_probes(struct copy *copy, enum stage stage)
{
    copy->probes->is_counting = stage != TIME_MULTIPROCESSORS;
    for (size_t i = 0; i < MOST_MULTIPROCESSORS; i++)
        copy->probes->clocks[i].first = UINT64_MAX;
    return (stage != LOG_ADDRESSES || make_log(copy)) &&
           (driver.cuMemcpyHtoD_v2(copy->on_gpu, copy->probes, probes_bytes(&copy->ptx)) ==
                CUDA_SUCCESS ||
            device_fail("the probes cannot be set"));
}

static double balance_of(const struct probes *probes, int multiprocessors)
{
    double sum = 0, longest = 0;
    for (size_t i = 0; i < MOST_MULTIPROCESSORS; i++) {
        const uint64_t first = probes->clocks[i].first, last = probes->clocks[i].last;
        const double cycles = last > first ? (double)(last - first) : 0;
        sum += cycles;
        longest = fmax(longest, cycles);
    }
    return sum / multiprocessors / longest;
}

static bool read_findings(struct copy *copy, struct arena *arena)
{
    const struct ptx_kernel *ptx = &copy->ptx;
    if (!copy->probes->blocks[ptx->entry].runs) {
        copy->kernel->problem = "a kernel's instrumented copy did not run";
        return true;
    }
    char *log = allocate_zeroed(copy->log_bytes + 1, 1);
    const bool fine =
        !copy->log_bytes || driver.cuMemcpyDtoH_v2(log, copy->log, copy->log_bytes) == CUDA_SUCCESS;
    struct block_findings *blocks = arena_take(arena, ptx->block_count, sizeof *blocks);
    for (size_t b = 0; b < ptx->block_count; b++) {
        const struct block_probe *probe = &copy->probes->blocks[b];
        const size_t logged = probe->log ? probe->runs >> probe->log_shift : 0;
        blocks[b] = (struct block_findings){
            (double)probe->runs * (double)(copy->probes->warp_mask + 1),
            probe->runs ? (double)probe->lanes / probe->runs : 0,
            probe->log ? (const uint64_t *)(log + (probe->log - copy->log)) : NULL,
            logged < LOGGED_RUNS ? logged : LOGGED_RUNS};
    }
    if (fine)
        copy->kernel->work = executed_work_of(copy->kernel->code, ptx, blocks, arena);
    free(log);
    return fine || device_fail("the log of addresses cannot be read");
}

static bool run_stage(const struct timed_work *work, struct launched_kernels *launched,
                      struct copy *copies, size_t count, enum stage stage)
{
    bool fine = true;
    for (size_t i = 0; fine && i < count; i++)
        fine = set_probes(&copies[i], stage);
    fine = fine && cuda_wait() && ready_for_profiler(work);
    launches_follow(launched);
    fine = fine && call_and_wait(work);
    launches_follow(NULL);
    for (size_t i = 0; fine && i < count; i++)
        fine = driver.cuMemcpyDtoH_v2(copies[i].probes, copies[i].on_gpu,
                                      probes_bytes(&copies[i].ptx)) == CUDA_SUCCESS ||
               device_fail("the probes cannot be read");
    return fine;
}

bool run_instrumented(const struct timed_work *work, struct launched_kernels *launched,
                      struct instrumented_kernel *kernels, size_t count, int multiprocessors)
{
    if (!load_symbols(dlopen("libcuda.so.1", RTLD_NOW), DRIVER_FUNCTIONS(SYMBOL_NAME), &driver))
        return device_fail("opening the driver: %s", dlerror());
    struct arena *arena = &launched->arena;
    struct copy *copies = arena_take(arena, count + 1, sizeof *copies);
    size_t ready = 0;
    for (size_t i = 0; i < count; i++) {
        struct copy *copy = &copies[ready];
        *copy = (struct copy){.kernel = &kernels[i]};
        kernels[i].problem = substitute(copy, &launched->items[kernels[i].launched], arena);
        ready += !kernels[i].problem;
    }
    bool fine = true;
    for (enum stage stage = 0; fine && ready && stage < STAGES; stage++) {
        fine = run_stage(work, launched, copies, ready, stage);
        for (size_t i = 0; stage == TIME_MULTIPROCESSORS && i < ready; i++)
            copies[i].kernel->balance = balance_of(copies[i].probes, multiprocessors);
    }
    for (size_t i = 0; i < ready; i++) {
        fine = fine && read_findings(&copies[i], arena);
        if (copies[i].log)
            driver.cuMemFree_v2(copies[i].log);
    }
    return fine;
}
