/* Cases and ratios as people read them. */
#ifndef PERFLAB_PRESENT_WORDING_H
#define PERFLAB_PRESENT_WORDING_H

#include "query/keys.h"
#include "results/study.h"
#include "util/strbuf.h"

/* Follows a mean of speed-ups, some of which are between cases that cannot be ranked. */
#define LAUNCH_CAVEAT                                                                              \
    " The mean is biased, because in some cases only the slower time includes a launch."

/* Adds "3.80x (3.71x to 3.92x)". */
void add_ratio(struct strbuf *to, struct interval ratio);
/* Its name, in the letter case that the experiment file declared it in. */
const char *key_label(const struct varying_keys *varying, const struct key *key);
/* Adds "block=256 shared=1". */
void add_fields(struct strbuf *to, const struct fields *fields);
/* Adds the keys that the file set, as " n=1024 cache=hot". */
void add_settings(struct strbuf *to, const struct record *record);
/* Adds "cpu/blas (16 threads)". */
void add_variant(struct strbuf *to, const struct outcome *outcome);
/* Adds "sizes: cpu/blas (16 threads) n=1024". */
void add_case(struct strbuf *to, const struct outcome *outcome);
/* Adds ": crashed: signal 11", for a case that is not ok. */
void add_reason(struct strbuf *to, const struct outcome *outcome);
/* Adds the first few of `names`, and how many more there are. */
void add_some(struct strbuf *to, const struct strings *names, const char *separator);
/* Adds "a, b and c", or as add_some does if there are many. */
void add_listed(struct strbuf *to, const struct strings *names);

/* "1a2b3c4", or "1a2b3c4-dirty"; "" if the host has no commit. */
struct short_text commit_text(const struct host *host);
/* Adds "tag v2, commit 1a2b3c4", as far as the folder has them. */
void add_version(struct strbuf *to, const struct results *results);

/* A sentence that says why the study is only a part of its run; "" if it is whole. */
const char *shortfall_text(const struct study *study);

/* Moves the buffer's text to the end of the list. */
void names_take(struct strings *names, struct strbuf *to);

/* "memory", a cache's level or the arithmetic unit; "" if no roof applies. */
const char *roof_name(const struct outcome *outcome);

/* Adds ": stale-answer: The answer..." for each of these warnings that makes a case suspect. */
void add_suspicions(struct strbuf *to, const struct strings *warnings);

#endif
