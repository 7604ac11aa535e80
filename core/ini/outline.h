/* What an experiment file says that can be known without its plugins: enough to present results. */
#ifndef PERFLAB_INI_OUTLINE_H
#define PERFLAB_INI_OUTLINE_H

#include "ini/diagnostics.h"

/* One `key = value`, normalised: the key in lower case, comments and outer quotes gone. */
struct entry {
    char *key;
    char *value;
    struct place place;
    bool quoted; /* the whole value stood in quotes */
};

struct section {
    char *name;
    struct place place;
    struct entry *entries;
    size_t entry_count;
    bool is_code; /* [workload] or [variant]: what follows a key's first dot keeps its case */
};

/* KEY=VALUE in a baseline. `number` is NaN unless the text reads as one, suffixes and all. */
struct binding {
    char *key;
    char *text;
    double number;
};

struct baseline {
    char *experiment; /* NULL: the same experiment */
    char *variant;    /* NULL: the fastest CPU variant */
    struct binding *bindings;
    size_t binding_count;
};

/* A key that was set, or several varied together. `threads` and `cache` count as keys. */
struct outline_axis {
    struct strings keys;
    bool searched; /* written as tune.KEY */
};

struct outline_experiment {
    char *name;
    char *title; /* the name, if none was given */
    char *plugin;
    struct baseline baseline;
    struct outline_axis *axes; /* in the file's order, those from [run] included */
    size_t axis_count;
    struct strings own_variants; /* the names of the file's [variant] sections, as in gpu/mine */
    struct strings spellings;    /* the parameters and tunables that the file declares, as typed */
};

struct outline {
    char *title; /* "" if none was given */
    struct outline_experiment *experiments;
    size_t experiment_count;
    struct section *plots, *figures, *tables; /* their keys are for later stages to read */
    size_t plot_count, figure_count, table_count;
    struct document *document; /* owns those sections */
};

/* A file of [plot] sections alone is fine. NULL if it added to `diagnostics`. */
struct outline *outline_read(const char *path, struct diagnostics *diagnostics);
/* The same from a document, which the outline then owns. Never NULL. */
struct outline *outline_of(struct document *document, struct diagnostics *diagnostics);
void outline_free(struct outline *outline);

/* Ignores letter case. NULL if there is none. */
const struct outline_experiment *outline_experiment(const struct outline *outline,
                                                    const char *name);
/* Records have a parameter's name in lower case. This gives it as the file declared it, or else
 * `name`. */
const char *outline_spelling(const struct outline_experiment *experiment, const char *name);

#endif
