/* Tells the machine's failures from a case's own, so that none is stored as a final result. */
#ifndef PERFLAB_SUPERVISOR_MACHINE_FAILURE_H
#define PERFLAB_SUPERVISOR_MACHINE_FAILURE_H

#include <jansson.h>
#include <stdbool.h>

/* A file could not be written or read, so the cases that follow would fail too. */
bool failed_for_storage(const json_t *reply);

/* Memory, processes or the GPU were short, or something killed the worker. That may have been the
 * case's own doing, or may pass. */
bool may_have_failed_for_resources(const json_t *reply);

#endif
