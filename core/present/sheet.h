/* An experiment's table with the text around it, independent of the output format. */
#ifndef PERFLAB_PRESENT_SHEET_H
#define PERFLAB_PRESENT_SHEET_H

#include "present/grid.h"
#include "query/keys.h"
#include "util/tally.h"

struct sheet {
    char *setting; /* the workload, and the keys that do not vary */
    struct grid grid;
    char *legend; /* which interval and which baseline */
};

/* A row's notes are numbered by their place in `notes`, from 1, and new ones are added to it.
 * Columns give way to fit `width` characters, unless that is 0. */
struct sheet sheet_of(const struct study_part *part, struct tally *notes, size_t width);
void sheet_free(struct sheet *sheet);

/* A line for each note: "[1] noisy (3 cases): ...". The caller frees the list. */
struct strings explain_notes(const struct tally *notes);

#endif
