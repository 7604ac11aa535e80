/* The cases that one chart or table shows, and what its caption needs to say about them. */
#ifndef PERFLAB_QUERY_VIEW_H
#define PERFLAB_QUERY_VIEW_H

#include "query/roles.h"

struct view {
    const struct sources *sources;
    const struct query *query;
    const struct cases *all; /* failed cases too */
    struct cases shown;      /* starts as those that are ok, and keep_cases narrows it */
    struct roles roles;
    struct arena *arena;
    struct strings *caption; /* its sentences so far */
    struct strings left_out; /* phrases such as "3 cases skipped"; freed by whoever made the view */
    /* For the caption; each is NULL or "" if there is nothing to say. */
    const char *repeated;   /* what every label would have said, and so none does */
    const char *unlabelled; /* the threads and libraries that the labels leave out */
};

/* Notes "COUNT WHATs REASON" as left out, unless the count is zero. */
void leave_out(struct view *view, size_t count, const char *what, const char *reason);

typedef bool case_filter(const struct selected_case *one, const void *context);
/* Drops the cases that the filter refuses, noting "N cases REASON". False if none is left. */
bool keep_cases(struct view *view, case_filter *filter, const void *context, const char *reason);

/* The variant's `label.`, or else its name. */
const char *variant_label(const struct view *view, const struct record *record);

#endif
