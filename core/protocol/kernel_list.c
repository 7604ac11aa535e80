#include "protocol/kernel_list.h"

#include "protocol/metrics.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/stats.h"

#include <stddef.h>
#include <string.h>

enum {
    /* A factorisation may launch thousands of grids, each a little smaller than the last. */
    MOST_STORED_KERNELS = 32
};

static const struct {
    const char *name;
    size_t offset;
    bool is_count;
} numbers[] = {
    {"launches", offsetof(struct kernel_facts, launches), true},
    {"share", offsetof(struct kernel_facts, share), false},
    {"seconds", offsetof(struct kernel_facts, seconds), false},
    {"registers", offsetof(struct kernel_facts, registers), true},
    {"spill_bytes", offsetof(struct kernel_facts, spill_bytes), true},
    {"shared_bytes", offsetof(struct kernel_facts, shared_bytes), true},
    {"occupancy", offsetof(struct kernel_facts, occupancy), false},
    {"waves", offsetof(struct kernel_facts, waves), false},
};

bool is_same_launch(const struct kernel_facts *a, const struct kernel_facts *b)
{
    bool alike = true;
    for (int side = 0; side < 3; side++)
        alike = alike && a->grid[side] == b->grid[side] && a->block[side] == b->block[side];
    return alike && text_equal(a->name, b->name);
}

void kernel_add_metrics(struct kernel_facts *kernel, const struct kernel_metric *metrics,
                        size_t count, struct arena *arena)
{
    for (size_t i = 0; i < count; i++) {
        size_t place = 0;
        while (place < kernel->metric_count &&
               !text_equal(kernel->metrics[place].name, metrics[i].name))
            place++;
        if (place == kernel->metric_count)
            *ARENA_APPEND(arena, kernel->metrics, kernel->metric_count) = metrics[i];
    }
}

void kernel_take_metrics(struct kernel_facts *kernel, const json_t *holder, struct arena *arena)
{
    for (const struct metric *known = known_metrics;
         json_object_get(holder, "metrics") && known->name; known++) {
        const struct kernel_metric own = {known->name, get_metric(holder, known->name)};
        kernel_add_metrics(kernel, &own, isfinite(own.value) ? 1 : 0, arena);
    }
}

void kernel_tally_add(struct kernel_tally *tally, struct kernel_facts launch, double seconds)
{
    struct kernel_list *list = &tally->list;
    size_t place = 0;
    while (place < list->count && !(is_same_launch(&list->items[place], &launch) &&
                                    list->items[place].shared_bytes == launch.shared_bytes))
        place++;
    if (place == list->count) {
        launch.name = arena_copy(&tally->names, launch.name);
        launch.launches = launch.seconds = 0;
        *APPEND(list->items, list->count) = launch;
    }
    list->items[place].launches++;
    list->items[place].seconds += seconds;
    APPEND(tally->launches, tally->launch_count)->kernel = place;
}

double kernel_tally_seconds(const struct kernel_tally *tally)
{
    double seconds = tally->other_seconds;
    for (size_t i = 0; i < tally->list.count; i++)
        seconds += tally->list.items[i].seconds;
    return seconds;
}

static double weight_of(const struct kernel_facts *kernel)
{
    return isnan(kernel->share)
               ? kernel->launches * extent_of(kernel->grid) * extent_of(kernel->block)
               : kernel->share;
}

static int by_falling_weight(const void *first, const void *second)
{
    const struct kernel_facts *a = first;
    const struct kernel_facts *b = second;
    const int order = ORDER(weight_of(b), weight_of(a));
    return order ? order : strcmp(a->name, b->name);
}

void kernel_tally_put(struct kernel_tally *tally, json_t *reply)
{
    struct kernel_list *list = &tally->list;
    const double seconds = kernel_tally_seconds(tally);
    const bool is_alone = list->count == 1 && tally->other_seconds == 0;
    for (size_t i = 0; i < list->count; i++)
        list->items[i].share = is_alone ? 1 : list->items[i].seconds / seconds;
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, by_falling_weight);
    put_metric_value(reply, METRIC_LAUNCHES, json_integer((json_int_t)tally->launch_count));
    kernel_list_put(list, reply);
}

void kernel_tally_free(struct kernel_tally *tally)
{
    free(tally->list.items);
    free(tally->launches);
    arena_free(&tally->names);
    *tally = (struct kernel_tally){0};
}

static json_t *count_json(double count)
{
    return isfinite(count) ? json_integer((json_int_t)count) : json_null();
}

static json_t *sides_json(const double sides[3])
{
    return json_pack("[ooo]", count_json(sides[0]), count_json(sides[1]), count_json(sides[2]));
}

static json_t *kernel_json(const struct kernel_facts *kernel)
{
    json_t *object = json_pack("{so so so}", "name", json_clean_string(kernel->name), "grid",
                               sides_json(kernel->grid), "block", sides_json(kernel->block));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const double value = *(const double *)((const char *)kernel + numbers[i].offset);
        if (numbers[i].is_count)
            json_object_set_new(object, numbers[i].name, count_json(value));
        else
            put_number(object, numbers[i].name, value);
    }
    put_text(object, "occupancy_limit", kernel->occupancy_limit);
    for (size_t i = 0; i < kernel->metric_count; i++)
        put_metric(object, kernel->metrics[i].name, kernel->metrics[i].value);
    return object;
}

json_t *kernel_list_json(const struct kernel_list *list)
{
    json_t *kernels = json_array();
    for (size_t i = 0; i < list->count && i < MOST_STORED_KERNELS; i++)
        json_array_append_new(kernels, kernel_json(&list->items[i]));
    return kernels;
}

void kernel_list_put(const struct kernel_list *list, json_t *record)
{
    json_object_set_new(record, "kernels", kernel_list_json(list));
    /* A list that has been stored may have lost its tail. */
    double registers = get_metric(record, METRIC_REGISTERS);
    double spill_bytes = get_metric(record, METRIC_SPILL_BYTES);
    for (size_t i = 0; i < list->count; i++) {
        registers = fmax(registers, list->items[i].registers);
        spill_bytes = fmax(spill_bytes, list->items[i].spill_bytes);
    }
    if (isfinite(registers))
        put_metric_value(record, METRIC_REGISTERS, count_json(registers));
    if (isfinite(spill_bytes))
        put_metric_value(record, METRIC_SPILL_BYTES, count_json(spill_bytes));
    if (list->count && isfinite(list->items[0].occupancy))
        put_metric(record, METRIC_OCCUPANCY, list->items[0].occupancy);
}

/* The folder may be anyone's, and a count must fit an integer. */
static double plausible(double number)
{
    return number >= 0 && number < 1e18 ? number : NAN;
}

static void read_sides(double sides[3], const json_t *array)
{
    for (size_t side = 0; side < 3; side++) {
        const json_t *length = json_array_get(array, side);
        const bool is_implied = !length && json_array_size(array) > 0;
        sides[side] = json_is_number(length) ? plausible(json_number_value(length))
                      : is_implied           ? 1
                                             : NAN;
    }
}

struct kernel_list kernel_list_read(const json_t *record, struct arena *arena)
{
    const json_t *kernels = json_object_get(record, "kernels");
    struct kernel_list list = {.count = json_array_size(kernels),
                               .is_known = json_is_array(kernels)};
    list.items = list.count ? arena_take(arena, list.count, sizeof *list.items) : NULL;
    for (size_t k = 0; k < list.count; k++) {
        const json_t *object = json_array_get(kernels, k);
        struct kernel_facts *kernel = &list.items[k];
        kernel->name = arena_text(arena, get_text(object, "name"));
        kernel->occupancy_limit = arena_text(arena, get_text(object, "occupancy_limit"));
        kernel_take_metrics(kernel, object, arena);
        read_sides(kernel->grid, json_object_get(object, "grid"));
        read_sides(kernel->block, json_object_get(object, "block"));
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            *(double *)((char *)kernel + numbers[i].offset) =
                plausible(get_number(object, numbers[i].name));
    }
    return list;
}

bool kernel_list_is_whole(const struct kernel_list *list)
{
    return list->is_known && (list->count == 0 || isfinite(list->items[0].share));
}
