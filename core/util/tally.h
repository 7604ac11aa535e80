/* Distinct texts in the order that they first came, and how often each did. Zero is empty. */
#ifndef PERFLAB_UTIL_TALLY_H
#define PERFLAB_UTIL_TALLY_H

#include "util/arena.h"
#include "util/text.h"

struct tally {
    struct strings names;
    size_t *counts;
    struct map places;
    struct arena arena;
};

/* Returns the text's place among the names. */
size_t tally_add(struct tally *tally, const char *text);
void tally_free(struct tally *tally);

#endif
