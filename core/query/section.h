/* Reads a [plot], [figure] or [table] section by a table of its keys. It fills a spec, which is any
 * struct whose first member is a query. */
#ifndef PERFLAB_QUERY_SECTION_H
#define PERFLAB_QUERY_SECTION_H

#include "query/query.h"

/* The entry that is being read. */
struct reading {
    const struct entry *entry;
    const char *choices; /* from its key's row */
    const struct strings *metrics;
    struct diagnostics *diagnostics;
};

/* `field` is a member of the spec, or the whole spec if the key sets several members. */
typedef void value_reader(const struct reading *reading, void *field);

struct section_key {
    const char *name; /* a final dot is followed by a name, as in label.NAME; NULL ends the table */
    value_reader *read;
    size_t offset;       /* of the field in the spec */
    const char *choices; /* for read_spec_choice: the words for an enum's values, in order */
};

#define QUERY_FIELD(member) .offset = offsetof(struct query, member)
#define WHOLE_SPEC .offset = 0
#define ANSWERS "auto yes no"
#define SUMMARIES "none geomean"

/* A measure may name any of `metrics`, or a known metric, without a prefix. The message for an
 * unknown key lists `keys` in their order. The spec is to be freed even after a mistake. */
void read_section(struct query *spec, const struct section *section, const struct section_key *keys,
                  const struct strings *metrics, struct diagnostics *diagnostics);
/* The section's first entry for the key, or NULL. */
const struct entry *find_entry(const struct section *section, const char *key);

value_reader read_spec_choice, read_spec_list, read_spec_words, read_spec_text, read_spec_where,
    read_spec_x, read_spec_sort, read_spec_measure, read_spec_baseline, read_spec_label;

/* For other readers. */
#define REJECT(reading, ...)                                                                       \
    diagnose((reading)->diagnostics, (reading)->entry->place, (reading)->entry->key, __VA_ARGS__)
/* Ignores letter case, hyphens and underscores, so that gnuplot's `xlabel` is `x-label`. */
bool same_word(const char *a, const char *b);
/* The value's position among `words`. If it is none of them, rejects it and gives 0. */
size_t choose_word(const struct reading *reading, const struct strings *words);
/* The NAME of a key such as label.NAME. The caller frees it. */
char *name_after_dot(const struct reading *reading);

#endif
