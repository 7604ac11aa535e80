/* The role of each key in a chart or table: it runs along x, tells series apart, or is the same
 * throughout. Every key gets a role, so no line or cell can mix different cases unnoticed. */
#ifndef PERFLAB_QUERY_ROLES_H
#define PERFLAB_QUERY_ROLES_H

#include "query/keys.h"

struct roles {
    struct keys x;       /* one numeric key, or those that name a category; may be empty */
    bool numeric;        /* x is a number */
    bool scattered;      /* x is derived from keys that have no order, such as files */
    struct keys carried; /* they change with x, and the caption says so */
    struct keys series;  /* the other keys that vary */
    struct keys constant;
};

struct roles assign_roles(const struct cases *cases, const struct query *query,
                          struct arena *arena);

#endif
