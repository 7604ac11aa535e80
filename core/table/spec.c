#include "table/spec.h"

#include "query/section.h"

static void read_spec_table_value(const struct reading *reading, void *field)
{
    if (same_word(reading->entry->value, "speedup"))
        ((struct measure *)field)->kind = MEASURE_SPEEDUP;
    else
        read_spec_measure(reading, field);
}

static const struct section_key TABLE_KEYS[] = {
    {"title", read_spec_text, QUERY_FIELD(title)},
    {"caption", read_spec_text, QUERY_FIELD(caption)},
    {"experiments", read_spec_list, QUERY_FIELD(experiments)},
    {"variants", read_spec_list, QUERY_FIELD(variants)},
    {"where", read_spec_where, QUERY_FIELD(where)},
    {"transfers", read_spec_choice, QUERY_FIELD(transfers), ANSWERS},
    {"label.", read_spec_label, WHOLE_SPEC},
    {"baseline", read_spec_baseline, WHOLE_SPEC},
    {"summary", read_spec_choice, QUERY_FIELD(summary), SUMMARIES},
    {"rows", read_spec_words, QUERY_FIELD(rows)},
    {"columns", read_spec_words, QUERY_FIELD(columns)},
    {"value", read_spec_table_value, QUERY_FIELD(measure)},
    {"intervals", read_spec_choice, .offset = offsetof(struct table_spec, intervals), ANSWERS},
    {"bold", read_spec_choice, .offset = offsetof(struct table_spec, bold), ANSWERS},
    {0},
};

struct table_spec table_spec_read(const struct section *section, const struct strings *metrics,
                                  struct diagnostics *diagnostics)
{
    struct table_spec spec = {0};
    struct query *query = &spec.query;
    read_section(query, section, TABLE_KEYS, metrics, diagnostics);
    if (query->measure.kind == MEASURE_AUTO)
        query->measure.kind = MEASURE_TIME;
    for (size_t i = 0; i < query->columns.count; i++)
        if (strings_find(&query->rows, query->columns.items[i]) >= 0)
            diagnose(diagnostics, find_entry(section, "columns")->place, "columns",
                     "%s is among the rows too", query->columns.items[i]);
    return spec;
}
