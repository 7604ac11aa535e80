/* A verdict while it is being written. Private to this folder. */
#ifndef PERFLAB_PRESENT_VERDICT_H
#define PERFLAB_PRESENT_VERDICT_H

#include "present/problem_groups.h"

struct verdict {
    const struct varying_keys *varying;
    const struct problem_groups *problems;
    struct names sentences;
    struct strbuf text; /* the sentence in hand */
};

/* Does nothing if the sentence is empty. */
void end_sentence(struct verdict *verdict);

/* Adds the variant, with those of its own keys that were swept. */
void add_contender(struct verdict *verdict, const struct outcome *outcome);
/* Adds ", at lower precision (tf32)," where that holds. */
void add_reduced(struct strbuf *text, const struct outcome *outcome);

/* The speed-ups, the calls per transfer and the break-even size. */
void say_comparison(struct verdict *verdict);

#endif
