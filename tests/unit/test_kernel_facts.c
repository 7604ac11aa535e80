/* All of kernels' facts and counters that needs no GPU. The chips' counters are CUPTI's own. */
#include "unit.h"

#include "protocol/kernel_list.h"
#include "protocol/metrics.h"
#include "util/json.h"
#include "util/memory.h"
#include "worker/device/cuda/counter_table.h"

#include <string.h>

static struct kernel_facts launch_of(const char *name, double blocks, double registers)
{
    return (struct kernel_facts){.name = name,
                                 .grid = {blocks, 1, 1},
                                 .block = {128, 1, 1},
                                 .registers = registers,
                                 .occupancy = 16 / registers,
                                 .occupancy_limit = ""};
}

static void launches_are_gathered_and_ranked(void **state)
{
    (void)state;
    struct kernel_tally tally = {.other_seconds = 2};
    kernel_tally_add(&tally, launch_of("scan", 1000, 64), 1);
    kernel_tally_add(&tally, launch_of("sum", 10, 32), 3);
    kernel_tally_add(&tally, launch_of("sum", 1, 32), 1);
    kernel_tally_add(&tally, launch_of("sum", 10, 32), 3);
    json_t *reply = json_object();
    kernel_tally_put(&tally, reply);
    struct arena arena = {0};
    const struct kernel_list list = kernel_list_read(reply, &arena);
    assert_int_equal(list.count, 3);
    assert_true(kernel_list_is_whole(&list));
    assert_string_equal(list.items[0].name, "sum");
    assert_near(list.items[0].launches, 2, 0);
    assert_near(list.items[0].share, 0.6, 1e-12);
    assert_near(get_metric(reply, METRIC_LAUNCHES), 4, 0);
    assert_near(get_metric(reply, METRIC_REGISTERS), 64, 0);
    assert_near(get_metric(reply, METRIC_OCCUPANCY), 0.5, 0);
    arena_free(&arena);
    json_decref(reply);
    kernel_tally_free(&tally);
}

static void a_long_list_is_cut_but_its_metrics_are_whole(void **state)
{
    (void)state;
    struct kernel_tally tally = {0};
    for (int step = 1; step <= 200; step++)
        kernel_tally_add(&tally, launch_of("update", step, step == 1 ? 255 : 32), NAN);
    json_t *reply = json_object();
    kernel_tally_put(&tally, reply);
    struct arena arena = {0};
    const struct kernel_list list = kernel_list_read(reply, &arena);
    assert_int_equal(list.count, 32);
    assert_near(list.items[0].grid[0], 200, 0);
    assert_false(kernel_list_is_whole(&list));
    kernel_list_put(&list, reply);
    assert_near(get_metric(reply, METRIC_LAUNCHES), 200, 0);
    assert_near(get_metric(reply, METRIC_REGISTERS), 255, 0);
    arena_free(&arena);
    json_decref(reply);
    kernel_tally_free(&tally);
}

static void metrics_follow_from_counters(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        double value;
    } chip[] = {{"smsp__sass_thread_inst_executed_op_fadd_pred_on", 1},
                {"smsp__sass_thread_inst_executed_op_ffma_pred_on", 10},
                {"smsp__sass_thread_inst_executed_op_dfma_pred_on", 100},
                {"smsp__sass_thread_inst_executed_op_hfma_pred_on", 5},
                {"sm__ops_path_tensor_src_fp8", 1000},
                {"sm__ops_path_tensor_src_fp8_sparsity_off", 1000},
                {"sm__ops_path_tensor_src_int8", 7},
                {"smsp__sass_data_bytes_mem_global", 40},
                {"smsp__sass_sectors_mem_global", 10},
                {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared", 0},
                {"l1tex__data_pipe_lsu_wavefronts_mem_shared", 0},
                {"sm__warps_active", 25},
                {"smsp__warps_active", 200},
                {"smsp__warps_issue_stalled_long_scoreboard", 90},
                {"smsp__warps_issue_stalled_long_scoreboard_pipe_l1tex", 90},
                {"smsp__warps_issue_stalled_drain", 10}};
    struct strings base = {0};
    for (size_t i = 0; i < COUNT_OF(chip); i++)
        strings_add(&base, chip[i].name);
    struct strings wanted = counters_wanted(&base, true);
    double values[2 * COUNT_OF(chip)] = {0};
    for (size_t w = 0; w < wanted.count; w++)
        for (size_t i = 0; i < COUNT_OF(chip); i++)
            if (starts_with(wanted.items[w], chip[i].name) &&
                wanted.items[w][strlen(chip[i].name)] == '.')
                values[w] = chip[i].value;
    json_t *reply = json_object();
    counters_put(&wanted, values, reply);
    assert_near(get_metric(reply, METRIC_F32_FLOPS), 21, 0);
    assert_near(get_metric(reply, METRIC_COUNTED_FLOPS), 21 + 200 + 1000, 0);
    assert_near(get_metric(reply, METRIC_COALESCING), 0.125, 0);
    assert_near(get_metric(reply, METRIC_ACHIEVED_OCCUPANCY), 0.25, 0);
    assert_near(get_metric(reply, METRIC_STALL_MEMORY), 0.5, 0);
    assert_true(isnan(get_metric(reply, METRIC_BANK_CONFLICTS)));
    assert_true(isnan(get_metric(reply, METRIC_DRAM_BYTES)));
    json_decref(reply);
    struct strings unpatched = counters_wanted(&base, false);
    assert_in_range(unpatched.count, 1, wanted.count - 1);
    for (size_t i = 0; i < unpatched.count; i++)
        assert_null(strstr(unpatched.items[i], "_sass_"));
    strings_free(&unpatched);
    strings_free(&wanted);
    strings_free(&base);
}

static void a_kernel_that_cannot_be_patched_has_no_count_of_flops(void **state)
{
    (void)state;
    char *names[] = {"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum",
                     "smsp__sass_sectors_mem_global.sum",
                     "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"};
    json_t *reply = json_object();
    counters_put(&(struct strings){names, COUNT_OF(names)}, (const double[]){0, 0, 10}, reply);
    assert_true(isnan(get_metric(reply, METRIC_F32_FLOPS)));
    assert_near(get_metric(reply, METRIC_GLOBAL_BYTES), 320, 0);
    json_decref(reply);
}

#ifdef HAVE_CUDA

#include "worker/device/cuda/cuda_private.h"

/* Worked out from the limits of compute capability 9.0 in CUDA's programming guide. */
static void occupancy_is_that_of_an_h100(void **state)
{
    (void)state;
    static const struct {
        double threads, registers, shared_bytes, occupancy;
        const char *limit;
    } rows[] = {{256, 32, 0, 1, ""},
                {128, 255, 0, 0.125, "registers"},
                {256, 33, 0, 0.75, "registers"},
                {128, 32, 100 << 10, 0.125, "shared memory"},
                {256, 16, 227 << 10, 0.125, "shared memory"},
                {8, 16, 0, 0.5, "block size"},
                {768, 16, 0, 0.75, "block size"}};
    struct cudaDeviceProp chip = {.major = 9,
                                  .maxThreadsPerBlock = 1024,
                                  .maxThreadsPerMultiProcessor = 2048,
                                  .regsPerBlock = 65536,
                                  .regsPerMultiprocessor = 65536,
                                  .warpSize = 32,
                                  .sharedMemPerBlock = 48 << 10,
                                  .sharedMemPerMultiprocessor = 228 << 10,
                                  .multiProcessorCount = 132,
                                  .sharedMemPerBlockOptin = 227 << 10,
                                  .reservedSharedMemPerBlock = 1024};
    struct kernel_facts launch = {.grid = {66, 2, 3}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        launch.block[0] = rows[i].threads;
        launch.block[1] = launch.block[2] = 1;
        launch.registers = rows[i].registers;
        launch.shared_bytes = rows[i].shared_bytes;
        add_occupancy(&launch, &chip);
        assert_near(launch.occupancy, rows[i].occupancy, 0);
        assert_string_equal(launch.occupancy_limit, rows[i].limit);
    }
    assert_near(launch.waves, 1.5, 0);
    chip.major = 99;
    add_occupancy(&launch, &chip);
    assert_true(isnan(launch.occupancy));
}

#endif
#ifdef HAVE_CUPTI_RANGE_PROFILER_H

#include "worker/device/cuda/cupti_library.h"
#include "worker/device/cuda/cupti_schedule.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Without a driver, every function of CUPTI 13.2 calls itself until the stack overflows. */
static bool cupti_answers(void)
{
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        int (*get_version)(uint32_t *) = cupti_function("cuptiGetVersion");
        _exit(get_version ? get_version(&(uint32_t){0}) : 1);
    }
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0;
}

static void need_cupti(void)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* CUPTI loads its host library with RTLD_DEEPBIND, which AddressSanitizer forbids */
#endif
    if (!cupti_answers() || !cupti_function("cuptiProfilerHostInitialize"))
        skip();
}

static void every_chip_gives_every_metric_in_few_passes(void **state)
{
    (void)state;
    need_cupti();
    static const char *const chips[] = {"TU104", "GA100", "GA102", "AD102", "GH100", "GA10B"};
    for (size_t c = 0; c < COUNT_OF(chips); c++) {
        struct counter_schedule schedule;
        if (!schedule_make(&schedule, chips[c], NULL, true))
            fail_msg("%s: %s", chips[c], device_error());
        assert_in_range(schedule.passes, 1, 16);
        double *ones = allocate_zeroed(schedule.counters.count, sizeof *ones);
        for (size_t i = 0; i < schedule.counters.count; i++)
            ones[i] = 1;
        json_t *reply = json_object();
        counters_put(&schedule.counters, ones, reply);
        /* Jetson's chips have no counter for main memory. */
        if (text_equal(chips[c], "GA10B")) {
            assert_true(isnan(get_metric(reply, METRIC_DRAM_BYTES)));
            put_metric(reply, METRIC_DRAM_BYTES, 1);
        }
        for (const struct metric *metric = known_metrics; metric->name; metric++)
            if (metric->group > GROUP_KERNELS && metric->group != GROUP_LOSSES &&
                !metric->is_sampled && !(get_metric(reply, metric->name) > 0))
                fail_msg("%s gives no %s", chips[c], metric->name);
        json_decref(reply);
        free(ones);
        schedule_free(&schedule);
    }
}

static void a_refusal_says_what_to_do(void **state)
{
    (void)state;
    need_cupti();
    assert_false(cupti_ok(35, "start"));
    assert_non_null(strstr(device_error(), "NVreg_RestrictProfilingToAdminUsers=0"));
    assert_false(cupti_ok(39, "start"));
    assert_non_null(strstr(device_error(), "another tool"));
    assert_false(cupti_ok(1, "start"));
    assert_non_null(strstr(device_error(), "start fails with CUPTI_ERROR_INVALID_PARAMETER"));
    assert_null(strstr(device_error(), "as root"));
    /* It gets this far only if the library has every function. */
    assert_false(counters_open(0, true));
    assert_string_equal(device_error(), "the driver has no context");
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_are_gathered_and_ranked),
        cmocka_unit_test(a_long_list_is_cut_but_its_metrics_are_whole),
        cmocka_unit_test(metrics_follow_from_counters),
        cmocka_unit_test(a_kernel_that_cannot_be_patched_has_no_count_of_flops),
#ifdef HAVE_CUDA
        cmocka_unit_test(occupancy_is_that_of_an_h100),
#endif
#ifdef HAVE_CUPTI_RANGE_PROFILER_H
        cmocka_unit_test(every_chip_gives_every_metric_in_few_passes),
        cmocka_unit_test(a_refusal_says_what_to_do),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
