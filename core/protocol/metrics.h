/* Figures of a case besides its times. A record's `metrics` object is open: tables, exports and
 * charts show whatever it holds. A row in metrics.c gives a name its unit and its words. */
#ifndef PERFLAB_PROTOCOL_METRICS_H
#define PERFLAB_PROTOCOL_METRICS_H

#include <jansson.h>
#include <stdbool.h>

#define METRIC_JOULES "joules"
#define METRIC_WORK_PER_JOULE "work_per_joule"

/* Before a name, where it might be taken for another column or another value of `y`. */
#define METRICS_PREFIX "metrics."

/* How the rounds of a case give one value. */
enum pooling {
    POOL_MEDIAN,
    POOL_TYPICAL_ROUND /* that whose time is nearest the median, for a figure that goes with its
                          time */
};

struct metric {
    const char *name;
    const char *unit;    /* takes SI prefixes; "" for a count or a ratio */
    const char *heading; /* of its column; NULL keeps it out of the tables that people read */
    const char *label;   /* of its axis */
    enum pooling pooling;
    bool top_level; /* format 1 gave it a field of its own, in records and exports, so there it
                       stays */
};

/* Ends with a NULL name. */
extern const struct metric known_metrics[];

/* A name that has no row is its own heading and label, and has no unit. */
struct metric metric_named(const char *name);

/* Each takes a reply, a record or an exported case, and knows where in it a metric belongs. */
void put_metric(json_t *record, const char *name, double value);
/* Takes over `value`. */
void put_metric_value(json_t *record, const char *name, json_t *value);
/* NaN if it has none. */
double get_metric(const json_t *record, const char *name);
/* A new object with all that have a value. */
json_t *metrics_of(const json_t *record);

#endif
