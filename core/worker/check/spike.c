#include "worker/check/spike.h"

#include "worker/problem/buffers.h"

#include <math.h>

/* A spike is this many times a large element, plus this share of the sum of as many large elements
 * as there are. That is well beyond the default tolerance of their sum. */
#define SPIKE_LEAST 16.0
#define SPIKE_SHARE 0.02
#define SPIKE_SHARE_IF_NARROW 0.5

enum {
    SPIKE_SAMPLES = 251
};

/* The inner places lie in different eighths of the input, and in different lanes of a vector. */
uint64_t spike_index(const struct buffer *input, int place)
{
    const uint64_t count = input->seen.count;
    if (place < SPIKE_ENDS)
        return place ? count - 1 : 0;
    const uint64_t eighth = (uint64_t)place - 1,
                   middle = count / SPIKE_PLACES * eighth + count / SPIKE_PLACES / 2;
    const uint64_t index = middle / 32 * 32 + (eighth * 5) % 32;
    return index < count ? index : middle;
}

static bool publish_element(struct problem *problem, const struct spike *spike)
{
    const struct buffer *input = spike->input;
    const size_t size = type_bytes(input->seen.type), offset = spike->index * size;
    const struct device *device = problem->device;
    char *mirror =
        guard_data(input->role == PERFLAB_IN_OUT ? &input->initial_mirror : &input->mirror);
    return ((!device->gpu ||
             device->copy(mirror + offset, (char *)guard_data(upload_source(input)) + offset,
                          size)) &&
            buffers_copy_to_symbols(problem, true) && device->wait()) ||
           problem_device_failed(problem);
}

bool spike_set(struct problem *problem, struct spike *spike, enum spike_kind kind, double factor)
{
    perflab_buffer values = starting_values(&spike->input->seen);
    const size_t size = type_bytes(values.type);
    memcpy(spike->saved, (char *)values.host + spike->index * size, size);
    double least = INFINITY, largest = -INFINITY;
    for (uint64_t i = 0; i < values.count; i += values.count / SPIKE_SAMPLES + 1) {
        const double value = isfinite(perflab_get(&values, i)) ? perflab_get(&values, i) : 0;
        least = fmin(least, value);
        largest = fmax(largest, value);
    }
    const double share = is_narrow_float(values.type) ? SPIKE_SHARE_IF_NARROW : SPIKE_SHARE;
    const double height = factor * (least < 0 || largest > 0 ? fmax(-least, largest) : 1) *
                          (SPIKE_LEAST + share * (double)values.count);
    const double choices[] = {[SPIKE_UP] = height,
                              [SPIKE_DOWN] = -height,
                              [SPIKE_TO_LARGEST] = largest,
                              [SPIKE_TO_LEAST] = least};
    double value = choices[kind];
    while (!type_holds(values.type, value))
        value /= 2;
    perflab_set(&values, spike->index, value);
    return publish_element(problem, spike);
}

bool spikes_swap(struct problem *problem, struct spike spikes[2])
{
    const size_t size = type_bytes(spikes->input->seen.type);
    char *values = guard_data(upload_source(spikes->input));
    for (int i = 0; i < 2; i++)
        memcpy(spikes[i].saved, values + spikes[i].index * size, size);
    for (int i = 0; i < 2; i++)
        memcpy(values + spikes[i].index * size, spikes[1 - i].saved, size);
    return publish_element(problem, &spikes[0]) && publish_element(problem, &spikes[1]);
}

bool spike_remove(struct problem *problem, const struct spike *spike)
{
    const size_t size = type_bytes(spike->input->seen.type);
    memcpy((char *)guard_data(upload_source(spike->input)) + spike->index * size, spike->saved,
           size);
    return publish_element(problem, spike);
}
