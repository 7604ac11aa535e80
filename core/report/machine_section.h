/* The report's account of the machines. */
#ifndef PERFLAB_REPORT_MACHINE_SECTION_H
#define PERFLAB_REPORT_MACHINE_SECTION_H

#include "results/results.h"

#include <stdio.h>

/* The hardware, software and ceilings of each entry of `hosts`. */
void write_machines(FILE *to, const struct results *results);

#endif
