#include "worker/problem/pinning.h"

#include "worker/problem/buffers.h"

static bool pin_in_place(const struct device *gpu, struct guarded *guarded, bool pinned)
{
    if (!guarded->base || pinned == (guarded->pinned_by != NULL))
        return true;
    if (!pinned)
        gpu->gpu->unpin(guarded->base);
    guarded->pinned_by = pinned && gpu->gpu->pin(guarded->base, guard_extent(guarded)) ? gpu : NULL;
    return !pinned || guarded->pinned_by;
}

void pinning_renew_staging(const struct buffer *buffer)
{
    if (buffer->staging.to_upload && buffer->staging.device->wait())
        device_cpu()->copy(buffer->staging.to_upload, guard_data(upload_source(buffer)),
                           buffer->seen.bytes);
}

void pinning_drop_staging(struct buffer *buffer)
{
    if (buffer->staging.to_upload)
        buffer->staging.device->gpu->release_pinned(buffer->staging.to_upload);
    if (buffer->staging.downloaded)
        buffer->staging.device->gpu->release_pinned(buffer->staging.downloaded);
    buffer->staging = (struct staging){0};
}

/* The device's own side is yet to come, and may be the host's memory too. */
static bool take_pinned(const struct device *gpu, size_t bytes, void **memory)
{
    return bytes < device_cpu()->free_bytes() / 4 && (*memory = gpu->gpu->allocate_pinned(bytes));
}

static bool stage(struct problem *problem, struct buffer *buffer, bool pinned)
{
    struct staging *staging = &buffer->staging;
    const size_t bytes = buffer->seen.bytes;
    if (!pinned)
        pinning_drop_staging(buffer);
    if (!pinned || staging->device || !bytes || !crosses_bus(problem, buffer))
        return true;
    staging->device = problem->device;
    if ((is_read(buffer) && !take_pinned(staging->device, bytes, &staging->to_upload)) ||
        (is_written(buffer) && !take_pinned(staging->device, bytes, &staging->downloaded)))
        return false;
    /* A buffer that is yet to be placed is copied then. */
    if (buffer->seen.device)
        pinning_renew_staging(buffer);
    return true;
}

void pinning_apply(struct problem *problem)
{
    const struct device *gpu = problem->device;
    const bool pinned = !problem->wants_pageable && !problem->cannot_pin;
    bool fine = true;
    for (size_t i = 0; fine && i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        if (has_mirror(buffer) && buffer->role != PERFLAB_SCRATCH)
            fine = gpu->gpu->pin ? pin_in_place(gpu, &buffer->host, pinned) &&
                                       pin_in_place(gpu, &buffer->initial, pinned)
                                 : stage(problem, buffer, pinned);
    }
    if (!fine) {
        problem->cannot_pin = true;
        pinning_apply(problem);
    }
}
