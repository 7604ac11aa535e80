/* Looks into a variant's own memory, and searches it for the answer. */
#ifndef PERFLAB_WORKER_CHECK_MEMORY_SEARCH_H
#define PERFLAB_WORKER_CHECK_MEMORY_SEARCH_H

#include "worker/problem/problem.h"

#include <float.h>
#include <string.h>

/* A CPU variant's static data and what it has allocated, whether or not that is in memory yet. */
struct spans own_footprint(struct problem *problem);
/* What it can write; for a GPU variant, from the GPU. The caller frees `items`. */
struct spans memory_of_variant(struct problem *problem);
/* That may lack a container from an older pool, such as another thread's. This has them all, and
 * the core's copies of the answer too. It is empty where the system does not tell. */
struct spans memory_of_process(const struct problem *problem);

bool memory_read(struct problem *problem, char *to, struct span from);
/* Frees the spans' `items`. */
bool memory_checksum(struct problem *problem, struct spans memory, uint64_t *sum);

/* Has the variant answer other inputs, which overwrites the real answer wherever it keeps that.
 * It does so twice, since a container that is made anew may take turns between two blocks. */
bool overwrite_answer(struct problem *problem);

/* The bits of a value's size in single precision, which a change of type or of sign leaves alone.
 */
static inline uint32_t value_key(double value)
{
    const float size = fabs(value) <= FLT_MAX ? (float)fabs(value) : INFINITY;
    uint32_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    return bits;
}

enum {
    PIECE_BYTES = 32,
    MOST_PIECES = 32
};

/* Some bytes of the right answer that are in no input, and are unlikely to be anywhere by chance.
 */
struct piece {
    unsigned char bytes[PIECE_BYTES];
    size_t length;
    bool is_floating;
    size_t before, after; /* how often the last two searches have found it */
};

/* Keep it off the heap, where a search would find it. */
struct pieces {
    struct piece items[MOST_PIECES];
    size_t count;
};

/* From the host's side of the outputs. */
struct pieces pieces_of_answer(const struct problem *problem);
/* Frees the spans' `items`. */
bool pieces_search(struct problem *problem, struct spans memory, struct pieces *pieces);
/* Whether the last search has found clearly more of the answer than the one before. */
bool pieces_have_appeared(const struct pieces *pieces);

#endif
