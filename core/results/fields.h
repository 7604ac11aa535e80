/* A JSON object whose names are not known in advance, as a list of values. */
#ifndef PERFLAB_RESULTS_FIELDS_H
#define PERFLAB_RESULTS_FIELDS_H

#include "util/arena.h"
#include "util/tally.h"

#include <jansson.h>

/* A parameter, a tunable, a derived value, a metric, or a file that a run used. */
struct field {
    const char *name;
    const char *label; /* the name, in the letter case that the experiment file declared it in */
    const char *text;  /* always there, for labels */
    const char *hash;  /* of the file that a path names; otherwise "" */
    double number;     /* NaN for a choice or a path */
    bool is_set;       /* the experiment file gave it, other than by tune.KEY */
};

struct fields {
    struct field *items;
    size_t count;
};

/* Every text is cleaned. Anything but an object gives the empty list. */
struct fields fields_read(json_t *object, struct arena *arena);
/* NULL if there is none of that name. */
const struct field *fields_find(const struct fields *fields, const char *name);
/* NaN if there is none, or it is no number. */
double fields_number(const struct fields *fields, const char *name);

/* Adds their names. */
void tally_fields(struct tally *tally, const struct fields *fields);

#endif
