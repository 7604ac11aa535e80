/* Results to the tables that [table] sections ask for. */
#ifndef PERFLAB_TABLE_TABLES_H
#define PERFLAB_TABLE_TABLES_H

#include "present/grid.h"
#include "query/selection.h"

struct table {
    char *name, *stem; /* as written, and as a file's name without its ending */
    char *caption;
    struct grid grid;
};

struct tables {
    struct table *items;
    size_t count;
};

/* `config` NULL takes the first folder's sections. Complains of a table that cannot be made, and
 * gives false if its section is at fault. */
bool tables_make(struct tables *tables, const struct sources *sources,
                 const struct outline *config);
void tables_free(struct tables *tables);

/* `labels` are those that the document has already. */
void write_table_latex(FILE *to, const struct table *table, struct strings *labels);
void write_table_markdown(FILE *to, const struct table *table);

#endif
