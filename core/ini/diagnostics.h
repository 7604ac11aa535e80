/* A file's errors, gathered so that they are reported together. Zero is the empty list. */
#ifndef PERFLAB_INI_DIAGNOSTICS_H
#define PERFLAB_INI_DIAGNOSTICS_H

#include "util/text.h"

struct place {
    const char *file; /* or the option, such as "--set sizes.n=0" */
    int line;         /* 0 if there is none */
};

struct diagnostics {
    struct diagnostic *items;
    size_t count;
    size_t raised; /* unlike `count`, grows with repeats and with those too many to keep */
};

/* Reads as "FILE:LINE: KEY: cause". `key` may be NULL. */
void diagnose(struct diagnostics *diagnostics, struct place place, const char *key,
              const char *format, ...) PRINTF_LIKE(4);

/* Reads as "unknown WHAT 'TYPED'", with the nearest of `known`, or else the list of them. */
void diagnose_unknown(struct diagnostics *diagnostics, struct place place, const char *key,
                      const char *what, const char *typed, const struct names *known);

/* One a line, in line order; empties the list. The caller frees it. */
char *diagnostics_take(struct diagnostics *diagnostics);

/* Prints them to standard error in line order, and empties the list. True if there were any. */
bool diagnostics_report(struct diagnostics *diagnostics);

#endif
