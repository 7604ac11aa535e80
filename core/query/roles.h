/* What becomes of each key: it runs along x, makes series, makes separate charts, or is the same
 * throughout. Every key gets one of these, so no line can mix cases unseen. */
#ifndef PERFLAB_QUERY_ROLES_H
#define PERFLAB_QUERY_ROLES_H

#include "query/keys.h"

struct roles {
    struct keys x;       /* one number, or what names a category; empty if nothing is swept */
    bool numeric;        /* x is a number */
    bool scattered;      /* x is derived from keys that are no curve, such as files */
    struct keys carried; /* they follow x, and the caption says so */
    struct keys series;
    struct keys constant;
};

struct roles assign_roles(const struct chart_cases *ok, const struct chart_spec *spec);
void roles_free(struct roles *roles);

/* The cases of one chart. */
struct facet {
    struct chart_cases cases;
    const char *name;   /* "f32-hot", for the file */
    const char *phrase; /* "f32, hot cache", for the title */
};

struct facets {
    struct facet *items;
    size_t count;
    size_t left_out; /* beyond the limit on charts from one section */
};

/* A case that lacks a key, as a GPU case lacks threads, is in every chart that it fits. */
struct facets split_cases(const struct chart_cases *cases, const struct chart_spec *spec,
                          struct arena *arena);
void facets_free(struct facets *facets);

#endif
