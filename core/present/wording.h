/* Cases and ratios as people read them. */
#ifndef PERFLAB_PRESENT_WORDING_H
#define PERFLAB_PRESENT_WORDING_H

#include "results/study.h"
#include "util/strbuf.h"

/* Adds "3.80x (3.71x to 3.92x)". */
void add_ratio(struct phrase *phrase, struct interval ratio);
/* Adds "block=256 shared=1". */
void add_fields(struct phrase *phrase, const struct fields *fields);
/* Adds the keys that the file set, as " n=1024 cache=hot". */
void add_settings(struct phrase *phrase, const struct record *record);
/* Adds "cpu/blas (16 threads)". */
void add_variant(struct phrase *phrase, const struct outcome *outcome);
/* Adds "sizes: cpu/blas (16 threads) n=1024". */
void add_case(struct phrase *phrase, const struct outcome *outcome);
/* Adds ": crashed: signal 11", for a case that is not ok. */
void add_reason(struct phrase *phrase, const struct outcome *outcome);
/* Adds the first few of `names`, and how many more there are. */
void add_some(struct phrase *phrase, const struct names *names, const char *separator);

/* Moves the phrase's text to the end of the list. */
void names_take(struct names *names, struct phrase *phrase);

/* "memory" or the arithmetic unit; "" if no roof applies. */
const char *roof_name(const struct outcome *outcome);

#endif
