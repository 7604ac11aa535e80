/* A study in words and rows. */
#ifndef PERFLAB_PRESENT_PRESENT_H
#define PERFLAB_PRESENT_PRESENT_H

#include "results/study.h"

#include <stdio.h>

/* What `run` and `show` print: tables, verdicts, warnings, and the cases that gave no result. */
void present_study(FILE *to, const struct study *study);

/* An experiment's verdict, as plain sentences. The caller frees the list. */
struct names verdict_sentences(const struct study *study,
                               const struct outline_experiment *experiment);

void export_csv(FILE *to, const struct study *study);

#endif
