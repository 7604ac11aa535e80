/* What a [table] section asks for. */
#ifndef PERFLAB_TABLE_SPEC_H
#define PERFLAB_TABLE_SPEC_H

#include "query/query.h"

struct table_spec {
    struct query query;
    enum answer intervals, bold;
};

/* `value` may name any of `metrics`, or a known one, without a prefix. The query is to be freed
 * even if this added to `diagnostics`. */
struct table_spec table_spec_read(const struct section *section, const struct strings *metrics,
                                  struct diagnostics *diagnostics);

#endif
