/* What [plot] and [table] sections have in common: which cases to take, how to group them, and what
 * to show of each. A query is answered in steps: selection.h finds the cases, keys.h and roles.h
 * say how they differ, measure.h gives their values, and captions.h describes them. */
#ifndef PERFLAB_QUERY_QUERY_H
#define PERFLAB_QUERY_QUERY_H

#include "ini/expression.h"
#include "query/units.h"

#define DERIVED_PREFIX "derived."
#define WORKLOAD_KEY "workload" /* another name for the key `plugin` */

enum measure_kind {
    MEASURE_AUTO,
    MEASURE_FLOPS,
    MEASURE_BYTES,
    MEASURE_ITEMS,
    MEASURE_ROOF,
    MEASURE_ENERGY,
    MEASURE_TIME,
    MEASURE_SPEEDUP,
    MEASURE_METRIC /* any metric that records hold */
};

/* What is shown of each case. A section gives the first two members, and take_measure the rest. */
struct measure {
    enum measure_kind kind;
    const char *metric; /* its name, for MEASURE_METRIC */
    bool is_relative;   /* each value is divided by the baseline's */
    enum unit unit;
    const char *label;              /* "Performance (GFLOP/s)" */
    const char *label_in_thousands; /* "Performance (TFLOP/s)", or NULL */
};

enum answer {
    ANSWER_AUTO,
    ANSWER_YES,
    ANSWER_NO
};

enum summary {
    SUMMARY_NONE,
    SUMMARY_GEOMEAN
};

/* Constant strings point into the section. An empty list means no restriction. */
struct query {
    const struct section *section; /* NULL for a default chart, which no section describes */
    const char *name;
    const char *title, *caption; /* NULL: generated; "": none */

    struct strings experiments, variants;
    struct expression *where;
    const char *baseline_text; /* NULL: each experiment's own baseline */
    struct baseline baseline;

    /* The names of the keys by which the cases are grouped and ordered. */
    char *x;
    bool x_is_derived; /* written as derived.NAME, which cannot be checked against a plan */
    struct strings series, split, rows, columns;
    char *sort; /* ascending, descending, name or a key; NULL keeps the file's order */

    struct measure measure;
    enum answer transfers;
    enum summary summary;
    struct strings labelled, labels; /* variants, and what each is called */

    /* These follow from the kind of chart, and are all false for a table. */
    bool has_x;            /* one key, or a group of them, runs along an axis */
    bool wants_categories; /* its values are categories, even if they are numbers */
    bool names_workloads;  /* its points are the workloads of a suite, even if sizes are swept */
    bool joins_folders;    /* a series runs from one folder to the next */
};

void query_free(struct query *query);

/* What `label.VARIANT` calls it, or NULL. */
const char *query_label(const struct query *query, const char *variant);
bool query_takes_experiment(const struct query *query, const char *name);

#endif
