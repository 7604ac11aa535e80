#include "unit.h"

#include "util/json.h"
#include "util/memory.h"
#include "worker/ceilings/best_rates.h"
#include "worker/ceilings/ceilings.h"
#include "worker/ceilings/cpu_kernels.h"
#include "worker/ceilings/gpu_kernels.h"

enum {
    FLOATS = 3 * TRAFFIC_GRAIN / sizeof(float),
    FENCE = TRAFFIC_GRAIN / sizeof(float)
};

static void check_mix(const struct cpu_kernels *kernels, enum mix mix)
{
    _Alignas(TRAFFIC_GRAIN) float first[FLOATS + FENCE], second[FLOATS + FENCE];
    for (int i = 0; i < FLOATS + FENCE; i++) {
        first[i] = (float)(1 + i);
        second[i] = (float)(1000 + i);
    }
    const bool update = mix == MIX_UPDATE || mix == MIX_UPDATE_AHEAD;
    const bool copy = mix == MIX_COPY || mix == MIX_STREAM_COPY || mix == MIX_STREAM_COPY_AHEAD;
    const double counted =
        kernels->traffic(mix, (char *)first, (char *)second, FLOATS * sizeof(float), 3);
    assert_near(counted, (update ? 4.0 : 2.0) * 3 * FLOATS * sizeof(float), 0);
    for (int i = 0; i < FLOATS + FENCE; i++) {
        const bool inside = i < FLOATS;
        const int sign = inside && update ? -1 : 1;
        if (inside && mix == MIX_STREAM_WRITE) {
            assert_true(first[i] < 0 && second[i] < 0);
        } else {
            assert_near(first[i], sign * (1 + i), 0);
            assert_near(second[i], inside && copy ? 1 + i : sign * (1000 + i), 0);
        }
    }
}

static void cpu_kernels_move_the_bytes_that_they_count(void **state)
{
    (void)state;
    for (int simd = PERFLAB_PORTABLE; simd <= (int)threads_simd(); simd++)
        for (int mix = 0; mix < MIX_COUNT; mix++)
            check_mix(cpu_kernels_for(simd), mix);
}

static double ops_of(const json_t *ceiling, const char *unit)
{
    return get_number(json_object_get(ceiling, "ops_per_s"), unit);
}

static void a_cpu_ceiling_has_its_fields(void **state)
{
    (void)state;
    json_t *ceiling = ceilings_of_cpu(1);
    assert_string_equal(get_text(ceiling, "device"), "cpu");
    assert_int_equal(get_integer(ceiling, "threads"), 1);
    assert_true(get_number(ceiling, "bytes_per_s") > 0);
    assert_true(get_number(ceiling, "peak_bytes_per_s") >= get_number(ceiling, "bytes_per_s"));
    /* No core does 10^12 flops a second: more would mean that the compiler dropped the loop. */
    assert_true(ops_of(ceiling, "f32") > 0 && ops_of(ceiling, "f32") < 1e12);
    assert_true(ops_of(ceiling, "f64") > 0 && ops_of(ceiling, "f64") < 1e12);
    assert_null(json_object_get(ceiling, "launch_seconds"));
    json_decref(ceiling);
}

static void a_cache_no_faster_than_memory_is_left_out(void **state)
{
    (void)state;
    const struct roofs roofs = {.memory = 10, .caches = {{32, 80}, {512, 40}, {4096, 9}}};
    json_t *ceiling = roofs_to_json(&roofs, 2);
    const json_t *caches = json_object_get(ceiling, "caches");
    assert_int_equal(json_array_size(caches), 2);
    assert_string_equal(get_text(json_array_get(caches, 0), "level"), "L1");
    assert_string_equal(get_text(json_array_get(caches, 1), "level"), "L2");
    assert_int_equal(get_integer(json_array_get(caches, 1), "bytes"), 512);
    assert_near(get_number(json_array_get(caches, 1), "bytes_per_s"), 40, 0);
    json_decref(ceiling);
}

/* ---- A model of a GPU, whose rates are known and whose memory is only addresses ---- */

#define MODEL_READ_RATE 2e12
#define MODEL_COPY_RATE 1e12
#define MODEL_OPS_RATE 5e13
#define MODEL_BUS_RATE 3e10
#define MODEL_LAUNCH_SECONDS 3e-6

static struct model {
    struct gpu_extension extension;
    uint64_t free_bytes;
    const char *not_built, *failing; /* prefixes of kernel names */
    bool refuses_pinning;
    int held; /* allocations, pins and modules */
    uint32_t ops_per_turn;
    double clock;
} model;

static uint64_t model_free_bytes(void)
{
    return model.free_bytes;
}

static void *model_allocate(size_t bytes)
{
    model.held++;
    return device_cpu()->allocate(bytes);
}

static void model_release(void *memory, size_t bytes)
{
    model.held--;
    device_cpu()->release(memory, bytes);
}

static bool model_copy(void *to, const void *from, size_t bytes)
{
    (void)from;
    if (bytes == sizeof(struct probe_result))
        *(struct probe_result *)to = (struct probe_result){.ops_per_turn = model.ops_per_turn};
    model.clock += (double)bytes / MODEL_BUS_RATE;
    return true;
}

static bool model_time(const struct timed_work *work, struct timing *timing)
{
    model.clock = 0;
    const bool fine = work->call(work->context);
    *timing = (struct timing){.seconds = model.clock};
    return fine;
}

static bool model_pin(void *memory, size_t bytes)
{
    (void)memory;
    (void)bytes;
    model.held += !model.refuses_pinning;
    return !model.refuses_pinning;
}

static void model_unpin(void *memory)
{
    (void)memory;
    model.held--;
}

static struct module *model_load(const void *image)
{
    model.held++;
    return (struct module *)image;
}

static void model_unload(struct module *module)
{
    model_unpin(module);
}

static enum launch_result model_launch(struct module *module, const char *kernel,
                                       const perflab_kernel_call *call, int spills_below)
{
    (void)module, (void)spills_below;
    const perflab_grid *grid = &call->grid;
    if (model.failing && starts_with(kernel, model.failing)) {
        device_fail("launching %s", kernel);
        return LAUNCH_FAILED;
    }
    const double threads = (double)grid->blocks[0] * grid->threads[0];
    if (text_equal(kernel, "empty")) {
        model.clock += MODEL_LAUNCH_SECONDS;
    } else if (starts_with(kernel, "read") || starts_with(kernel, "copy") ||
               starts_with(kernel, "write")) {
        const double vectors = strtod(strrchr(kernel, '_') + 1, NULL);
        const double rate = starts_with(kernel, "read") ? MODEL_READ_RATE : MODEL_COPY_RATE;
        const double passes = (double)grid->blocks[1], speedup = passes > 1 ? 3 : 1;
        model.clock += 2 * threads * vectors * PROBE_VECTOR_BYTES * passes / (rate * speedup);
    } else {
        const struct arithmetic_arguments *arithmetic = call->arguments[0];
        model.ops_per_turn = model.not_built && starts_with(kernel, model.not_built) ? 0 : 100;
        model.clock += threads * arithmetic->turns * model.ops_per_turn / MODEL_OPS_RATE;
    }
    return LAUNCH_OK;
}

/* Also checks that all that was taken is given back. */
static json_t *measure_model(int capability, struct model traits)
{
    model = traits;
    model.free_bytes = traits.free_bytes ? traits.free_bytes : 256 * MIB;
    model.extension = (struct gpu_extension){
        .facts = {.capability = capability, .multiprocessors = 10, .cache_bytes = 8 * MIB},
        .pin = model_pin,
        .unpin = model_unpin,
        .load = model_load,
        .unload = model_unload,
        .launch_call = model_launch};
    const struct device device = {.free_bytes = model_free_bytes,
                                  .allocate = model_allocate,
                                  .release = model_release,
                                  .fill = device_cpu()->fill,
                                  .copy = model_copy,
                                  .wait = device_cpu()->wait,
                                  .time = model_time,
                                  .gpu = &model.extension};
    json_t *ceiling = ceilings_of_gpu(&device);
    assert_int_equal(model.held, 0);
    return ceiling;
}

static void a_gpu_ceiling_recovers_known_rates(void **state)
{
    (void)state;
    json_t *ceiling = measure_model(90, (struct model){0});
    const json_t *cache = json_array_get(json_object_get(ceiling, "caches"), 0);
    assert_string_equal(get_text(ceiling, "device"), "gpu");
    assert_near(get_number(ceiling, "peak_bytes_per_s") / MODEL_READ_RATE, 1, 1e-9);
    assert_near(get_number(ceiling, "bytes_per_s") / MODEL_COPY_RATE, 1, 1e-9);
    assert_near(get_number(cache, "bytes_per_s") / MODEL_READ_RATE, 3, 1e-9);
    assert_near(get_number(ceiling, "upload_bytes_per_s") / MODEL_BUS_RATE, 1, 1e-9);
    assert_near(get_number(ceiling, "download_bytes_per_s") / MODEL_BUS_RATE, 1, 1e-9);
    assert_near(get_number(ceiling, "launch_seconds") / MODEL_LAUNCH_SECONDS, 1, 1e-9);
    static const char *const units[] = {"f32", "f64", "f64_tensor", "tf32", "bf16", "f16", "sfu"};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        assert_near(ops_of(ceiling, units[i]) / MODEL_OPS_RATE, 1, 1e-9);
    json_decref(ceiling);
}

static void check_units(int capability, const char *not_built, const char *expected)
{
    json_t *ceiling = measure_model(capability, (struct model){.not_built = not_built});
    json_t *ops = json_object_get(ceiling, "ops_per_s");
    struct strings units = {0};
    for (void *at = json_object_iter(ops); at; at = json_object_iter_next(ops, at))
        strings_add(&units, json_object_iter_key(at));
    char *joined = strings_join(&units, " ");
    assert_string_equal(joined, expected);
    free(joined);
    strings_free(&units);
    json_decref(ceiling);
}

static void a_unit_out_of_reach_is_left_out(void **state)
{
    (void)state;
    check_units(75, NULL, "f32 f64 f16 sfu i32 int8");
    check_units(89, NULL, "f32 f64 tf32 bf16 f16 sfu i32 fp8 int8");
    check_units(90, "wgmma", "f32 f64 f64_tensor sfu i32");
    check_units(100, NULL, "f32 f64 f64_tensor sfu i32");
}

static void a_nearly_full_gpu_gives_what_can_be_measured(void **state)
{
    (void)state;
    json_t *ceiling =
        measure_model(80, (struct model){.free_bytes = 16 * MIB, .refuses_pinning = true});
    assert_null(json_object_get(ceiling, "peak_bytes_per_s"));
    assert_null(json_object_get(ceiling, "upload_bytes_per_s"));
    assert_near(ops_of(ceiling, "f32") / MODEL_OPS_RATE, 1, 1e-9);
    json_decref(ceiling);

    assert_null(measure_model(80, (struct model){.free_bytes = MIB}));
    assert_non_null(strstr(device_error(), "too little free memory"));
}

static void a_failed_launch_gives_its_cause(void **state)
{
    (void)state;
    assert_null(measure_model(90, (struct model){.failing = "cosine"}));
    assert_string_equal(device_error(), "launching cosine");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpu_kernels_move_the_bytes_that_they_count),
        cmocka_unit_test(a_cpu_ceiling_has_its_fields),
        cmocka_unit_test(a_cache_no_faster_than_memory_is_left_out),
        cmocka_unit_test(a_gpu_ceiling_recovers_known_rates),
        cmocka_unit_test(a_unit_out_of_reach_is_left_out),
        cmocka_unit_test(a_nearly_full_gpu_gives_what_can_be_measured),
        cmocka_unit_test(a_failed_launch_gives_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
