#include "worker/ceilings/best_rates.h"

#include "util/json.h"

static const char *const unit_names[UNIT_COUNT] = {
    [UNIT_F32] = "f32",   [UNIT_F64] = "f64",   [UNIT_F64_TENSOR] = "f64_tensor",
    [UNIT_TF32] = "tf32", [UNIT_BF16] = "bf16", [UNIT_F16] = "f16",
    [UNIT_SFU] = "sfu",   [UNIT_I32] = "i32",   [UNIT_FP8] = "fp8",
    [UNIT_INT8] = "int8",
};

static const char *const level_names[CACHE_LEVELS] = {"L1", "L2", "L3"};

struct span take_memory(const struct device *device, size_t least, size_t wanted)
{
    const uint64_t spare = device->free_bytes() / 2;
    /* What is said to be free may still be refused, as under a limit on address space. */
    for (size_t mebibytes = (wanted < spare ? wanted : spare) / MIB; mebibytes * MIB >= least;
         mebibytes /= 2) {
        void *data = device->allocate(mebibytes * MIB);
        if (data)
            return (struct span){data, mebibytes * MIB};
    }
    device_fail("too little free memory to measure the ceilings");
    return (struct span){0};
}

static void put_measured(json_t *object, const char *key, double value)
{
    if (value > 0)
        put_number(object, key, value);
}

/* A level that is no faster than what lies behind it is no roof. Virtual machines report such. */
static json_t *caches_to_json(const struct roofs *roofs)
{
    json_t *caches = json_array();
    double behind = roofs->memory;
    for (int level = CACHE_LEVELS - 1; level >= 0; level--) {
        const struct cache_roof *roof = &roofs->caches[level];
        if (roof->rate <= behind)
            continue;
        behind = roof->rate;
        json_t *cache = json_object();
        put_text(cache, "level", level_names[level]);
        put_integer(cache, "bytes", (long long)roof->bytes);
        put_number(cache, "bytes_per_s", roof->rate);
        json_array_insert_new(caches, 0, cache);
    }
    return caches;
}

json_t *roofs_to_json(const struct roofs *roofs, int threads)
{
    json_t *ceiling = json_object(), *ops = json_object();
    put_text(ceiling, "device", threads > 0 ? "cpu" : "gpu");
    put_integer(ceiling, "threads", threads);
    put_measured(ceiling, "bytes_per_s", roofs->copy);
    put_measured(ceiling, "peak_bytes_per_s", roofs->memory);
    for (int unit = 0; unit < UNIT_COUNT; unit++)
        put_measured(ops, unit_names[unit], roofs->ops[unit]);
    json_object_set_new(ceiling, "ops_per_s", ops);
    json_object_set_new(ceiling, "caches", caches_to_json(roofs));
    put_measured(ceiling, "upload_bytes_per_s", roofs->upload);
    put_measured(ceiling, "download_bytes_per_s", roofs->download);
    put_measured(ceiling, "launch_seconds", roofs->launch_seconds);
    return ceiling;
}
