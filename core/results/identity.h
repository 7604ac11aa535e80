/* Texts that stand for a case or a problem in a map. They hold control characters, which no
 * cleaned string does, so no value can pass for a separator. */
#ifndef PERFLAB_RESULTS_IDENTITY_H
#define PERFLAB_RESULTS_IDENTITY_H

#include "results/results.h"
#include "util/strbuf.h"

void key_add(struct strbuf *key, const char *part);

/* Adds what matches a case across runs. */
void key_add_case(struct strbuf *key, const struct record *record);

/* Adds every parameter with its value, whatever their order in the record. */
void key_add_params(struct strbuf *key, const struct record *record);

/* A file's hash, or else the value's text. */
const char *field_identity(const struct field *field);

#endif
