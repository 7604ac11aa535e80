#include "query/query.h"

#include "ini/baseline_syntax.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>

void query_free(struct query *query)
{
    free(query->x);
    free(query->sort);
    struct strings *lists[] = {&query->experiments, &query->variants, &query->series,
                               &query->split,       &query->rows,     &query->columns,
                               &query->labelled,    &query->labels};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strings_free(lists[i]);
    baseline_free(&query->baseline);
    if (query->where)
        expression_free(query->where);
}

const char *query_label(const struct query *query, const char *variant)
{
    const long found = strings_find_any_case(&query->labelled, variant);
    return found < 0 ? NULL : query->labels.items[found];
}

bool query_takes_experiment(const struct query *query, const char *name)
{
    return query->experiments.count == 0 || has_any_case(&query->experiments, name);
}
