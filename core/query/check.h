/* Whether the experiments, variants and keys that a query names exist. */
#ifndef PERFLAB_QUERY_CHECK_H
#define PERFLAB_QUERY_CHECK_H

#include "query/selection.h"

/* The names that a section may use. Variants and keys go unchecked if their list is empty. */
struct vocabulary {
    const struct strings *experiments;
    struct strings variants, keys;
    bool is_partial; /* so an unknown variant or key is only a warning */
};

void tally_experiments(struct tally *experiments, const struct outline *outline);
/* Adds the keys that every case has. */
void vocabulary_add_core_keys(struct vocabulary *vocabulary);
void query_check_names(const struct query *query, const struct vocabulary *known,
                       struct diagnostics *diagnostics);
void vocabulary_free(struct vocabulary *vocabulary);

/* Checks a query from `file` that is to run on stored results. Those may cover only a part of the
 * file, so the file's own experiments count as known, and variants are not checked. */
void check_against_results(const struct query *query, const struct sources *sources,
                           const struct outline *file, struct diagnostics *diagnostics);

#endif
