/* What a reference has given, kept beyond this worker so that it runs once a problem. */
#ifndef PERFLAB_WORKER_KERNEL_FILES_KEPT_ANSWERS_H
#define PERFLAB_WORKER_KERNEL_FILES_KEPT_ANSWERS_H

#include "worker/kernel_files/workload.h"

/* Fills the workload's answers, or stops the case as the reference did before. If neither, it notes
 * that `origin` has begun, and kept_answers_store must follow. */
perflab_status kept_answers_recall(perflab_case *c, const char *origin, bool *is_recalled);
/* True if another worker can now recall the answers. A failure is kept only if it has a message. */
bool kept_answers_store(perflab_case *c, perflab_status status, const char *message);

#endif
