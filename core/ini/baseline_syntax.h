/* baseline = [EXPERIMENT:]VARIANT [KEY=VALUE ...], as text. */
#ifndef PERFLAB_INI_BASELINE_SYNTAX_H
#define PERFLAB_INI_BASELINE_SYNTAX_H

#include "ini/outline.h"

/* NULL gives the default baseline, and so does an entry that it diagnoses. */
struct baseline baseline_parse(const struct entry *entry, struct diagnostics *diagnostics);
void baseline_free(struct baseline *baseline);

/* As one would type it. The caller frees it. */
char *baseline_text(const struct baseline *baseline);

#endif
