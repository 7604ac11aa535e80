/* What the name of one of Google Benchmark's benchmarks says. Private to this folder. */
#ifndef PERFLAB_RESULTS_IMPORT_GBENCH_NAME_H
#define PERFLAB_RESULTS_IMPORT_GBENCH_NAME_H

#include "results/importer.h"

/* Adds a record with the experiment, variant and keys of that name. `threads` is the entry's own
 * count, or 0 if it has none. */
json_t *gbench_add_record(struct importer *importer, const char *name, int threads);

#endif
