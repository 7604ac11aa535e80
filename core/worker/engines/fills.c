#include "worker/engines/fills.h"

#include "util/memory.h"
#include "worker/device/element_loops.h"
#include "worker/problem/buffers.h"

#include <stdlib.h>

#define LOW_BITS 0x1p11

static double largest_narrow_float(perflab_type type)
{
    double largest = 1;
    for (int bit = 127; bit >= 0; bit--)
        largest += type_holds(type, largest + ldexp(1, bit)) ? ldexp(1, bit) : 0;
    return largest;
}

/* By Box and Muller. A value is the nearest one that its type holds. */
static void fill_normal(perflab_case *c, const struct bound_data *data, perflab_buffer *buffer)
{
    const uint32_t sequence = hash_bytes(0, data->buffer->name, strlen(data->buffer->name));
    const bool is_signed = is_signed_integer(buffer->type), is_real = is_floating(buffer->type);
    const double beyond =
        buffer->type == PERFLAB_BOOL ? 2 : ldexp(1, 8 * (int)type_bytes(buffer->type) - is_signed);
    const double least = is_signed ? -beyond : 0, most = floor(nextafter(beyond, 0));
    const double largest =
        is_narrow_float(buffer->type) ? largest_narrow_float(buffer->type) : INFINITY;
#pragma omp parallel for schedule(static) if (buffer->count > WORTH_THREADS)
    for (uint64_t i = 0; i < buffer->count; i++) {
        const double value =
            data->fill_values[0] + data->fill_values[1] *
                                       sqrt(-2 * log(perflab_random(c, sequence, 2 * i))) *
                                       cos(2 * M_PI * perflab_random(c, sequence, 2 * i + 1));
        perflab_set(buffer, i,
                    is_real ? fmax(-largest, fmin(largest, value))
                            : fmax(least, fmin(most, nearbyint(value))));
        /* A double has no room for the low bits of a large integer. */
        if (is_wide_integer(buffer->type) && fabs(value) >= EXACT_INTEGERS &&
            data->fill_values[1] >= LOW_BITS)
            ((uint64_t *)buffer->host)[i] ^= (uint64_t)(perflab_random(c, ~sequence, i) * LOW_BITS);
    }
}

/* A complex one is real. */
static void fill_constant(perflab_buffer *buffer, uint64_t lanes, double value)
{
#pragma omp parallel for schedule(static) if (buffer->count > WORTH_THREADS)
    for (uint64_t i = 0; i < buffer->count; i++)
        perflab_set(buffer, i, i % lanes ? 0 : value);
}

/* Integers lack a fill only if init is to make them. */
void fill_buffer(perflab_case *c, const struct bound_data *data, perflab_buffer *to)
{
    const enum fill fill = data->buffer->declared->fill;
    if (fill == FILL_NORMAL)
        fill_normal(c, data, to);
    else if (fill == FILL_CONSTANT)
        fill_constant(to, lanes_of(to), data->fill_values[0]);
    else if (fill == FILL_NONE && !is_floating(to->type) && to->type != PERFLAB_BOOL)
        fill_constant(to, 1, 0);
    else if (fill <= FILL_UNIFORM)
        perflab_fill(c, to, data->fill_values[0], data->fill_values[1]);
}

perflab_status fill_scratch(perflab_case *c, const struct bound_data *data)
{
    const struct bound_buffer *bound = data->buffer;
    const struct device *device = problem_of(c)->device, *cpu = device_cpu();
    const uint64_t count = shape_count(&bound->shape), lanes = element_type(bound->type)->lanes;
    const uint64_t bytes = count * type_bytes(bound->type);
    struct buffer values = {
        .seen = {.count = lanes * count, .bytes = bytes, .type = part_type(bound->type)},
        .name = (char *)bound->name,
        .flags = lanes > 1 ? PERFLAB_COMPLEX : 0};
    void *kept = NULL;
    if (!bytes)
        return PERFLAB_OK;
    PERFLAB_TRY(perflab_scratch(c, bytes, &kept));
    if (!(values.seen.host = cpu->allocate(bytes)))
        return perflab_decline(c, "%s", device_error());
    fill_buffer(c, data, &values.seen);
    const bool fine = device->copy(kept, values.seen.host, bytes) &&
                      device->copy(bound->data, kept, bytes) && device->wait();
    cpu->release(values.seen.host, bytes);
    struct instance *instance = problem_of(c)->instance;
    *APPEND(instance->refills, instance->refill_count) =
        (struct refill){{bound->data, bytes}, kept};
    return fine ? PERFLAB_OK : perflab_fail(c, "%s", device_error());
}
