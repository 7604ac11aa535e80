#include "results/ceiling.h"

#include "util/json.h"
#include "util/memory.h"

const struct ceiling no_ceiling = {.bytes_per_s = NAN,
                                   .peak_bytes_per_s = NAN,
                                   .upload_bytes_per_s = NAN,
                                   .download_bytes_per_s = NAN,
                                   .launch_seconds = NAN};

struct ceiling ceiling_read(json_t *object, struct arena *arena)
{
    json_t *units = json_object_get(object, "ops_per_s");
    const json_t *caches = json_object_get(object, "caches");
    struct ceiling ceiling = {
        .gpu = text_equal(get_text(object, "device"), "gpu"),
        .threads = get_count(object, "threads"),
        .bytes_per_s = get_number(object, "bytes_per_s"),
        .peak_bytes_per_s = get_number(object, "peak_bytes_per_s"),
        .upload_bytes_per_s = get_number(object, "upload_bytes_per_s"),
        .download_bytes_per_s = get_number(object, "download_bytes_per_s"),
        .launch_seconds = get_number(object, "launch_seconds"),
        .units = arena_take(arena, json_object_size(units), sizeof(struct rate)),
        .caches = arena_take(arena, json_array_size(caches), sizeof(struct rate)),
    };
    for (void *at = json_object_iter(units); at; at = json_object_iter_next(units, at)) {
        const char *unit = json_object_iter_key(at);
        ceiling.units[ceiling.unit_count++] =
            (struct rate){arena_text(arena, unit), get_number(units, unit), 0};
    }
    for (size_t i = 0; i < json_array_size(caches); i++) {
        const json_t *cache = json_array_get(caches, i);
        ceiling.caches[ceiling.cache_count++] =
            (struct rate){arena_text(arena, get_text(cache, "level")),
                          get_number(cache, "bytes_per_s"), get_number(cache, "bytes")};
    }
    return ceiling;
}

double ceiling_rate(const struct ceiling *ceiling, const char *unit)
{
    for (size_t i = 0; i < ceiling->unit_count; i++)
        if (text_equal(ceiling->units[i].name, unit))
            return ceiling->units[i].per_second;
    return NAN;
}

const char *unit_rate_name(const char *unit)
{
    return text_equal(unit, "sfu") || text_equal(unit, "i32") || text_equal(unit, "int8")
               ? "op/s"
               : "FLOP/s";
}

struct work work_read(const json_t *record)
{
    const double executed = get_number(record, "executed_ops");
    return (struct work){.bytes = get_number(record, "bytes"),
                         .executed_ops = isnan(executed) ? get_number(record, "flops") : executed,
                         .unit = get_text(record, "unit"),
                         .copy_share = get_number(record, "copy_share")};
}

double roof_bandwidth(const struct ceiling *ceiling, struct work work)
{
    const double copy = ceiling->bytes_per_s;
    const double peak = fmax(copy, ceiling->peak_bytes_per_s);
    const double share = fmax(0, fmin(work.copy_share, 1));
    return 1 / (share / copy + (1 - share) / peak);
}

struct roof roof_of(const struct ceiling *ceiling, struct work work, double seconds)
{
    const double rate = ceiling_rate(ceiling, work.unit);
    const double moving = work.bytes > 0 ? work.bytes / roof_bandwidth(ceiling, work) : 0;
    const double computing = work.executed_ops > 0 ? work.executed_ops / rate : 0;
    /* With one ceiling unknown there is no telling which binds. */
    if (!isfinite(moving + computing) || moving + computing <= 0)
        return (struct roof){.share = NAN};
    return (struct roof){fmax(moving, computing) / seconds, moving >= computing, NULL};
}

struct roof cache_roof_of(const struct ceiling *ceiling, struct work work, double seconds)
{
    const struct rate *cache = NULL;
    for (size_t i = 0; i < ceiling->cache_count && !(cache && cache->bytes >= work.bytes); i++)
        cache = &ceiling->caches[i];
    if (!cache || !(cache->per_second > roof_bandwidth(ceiling, work)))
        return roof_of(ceiling, work, seconds);
    struct ceiling inner = *ceiling;
    inner.bytes_per_s = inner.peak_bytes_per_s = cache->per_second;
    struct roof roof = roof_of(&inner, work, seconds);
    roof.cache = roof.memory_bound ? cache : NULL;
    return roof;
}

static void exchange(json_t *record, const char *one, const char *other)
{
    json_t *held = json_incref(json_object_get(record, one));
    json_object_set(record, one, json_object_get(record, other));
    json_object_set_new(record, other, held);
}

void put_busier_unit_first(json_t *record, const struct ceiling *ceiling)
{
    const struct work first = work_read(record);
    if (get_number(record, "second_ops") / ceiling_rate(ceiling, get_text(record, "second_unit")) >
        first.executed_ops / ceiling_rate(ceiling, first.unit)) {
        exchange(record, "unit", "second_unit");
        exchange(record, "executed_ops", "second_ops");
    }
}

bool is_tensor_unit(const char *unit)
{
    static const char *const units[] = {"f64_tensor", "tf32", "bf16", "f16", "fp8", "int8"};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_equal(unit, units[i]))
            return true;
    return false;
}
