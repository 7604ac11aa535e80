/* A case with all that the study worked out about it: what JSON and CSV both export. */
#ifndef PERFLAB_PRESENT_EXPORT_JSON_H
#define PERFLAB_PRESENT_EXPORT_JSON_H

#include "results/study.h"

json_t *case_json(const struct outcome *outcome);

/* Writes one element of an array that is streamed, a line each, and releases it. */
void write_element(FILE *to, json_t *element, bool is_first);

#endif
