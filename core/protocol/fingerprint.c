#include "protocol/fingerprint.h"

#include <float.h>
#include <math.h>

json_t *fingerprint_json(const struct output_fingerprint *output)
{
    json_t *numbers = json_array();
    for (size_t i = 0; i <= FINGERPRINT_SUMS; i++) {
        const double value = i ? output->sums[i - 1] : output->resolution;
        json_array_append_new(numbers, json_real(isfinite(value) ? value : 0));
    }
    return numbers;
}

struct fingerprint fingerprint_read(const json_t *list, struct arena *arena)
{
    struct fingerprint read = {.count = json_array_size(list)};
    read.outputs = read.count ? arena_take(arena, read.count, sizeof *read.outputs) : NULL;
    for (size_t o = 0; o < read.count; o++) {
        const json_t *numbers = json_array_get(list, o);
        read.outputs[o].resolution = json_number_value(json_array_get(numbers, 0));
        for (size_t i = 0; i < FINGERPRINT_SUMS; i++)
            read.outputs[o].sums[i] = json_number_value(json_array_get(numbers, i + 1));
    }
    return read;
}

double fingerprint_distance(const struct fingerprint *a, const struct fingerprint *b)
{
    if (a->count == 0 || a->count != b->count)
        return NAN;
    double distance = 0;
    for (size_t o = 0; o < a->count; o++)
        for (size_t i = 0; i < FINGERPRINT_SUMS; i++)
            distance = fmax(distance, fabs(a->outputs[o].sums[i] - b->outputs[o].sums[i]) /
                                          fmax(a->outputs[o].resolution, DBL_MIN));
    return distance;
}
