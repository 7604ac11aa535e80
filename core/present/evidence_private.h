/* What the files that gather evidence share. */
#ifndef PERFLAB_PRESENT_EVIDENCE_PRIVATE_H
#define PERFLAB_PRESENT_EVIDENCE_PRIVATE_H

#include "present/evidence.h"

/* Each does nothing unless the number is finite. The first gives it back. */
double evidence_note(struct evidence *evidence, const char *name, double number);
void evidence_note_text(struct evidence *evidence, const char *name, double number,
                        const char *text);
/* The case's, or its kernel's; NaN if there is none. */
double evidence_metric(const struct evidence *evidence, const char *name);

/* `working` is the time in which the GPU works. */
void note_call_figures(struct evidence *evidence, double working);

#endif
