#include "chart/kinds/roof_lines.h"

#include "util/arena.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/scan.h"

#include <math.h>
#include <string.h>

enum {
    MOST_DEVICES = 8,
    MOST_ROOFS = 12 /* of either direction, on one device */
};

/* Roofs that are nearer than this would be drawn as one line. */
#define SAME_ROOF 1.01

struct limit {
    const char *name;
    double billions; /* of bytes or operations a second */
    bool used;
};

/* One device with one thread count, in one folder. */
struct device_roofs {
    const char *name;
    const struct ceiling *ceiling;
    const struct selected_case *one;
    struct strings units;
    bool cached; /* some case ran faster than main memory could feed it */
    /* The highest and the lowest memory roof of its cases, which depend on their share of writes.
     */
    double memory, least_memory;
    struct limit flat[MOST_ROOFS], caches[MOST_ROOFS];
    size_t flat_count, cache_count;
};

struct devices {
    struct device_roofs items[MOST_DEVICES];
    size_t count;
};

static double billions_of(double rate)
{
    return rate >= 1 && rate < 1e30 ? rate / 1e9 : NAN;
}

static bool same_device(const struct selected_case *a, const struct selected_case *b)
{
    const struct record *first = a->outcome->record, *second = b->outcome->record;
    return text_equal(a->origin, b->origin) && first->gpu == second->gpu &&
           record_roof_threads(first) == record_roof_threads(second);
}

static void add_case(struct devices *devices, const struct selected_case *one)
{
    const struct outcome *outcome = one->outcome;
    struct device_roofs *device = devices->items;
    while (device < devices->items + devices->count && !same_device(device->one, one))
        device++;
    if (device == devices->items + MOST_DEVICES)
        return;
    if (device == devices->items + devices->count) {
        *device = (struct device_roofs){.one = one, .least_memory = NAN};
        devices->count++;
    }
    /* Each start of a run measures its own ceilings. The highest is the nearest to the truth. */
    const double memory = billions_of(roof_bandwidth(outcome->ceiling, outcome->record->work));
    device->least_memory = fmin(device->least_memory, memory);
    if (memory > device->memory) {
        device->memory = memory;
        device->ceiling = outcome->ceiling;
    }
    add_once(&device->units, outcome->record->work.unit);
    const double peak = fmax(memory, billions_of(outcome->ceiling->peak_bytes_per_s));
    device->cached |= outcome->roof.cache ||
                      outcome->record->work.bytes / outcome->seconds.median > 1.05e9 * peak;
}

static const char *name_device(const struct devices *devices, const struct device_roofs *device,
                               struct arena *arena)
{
    const struct record *record = device->one->outcome->record;
    const char *origin = device->one->origin;
    const char *name =
        arena_format(arena, "%s%s%s", origin, *origin ? " " : "", record_device_noun(record));
    for (const struct device_roofs *other = devices->items; other < devices->items + devices->count;
         other++)
        if (other != device && text_equal(other->one->origin, origin) &&
            other->one->outcome->record->gpu == record->gpu)
            return arena_format(arena, "%s (%d thread%s)", name, record_roof_threads(record),
                                plural(record_roof_threads(record)));
    return name;
}

static bool asks_for(const struct strings *wanted, const char *name, const char *group)
{
    return has_any_case(wanted, name) || has_any_case(wanted, "all") ||
           (group && has_any_case(wanted, group));
}

static void choose_limits(struct device_roofs *device, const struct strings *wanted)
{
    const struct ceiling *ceiling = device->ceiling;
    for (size_t i = 0; i < ceiling->unit_count; i++) {
        const char *unit = ceiling->units[i].name;
        const struct limit limit = {unit, billions_of(ceiling->units[i].per_second),
                                    strings_find(&device->units, unit) >= 0};
        const bool shown =
            limit.used || asks_for(wanted, unit, is_tensor_unit(unit) ? "tensor" : NULL);
        if (shown && limit.billions > 0 && device->flat_count < MOST_ROOFS)
            device->flat[device->flat_count++] = limit;
    }
    for (size_t i = 0; i < ceiling->cache_count && i < MOST_ROOFS; i++) {
        const struct limit limit = {ceiling->caches[i].name,
                                    billions_of(ceiling->caches[i].per_second), false};
        const bool shown = wanted->count ? asks_for(wanted, limit.name, "caches") : device->cached;
        if (shown && limit.billions > 0)
            device->caches[device->cache_count++] = limit;
    }
}

static double highest_rate(const struct device_roofs *device)
{
    double highest = NAN;
    for (size_t i = 0; i < device->flat_count; i++)
        highest = fmax(highest, device->flat[i].billions);
    return highest;
}

static void add_guide(struct figure *figure, struct guide guide, const char *device)
{
    if (!(guide.x1 <= guide.x2 && guide.y1 <= guide.y2) || guide.x1 < figure->x.min ||
        guide.x2 > figure->x.max || guide.y1 < figure->y.min || guide.y2 > figure->y.max)
        return;
    if (guide.in_caption)
        guide.in_caption = arena_format(&figure->arena, "%s %s.", device, guide.in_caption);
    *APPEND(figure->guides, figure->guide_count) = guide;
}

/* From the edge of the chart up to the device's highest flat roof. */
static void add_slope(struct figure *figure, const struct device_roofs *device, struct limit limit)
{
    const double top = fmin(highest_rate(device), figure->y.max);
    const double from = fmax(figure->x.min, figure->y.min / limit.billions);
    const double to = fmin(figure->x.max, top / limit.billions);
    const struct short_text rate = si_text(1e9 * limit.billions, "B/s");
    add_guide(figure,
              (struct guide){
                  limit.used ? GUIDE_ROOF : GUIDE_LESSER_ROOF, from,
                  fmax(from * limit.billions, figure->y.min), to, fmin(to * limit.billions, top),
                  arena_format(&figure->arena, "%s %s%s%s", device->name,
                               limit.used ? "" : limit.name, limit.used ? "" : " ", rate.text),
                  arena_format(&figure->arena, "%s roof: %s", limit.name, rate.text), NULL},
              device->name);
}

static void add_flat(struct figure *figure, const struct device_roofs *device, struct limit limit)
{
    double fastest = device->memory;
    for (size_t i = 0; i < device->cache_count; i++)
        fastest = fmax(fastest, device->caches[i].billions);

    const struct short_text rate = si_text(1e9 * limit.billions, unit_rate_name(limit.name));
    add_guide(
        figure,
        (struct guide){limit.used ? GUIDE_ROOF : GUIDE_LESSER_ROOF,
                       fmax(figure->x.min, limit.billions / fastest), limit.billions, figure->x.max,
                       limit.billions, arena_format(&figure->arena, "%s %s", limit.name, rate.text),
                       arena_format(&figure->arena, "%s roof: %s", limit.name, rate.text), NULL},
        device->name);
}

/* A ridge's line stops at the roofs of a much slower device, whose own ridges lie below. */
static double foot_of_ridge(const struct figure *figure, const struct devices *devices, double top)
{
    double foot = figure->y.min;
    for (size_t i = 0; i < devices->count; i++)
        if (highest_rate(&devices->items[i]) < top / 8)
            foot = fmax(foot, highest_rate(&devices->items[i]));
    return foot;
}

static void add_ridge(struct figure *figure, const struct devices *devices,
                      const struct device_roofs *device, struct limit limit)
{
    const double ridge = limit.billions / device->memory;
    const struct short_text at = rounded_text(ridge);
    /* The ridges of many devices would swamp the caption, and they follow from the roofs. */
    const char *in_caption =
        devices->count > 2
            ? NULL
            : arena_format(&figure->arena, "%s ridge: %s FLOP/byte", limit.name, at.text);
    /* Units of about the same rate share one. */
    bool is_drawn = false;
    for (const struct guide *old = figure->guides; old < figure->guides + figure->guide_count;
         old++)
        is_drawn |= old->role == GUIDE_RIDGE && fabs(old->x2 / ridge - 1) < 0.03 &&
                    fabs(old->y2 / limit.billions - 1) < 0.03;
    if (limit.used && !is_drawn)
        add_guide(figure,
                  (struct guide){GUIDE_RIDGE, ridge, foot_of_ridge(figure, devices, limit.billions),
                                 ridge, limit.billions,
                                 arena_format(&figure->arena, "ridge %s FLOP/B", at.text),
                                 in_caption, arena_format(&figure->arena, "%s FLOP/B", at.text)},
                  device->name);
}

static void make_room(struct figure *figure, const struct device_roofs *device)
{
    for (size_t i = 0; i < device->flat_count; i++) {
        const double ridge = device->flat[i].billions / device->memory;
        axis_include(&figure->x, ridge / 4);
        axis_include(&figure->x, ridge * 4);
        axis_include(&figure->y, device->flat[i].billions);
    }
}

static struct devices find_devices(struct chart_input *input)
{
    struct devices devices = {0};
    size_t without = 0;
    for (size_t i = 0; i < input->view.shown.count; i++) {
        if (isnan(billions_of(input->view.shown.items[i]->outcome->ceiling->bytes_per_s)))
            without++;
        else
            add_case(&devices, input->view.shown.items[i]);
    }
    if (without && has_trait(input->spec, CHART_LOG_AXES))
        strings_format(&input->figure->caption, "No ceilings were measured%s.",
                       devices.count ? " for some cases" : "");
    for (struct device_roofs *device = devices.items; device < devices.items + devices.count;
         device++) {
        device->name = name_device(&devices, device, input->view.arena);
        if (device->memory > SAME_ROOF * device->least_memory)
            strings_format(&input->figure->caption,
                           "The %s memory roof depends on the mix of reads and writes, and is as "
                           "low as %s for some cases.",
                           device->name, si_text(1e9 * device->least_memory, "B/s").text);
        choose_limits(device, &input->spec->roofs);
        strings_free(&device->units);
    }
    return devices;
}

void find_memory_roofs(struct chart_input *input)
{
    if (has_any_case(&input->spec->roofs, "none"))
        return;
    struct arena *arena = input->view.arena;
    const struct devices devices = find_devices(input);
    for (const struct device_roofs *device = devices.items; device < devices.items + devices.count;
         device++) {
        for (size_t i = 0; i <= device->cache_count; i++) {
            const struct limit limit =
                i ? device->caches[i - 1] : (struct limit){"memory", device->memory, true};
            *ARENA_APPEND(arena, input->roofs, input->roof_count) = (struct level){
                limit.billions, arena_format(arena, "%s %s %s", device->name, limit.name,
                                             si_text(1e9 * limit.billions, "B/s").text)};
        }
    }
}

void fit_under_roofs(struct chart_input *input)
{
    struct figure *figure = input->figure;
    const struct devices devices = find_devices(input);
    const struct device_roofs *end = devices.items + devices.count;
    for (const struct device_roofs *device = devices.items; device < end; device++)
        make_room(figure, device);
    axis_include(&figure->y, figure->y.most / 10);
    /* The highest roof's label goes above it. */
    if (devices.count)
        axis_include(&figure->y, figure->y.most * pow(axis_spread(&figure->y), 0.06));
    fit_axes(input);
    for (const struct device_roofs *device = devices.items; device < end; device++) {
        add_slope(figure, device, (struct limit){"memory", device->memory, true});
        for (size_t i = 0; i < device->flat_count; i++)
            add_flat(figure, device, device->flat[i]);
        for (size_t i = 0; i < device->cache_count; i++)
            add_slope(figure, device, device->caches[i]);
    }
    for (const struct device_roofs *device = devices.items; device < end; device++)
        for (size_t i = 0; i < device->flat_count; i++)
            add_ridge(figure, &devices, device, device->flat[i]);
}
