#include "worker/guarded.h"

#include <stdlib.h>

enum {
    GUARD_BYTES = 16384,
    /* Host buffers start at different offsets in their pages, or they would share cache sets. */
    STAGGER_BYTES = 1280,
    PATTERNS = 12
};

bool fence_open(struct fenced *fence, const struct device *device, size_t bytes, unsigned number)
{
    number %= PATTERNS;
    *fence = (struct fenced){.device = device, .bytes = bytes, .number = number};
    /* To compute-sanitizer a guard zone is valid memory, which hides small overruns from it. */
    if (!device->gpu || bytes == 0 || !text_equal(getenv("PERFLAB_GPU_GUARDS"), "off")) {
        fence->front = GUARD_BYTES + (device->gpu ? 0 : number * STAGGER_BYTES);
        fence->back = GUARD_BYTES;
    }
    fence->base = device->allocate(fence_extent(fence));
    return fence->base && fence_arm(fence, 0);
}

void fence_close(struct fenced *fence)
{
    if (fence->pinned_by)
        fence->pinned_by->gpu->unpin(fence->base);
    if (fence->base)
        fence->device->release(fence->base, fence_extent(fence));
    *fence = (struct fenced){0};
}

bool fence_arm(struct fenced *fence, unsigned pass)
{
    if (!fence->base || !fence->back)
        return true;
    fence->pattern = (pass % 2 ? 0x11 : 0xf1) + (int)fence->number;
    return fence->device->fill(fence->base, fence->pattern, fence->front) &&
           fence->device->fill(fence->base + fence->front + fence->bytes, fence->pattern,
                               fence->back);
}

static enum breach inspect_zone(const struct fenced *fence, size_t offset, size_t bytes,
                                enum breach kind)
{
    unsigned char zone[GUARD_BYTES + PATTERNS * STAGGER_BYTES];
    if (!fence->device->copy(zone, fence->base + offset, bytes) || !fence->device->wait())
        return BREACH_UNKNOWN;
    const bool intact = zone[0] == fence->pattern && memcmp(zone, zone + 1, bytes - 1) == 0;
    return intact ? BREACH_NONE : kind;
}

enum breach fence_inspect(const struct fenced *fence)
{
    if (!fence->base || !fence->back)
        return BREACH_NONE;
    const enum breach past =
        inspect_zone(fence, fence->front + fence->bytes, fence->back, BREACH_PAST);
    return past != BREACH_NONE ? past : inspect_zone(fence, 0, fence->front, BREACH_BEFORE);
}
