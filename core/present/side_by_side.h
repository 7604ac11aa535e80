/* Two variants on one problem, with the figures in which they differ. */
#ifndef PERFLAB_PRESENT_SIDE_BY_SIDE_H
#define PERFLAB_PRESENT_SIDE_BY_SIDE_H

#include "results/study.h"

#include <stdio.h>

/* For each of the part's problems on which just two of `cases` are. */
void print_side_by_side(FILE *to, const struct study_part *part, const struct outcome_list *cases);

#endif
