#include "worker/problem/guarded.h"

#include <stdlib.h>

enum {
    GUARD_BYTES = 16384,
    /* Host buffers start at different offsets in their pages, or they would share cache sets. */
    STAGGER_BYTES = 1280,
    PATTERNS = 12
};

bool is_under_sanitizer(void)
{
    return text_equal(getenv("PERFLAB_GPU_GUARDS"), "off");
}

bool guard_open(struct guarded *guarded, const struct device *device, size_t bytes, unsigned number)
{
    number %= PATTERNS;
    *guarded = (struct guarded){.device = device, .bytes = bytes, .number = number};
    /* To compute-sanitizer a guard zone is valid memory, which hides small overruns from it. */
    if (!device->gpu || bytes == 0 || !is_under_sanitizer()) {
        guarded->front = GUARD_BYTES + (device->gpu ? 0 : number * STAGGER_BYTES);
        guarded->back = GUARD_BYTES;
    }
    guarded->base = device->allocate(guard_extent(guarded));
    return guarded->base && guard_arm(guarded, GUARD_HUGE);
}

void guard_close(struct guarded *guarded)
{
    if (guarded->pinned_by)
        guarded->pinned_by->gpu->unpin(guarded->base);
    if (guarded->base)
        guarded->device->release(guarded->base, guard_extent(guarded));
    *guarded = (struct guarded){0};
}

bool guard_arm(struct guarded *guarded, enum guard_pattern pattern)
{
    if (!guarded->base || !guarded->back)
        return true;
    guarded->pattern = pattern == GUARD_NAN
                           ? NAN_BYTE
                           : (pattern == GUARD_TINY ? 0x11 : 0xf1) + (int)guarded->number;
    return guarded->device->fill(guarded->base, guarded->pattern, guarded->front) &&
           guarded->device->fill(guarded->base + guarded->front + guarded->bytes, guarded->pattern,
                                 guarded->back);
}

static enum breach inspect_zone(const struct guarded *guarded, size_t offset, size_t bytes,
                                enum breach kind)
{
    unsigned char zone[GUARD_BYTES + PATTERNS * STAGGER_BYTES];
    if (!guarded->device->copy(zone, guarded->base + offset, bytes) || !guarded->device->wait())
        return BREACH_UNKNOWN;
    const bool intact = zone[0] == guarded->pattern && memcmp(zone, zone + 1, bytes - 1) == 0;
    return intact ? BREACH_NONE : kind;
}

enum breach guard_inspect(const struct guarded *guarded)
{
    if (!guarded->base || !guarded->back)
        return BREACH_NONE;
    const enum breach past =
        inspect_zone(guarded, guarded->front + guarded->bytes, guarded->back, BREACH_PAST);
    return past != BREACH_NONE ? past : inspect_zone(guarded, 0, guarded->front, BREACH_BEFORE);
}
