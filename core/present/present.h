/* A study in words and rows. */
#ifndef PERFLAB_PRESENT_PRESENT_H
#define PERFLAB_PRESENT_PRESENT_H

#include "results/study.h"

#include <stdio.h>

/* The opening ends with the first table, and so needs no diagnosis. */
enum study_portion {
    STUDY_WHOLE,
    STUDY_OPENING,
    STUDY_REST
};

/* What `run` and `show` print: tables, verdicts, warnings, and the cases that gave no result. */
void present_study(FILE *to, const struct study *study, enum study_portion portion);

/* An experiment's verdict, as a few lines of plain sentences. The caller frees the list. */
struct strings verdict_sentences(const struct study *study,
                                 const struct outline_experiment *experiment);

/* The same as present_study, as a page. */
void export_markdown(FILE *to, const struct study *study);
/* A booktabs table for each experiment. */
void export_latex(FILE *to, const struct study *study);

/* A row or an object for each case, failed and skipped ones too. */
void export_csv(FILE *to, const struct study *study);
void export_json(FILE *to, const struct study *study);

/* The ok cases, as Google Benchmark writes its own. */
void export_gbench(FILE *to, const struct study *study);
/* The trials of its searches. */
void export_t4(FILE *to, const struct study *study);
/* How and on what it was measured, as a paragraph of LaTeX. */
void export_methods(FILE *to, const struct study *study);

#endif
