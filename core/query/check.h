/* Whether the experiments, variants and keys that a [plot] section names exist. */
#ifndef PERFLAB_QUERY_CHECK_H
#define PERFLAB_QUERY_CHECK_H

#include "query/keys.h"

/* The names that a section may use. Variants and keys go unchecked if their list is empty. */
struct vocabulary {
    const struct names *experiments;
    struct names variants, keys;
    bool is_partial; /* so an unknown variant or key is only doubted */
};

void tally_experiments(struct tally *experiments, const struct outline *outline);
/* Adds the keys that every case has. */
void vocabulary_add_core_keys(struct vocabulary *vocabulary);
void spec_check_names(const struct chart_spec *spec, const struct vocabulary *known,
                      struct diagnostics *diagnostics);
void vocabulary_free(struct vocabulary *vocabulary);

/* Finds the mistakes in the sections of `file`, which are to draw stored results. Those may be a
 * part of what the file describes, so its own experiments count as known, and variants are not
 * checked. */
void check_against_results(const struct chart_spec *specs, size_t count,
                           const struct sources *sources, const struct outline *file,
                           struct diagnostics *diagnostics);

#endif
