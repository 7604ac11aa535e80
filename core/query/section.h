/* Reading the value of one key into a spec. Private to this folder. */
#ifndef PERFLAB_QUERY_SECTION_H
#define PERFLAB_QUERY_SECTION_H

#include "chart/spec.h"

struct reading {
    struct chart_spec *spec;
    const struct entry *entry;
    const struct names *metrics;
    struct diagnostics *diagnostics;
};

#define REJECT(reading, ...)                                                                       \
    diagnose((reading)->diagnostics, (reading)->entry->place, (reading)->entry->key, __VA_ARGS__)

/* Letter case, hyphens and underscores aside, so that gnuplot's `xlabel` is `x-label`. */
bool same_word(const char *a, const char *b);
void reject_unknown(const struct reading *reading, const char *what, const char *typed,
                    const struct names *known);

/* `field` is a member of the spec, or the whole of it. */
typedef void spec_value_reader(const struct reading *reading, void *field);
spec_value_reader read_spec_list, read_spec_words, read_spec_text, read_spec_x, read_spec_kind,
    read_spec_measure, read_spec_scale, read_spec_answer, read_spec_where, read_spec_axis_range,
    read_spec_size, read_spec_styles, read_spec_table_value, read_spec_bars, read_spec_summary,
    read_spec_sort, read_spec_shared_axes, read_spec_columns, read_spec_baseline, read_spec_label,
    read_spec_published, read_spec_lines, read_spec_notes;

#endif
