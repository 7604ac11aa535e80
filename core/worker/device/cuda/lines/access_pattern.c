#include "worker/device/cuda/lines/access_pattern.h"

#include <math.h>

enum {
    BANKS = 32,
    BANK_BYTES = 4
};

static bool is_first_in_its_unit(const uint64_t *addresses, int lane, unsigned unit)
{
    for (int earlier = 0; earlier < lane; earlier++)
        if (addresses[earlier] / unit == addresses[lane] / unit)
            return false;
    return true;
}

static int units_touched(const uint64_t addresses[WARP_LANES], unsigned unit)
{
    int count = 0;
    for (int lane = 0; lane < WARP_LANES; lane++)
        count += addresses[lane] != NO_ADDRESS && is_first_in_its_unit(addresses, lane, unit);
    return count;
}

static bool lanes_pair_up(const uint64_t addresses[WARP_LANES], int distance)
{
    for (int lane = 0; lane < WARP_LANES; lane++)
        if (addresses[lane] != addresses[lane ^ distance] && addresses[lane] != NO_ADDRESS &&
            addresses[lane ^ distance] != NO_ADDRESS)
            return false;
    return true;
}

/* A cycle serves 128 bytes, so the lanes of a wide access go in groups. Those are twice as large if
 * neighbours share their addresses. Lanes that read or write one word share a cycle; in an atomic
 * operation they take turns. */
static void add_shared(struct traffic *traffic, const struct ptx_access *access,
                       const uint64_t addresses[WARP_LANES])
{
    const unsigned unit = access->bytes > BANK_BYTES ? (unsigned)access->bytes : BANK_BYTES;
    const int columns = BANKS * BANK_BYTES / (int)unit;
    const bool is_paired = unit > BANK_BYTES && access->kind == ACCESS_PLAIN &&
                           (lanes_pair_up(addresses, 1) || lanes_pair_up(addresses, 2));
    const int group = is_paired ? 2 * columns : columns;
    for (const uint64_t *own = addresses; own < addresses + WARP_LANES; own += group) {
        int depths[BANKS] = {0}, deepest = 0;
        for (int lane = 0; lane < group; lane++) {
            if (own[lane] == NO_ADDRESS ||
                (access->kind != ACCESS_ATOMIC && !is_first_in_its_unit(own, lane, unit)))
                continue;
            const int depth = ++depths[own[lane] / unit % (unsigned)columns];
            deepest = depth > deepest ? depth : deepest;
        }
        traffic->shared_cycles += deepest;
        traffic->fewest_shared_cycles += deepest > 0;
    }
    if (access->kind == ACCESS_ATOMIC)
        traffic->shared_atomic_cycles = traffic->fewest_shared_cycles = traffic->shared_cycles;
}

static void add_global(struct traffic *traffic, const struct ptx_access *access,
                       const uint64_t addresses[WARP_LANES])
{
    traffic->sectors = units_touched(addresses, SECTOR_BYTES);
    traffic->cache_lines = units_touched(addresses, CACHE_LINE_BYTES);
    traffic->used_bytes = (double)access->bytes * units_touched(addresses, (unsigned)access->bytes);
    traffic->fewest_sectors = ceil(traffic->used_bytes / SECTOR_BYTES);
    traffic->requests = traffic->sectors > 0;
    traffic->atomic_requests = access->kind == ACCESS_ATOMIC ? traffic->requests : 0;
}

/* Threads' local memory is interleaved, a word at a time. Lanes at one offset share sectors. */
static void add_local(struct traffic *traffic, const struct ptx_access *access,
                      const uint64_t addresses[WARP_LANES])
{
    const int sharing = SECTOR_BYTES / BANK_BYTES;
    for (const uint64_t *own = addresses; own < addresses + WARP_LANES; own += sharing)
        for (int lane = 0; lane < sharing; lane++)
            if (own[lane] != NO_ADDRESS && is_first_in_its_unit(own, lane, BANK_BYTES))
                traffic->local_sectors += ceil((double)access->bytes / BANK_BYTES);
}

struct traffic traffic_of(const struct ptx_access *access, const uint64_t addresses[WARP_LANES])
{
    uint64_t by_space[SPACE_LOCAL + 1][WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++) {
        const uint64_t address = lane < access->lanes ? addresses[lane] : NO_ADDRESS;
        const enum memory_space space = access->space != SPACE_GENERIC ? access->space
                                        : address & IN_SHARED_MEMORY   ? SPACE_SHARED
                                        : address & IN_LOCAL_MEMORY    ? SPACE_LOCAL
                                                                       : SPACE_GLOBAL;
        for (enum memory_space other = SPACE_GLOBAL; other <= SPACE_LOCAL; other++)
            by_space[other][lane] = other == space ? address : NO_ADDRESS;
    }
    struct traffic traffic = {0};
    add_global(&traffic, access, by_space[SPACE_GLOBAL]);
    add_shared(&traffic, access, by_space[SPACE_SHARED]);
    add_local(&traffic, access, by_space[SPACE_LOCAL]);
    return traffic;
}

void add_traffic(struct traffic *sum, const struct traffic *more, double times)
{
    sum->requests += times * more->requests;
    sum->atomic_requests += times * more->atomic_requests;
    sum->sectors += times * more->sectors;
    sum->fewest_sectors += times * more->fewest_sectors;
    sum->used_bytes += times * more->used_bytes;
    sum->cache_lines += times * more->cache_lines;
    sum->local_sectors += times * more->local_sectors;
    sum->shared_cycles += times * more->shared_cycles;
    sum->fewest_shared_cycles += times * more->fewest_shared_cycles;
    sum->shared_atomic_cycles += times * more->shared_atomic_cycles;
}
