/* A file's errors, gathered so that they are reported together. Zero is the empty list. */
#ifndef PERFLAB_INI_DIAGNOSTICS_H
#define PERFLAB_INI_DIAGNOSTICS_H

#include "util/map.h"
#include "util/text.h"

struct place {
    const char *file; /* or the option, such as "--set sizes.n=0" */
    int line;         /* 0 if there is none */
};

struct diagnostics {
    struct diagnostic *items;
    size_t count;
    size_t raised; /* unlike `count`, grows with repeats and with those too many to keep */
    struct strings doubts;
    struct map misread_names; /* in lower case */
};

/* Reads as "FILE:LINE: KEY: cause". `key` may be NULL. */
void diagnose(struct diagnostics *diagnostics, struct place place, const char *key,
              const char *format, ...) PRINTF_LIKE(4);

/* A warning, for what is allowed but may not be meant. */
void doubt(struct diagnostics *diagnostics, struct place place, const char *key, const char *format,
           ...) PRINTF_LIKE(4);
/* For the text of a whole number, if it is such as 400.000. */
void doubt_thousands(struct diagnostics *diagnostics, struct place place, const char *key,
                     const char *text);

/* Reads as "unknown WHAT 'TYPED'", with the nearest of `known`, or else the list of them. */
void diagnose_unknown(struct diagnostics *diagnostics, struct place place, const char *key,
                      const char *what, const char *typed, const struct strings *known);

/* For a name whose declaration has a mistake: diagnose_unknown then says nothing of its uses. */
void note_misread_name(struct diagnostics *diagnostics, const char *name);

/* The errors, one a line, in line order; empties the list. The caller frees it. */
char *diagnostics_take(struct diagnostics *diagnostics);

/* Prints them to standard error in line order, and empties the list. True if any was an error. */
bool diagnostics_report(struct diagnostics *diagnostics);

#endif
