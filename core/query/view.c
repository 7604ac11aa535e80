#include "query/view.h"

void leave_out(struct view *view, size_t count, const char *what, const char *reason)
{
    if (count)
        strings_format(&view->left_out, "%zu %s%s %s", count, what, plural((double)count), reason);
}

bool keep_cases(struct view *view, case_filter *filter, const void *context, const char *reason)
{
    size_t kept = 0;
    for (size_t i = 0; i < view->shown.count; i++)
        if (filter(view->shown.items[i], context))
            view->shown.items[kept++] = view->shown.items[i];
    leave_out(view, view->shown.count - kept, "case", reason);
    view->shown.count = kept;
    return kept > 0;
}

const char *variant_label(const struct view *view, const struct record *record)
{
    const char *label = query_label(view->query, record->variant);
    return label ? label : record->variant;
}
