/* Looks into a variant's own memory, and searches it for the answer. */
#ifndef PERFLAB_WORKER_CHECK_MEMORY_SEARCH_H
#define PERFLAB_WORKER_CHECK_MEMORY_SEARCH_H

#include "worker/problem/problem.h"

/* What it can write. On a GPU that is only the outputs and the scratch. The caller frees `items`.
 */
struct spans memory_of_variant(struct problem *problem);

bool memory_read(struct problem *problem, char *to, struct span from);

enum {
    PIECE_BYTES = 32
};

/* Some bytes of the right answer that are in no input, and are unlikely to be anywhere by chance.
 */
struct piece {
    unsigned char bytes[PIECE_BYTES];
    size_t length;
    bool is_floating;
    size_t before, after; /* how often the last two searches have found it */
};

struct pieces {
    struct piece *items;
    size_t count;
};

/* From the host's side of the outputs. The caller frees `items`. */
struct pieces pieces_of_answer(const struct problem *problem);
/* Frees the spans' `items`. */
bool pieces_search(struct problem *problem, struct spans memory, struct pieces *pieces);
/* Whether the last search has found clearly more of the answer than the one before. */
bool pieces_have_appeared(const struct pieces *pieces);

#endif
