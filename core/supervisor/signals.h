/* Ctrl-C and its kin end a run between records, never inside one. */
#ifndef PERFLAB_SUPERVISOR_SIGNALS_H
#define PERFLAB_SUPERVISOR_SIGNALS_H

#include <stdbool.h>
#include <sys/types.h>

void signals_catch(void);
/* For when nothing is left to lose: an interrupt then exits with status 130 at once. */
void signals_exit_at_once(void);
bool interrupted(void);

/* The process groups to end when exiting at once. */
void signals_add_group(pid_t group);
void signals_remove_group(pid_t group);

/* From now on `is_outdated` is asked about once a second while a worker is waited for. Once it says
 * so, `interrupted` holds too, until this is called again. NULL asks nothing. */
void signals_stop_when(bool (*is_outdated)(void *context), void *context);
/* For whatever waits for a worker. */
void signals_check_outdated(void);

#endif
