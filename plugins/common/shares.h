/* Shares a long loop among OpenMP threads. Each starts on its own share, which is in its own NUMA
 * node, and then helps with the others': efficiency cores and busy siblings would otherwise set
 * the pace. */
#ifndef PLUGINS_SHARES_H
#define PLUGINS_SHARES_H

#include <omp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* What a thread takes at a time. Not a power of two, so that its parts share no cache set. */
    HELPING_BYTES = 387 * 1024,
    MOST_SHARES = 256
};

struct shares {
    struct share {
        _Alignas(64) _Atomic uint64_t next;
        uint64_t end;
    } each[MOST_SHARES];
    int count;
    uint64_t helping_items;
};

/* One thread's current items. It starts as zeros. */
struct helping {
    uint64_t first, end;
    int shares_emptied;
};

/* Before the parallel region. An item is no larger than a helping. */
static inline void shares_divide(struct shares *shares, uint64_t items, size_t item_bytes)
{
    const int threads = omp_get_max_threads();
    shares->count = threads < MOST_SHARES ? threads : MOST_SHARES;
    shares->helping_items = HELPING_BYTES / item_bytes;
    for (int i = 0; i < shares->count; i++) {
        atomic_init(&shares->each[i].next, items * i / shares->count);
        shares->each[i].end = items * (i + 1) / shares->count;
    }
}

/* False once every item has been taken. */
static inline bool shares_take(struct shares *shares, struct helping *helping)
{
    const int own = omp_get_thread_num() * shares->count / omp_get_num_threads();
    for (; helping->shares_emptied < shares->count; helping->shares_emptied++) {
        struct share *share = &shares->each[(own + helping->shares_emptied) % shares->count];
        helping->first = atomic_fetch_add(&share->next, shares->helping_items);
        if (helping->first < share->end) {
            const uint64_t end = helping->first + shares->helping_items;
            helping->end = end < share->end ? end : share->end;
            return true;
        }
    }
    return false;
}

#endif
