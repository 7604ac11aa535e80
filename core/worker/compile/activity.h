/* Says what this worker is doing, should it crash or hang meanwhile. */
#ifndef PERFLAB_WORKER_COMPILE_ACTIVITY_H
#define PERFLAB_WORKER_COMPILE_ACTIVITY_H

#include "ini/outline.h"

/* For code that is not the variant's. NULL ends that. */
void note_activity(const char *phrase);
/* Before a key's statements run. The note stands until the next, since a GPU runs them later. NULL
 * takes it away. */
void note_statement(const struct entry *key);
const struct entry *noted_statement(void);
_Noreturn void exit_with_exception(const char *what);

#endif
